"""`tuiplay serve`"""

import sys
from typing import Any
from urllib.parse import urlsplit

import click

from tuiplay.cli.options import WithSettings, look_options, setup_options, single
from tuiplay.extras import require


def _address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise click.BadParameter(f"{url} is not an address like http://example.org:8000")
    return url


@click.command(cls=WithSettings)
@click.option("--host", default="127.0.0.1", help="The address to listen on.  [127.0.0.1]")
@click.option("--port", default=8000, type=click.IntRange(1, 65535), help="[8000]", metavar="N")
@click.option(
    "--url",
    type=_address,
    metavar="URL",
    help="The address that browsers use, if it has a name or is behind a proxy.",
)
@click.option(
    "--max-tabs",
    default=16,
    type=click.IntRange(1),
    metavar="N",
    help="How many tabs may be open at once. Each is a process.  [16]",
)
@setup_options
@look_options
def serve(
    host: str, port: int, url: str | None, max_tabs: int, light: bool, plain: bool, **options: Any
) -> None:
    """The playground in a browser. Visitors cannot read, write or run files."""
    from tuiplay.engine.core.settings import flag_of
    from tuiplay.simulation.simulation import Simulation

    require("textual_serve", "web")
    from tuiplay.cli.server import Server

    Simulation(**single(options))  # Refuse bad input here, and not once in every visitor's tab.
    # -P keeps the working directory off the import path.
    command = [sys.executable, "-P", "-m", "tuiplay", "--served"]
    command += ["--light"] * light + ["--ascii"] * plain
    command += [f"{flag_of(name)}={value}" for name, typed in options.items() for value in typed]
    Server(command, host, url, max_tabs).run(port)
