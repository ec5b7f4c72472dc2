"""`tuiplay serve`"""

import shlex
import subprocess
import sys
from typing import Any

import click

from tuiplay.cli.options import look_options, setup_options, single
from tuiplay.engine.settings import SETTINGS
from tuiplay.extras import require


@click.command()
@click.option("--host", default="127.0.0.1", help="The address to listen on.  [127.0.0.1]")
@click.option("--port", default=8000, type=click.IntRange(1, 65535), help="[8000]", metavar="N")
@click.option("--url", help="The address that browsers use, if it is not the host and port.")
@setup_options
@look_options
def serve(host: str, port: int, url: str | None, light: bool, plain: bool, **options: Any) -> None:
    """The playground in a browser. Visitors cannot read, write or run files."""
    from tuiplay.simulation.simulation import Simulation

    server = require("textual_serve.server", "web")
    given = single(options)
    Simulation(**given)  # Refuse bad input here, and not once in every visitor's tab.
    # -P keeps the working directory off the import path.
    command = [sys.executable, "-P", "-m", "tuiplay", "--served"]
    command += ["--light"] * light + ["--ascii"] * plain
    for name, value in given.items():
        command.append(f"{SETTINGS[name].flag if name in SETTINGS else '--' + name}={value}")
    quote = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    server.Server(quote(command), host, port, title="tuiplay", public_url=url).serve()
