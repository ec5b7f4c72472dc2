"""`tuiplay watch`"""

import math
from pathlib import Path

import click

from tuiplay.cli.options import look_options
from tuiplay.cli.output import has_terminal, lacks_unicode


@click.command(options_metavar="[OPTIONS]", epilog="The script's own arguments go after --.")
@click.argument("file", metavar="SCRIPT.py", type=click.Path())
@click.argument("arguments", metavar="[-- ARGS]", nargs=-1)
@click.option("--table", metavar="NAME", help="The variable that holds its action values.")
@click.option("--gamma", type=click.FloatRange(0, 1), metavar="X", help="For the exact answer.")
@look_options
def watch(
    file: str,
    arguments: tuple[str, ...],
    table: str | None,
    gamma: float | None,
    light: bool,
    plain: bool,
) -> int:
    """Run a training script, unchanged, and show it learning."""
    path = Path(file).expanduser()
    if not path.is_file():
        why = "it is not a file" if path.exists() else "No such file or directory"
        raise ValueError(f"cannot read {file}: {why}")
    if path.suffix.lower() != ".py":
        how = ": in a notebook, use tuiplay.watch(env)" * (path.suffix == ".ipynb")
        raise ValueError(f"the script to watch must end in .py, not {file!r}{how}")
    if gamma is not None and math.isnan(gamma):
        raise ValueError("--gamma must be from 0 to 1")
    if not has_terminal():
        raise ValueError("watching needs a terminal; without one, use `tuiplay check`")

    from tuiplay.ui.watcher import Watcher
    from tuiplay.watching.script import Script

    def start() -> Script:
        script = Script(str(path), arguments, table, gamma)
        script.check()
        return script

    app = Watcher(start, light, plain or lacks_unicode())
    try:
        app.run()
    finally:
        app.put_away()
    script = app.script
    click.echo(script.output.decode(errors="replace"), nl=False)
    if script.trouble:
        click.echo(f"tuiplay: {script.trouble}", err=True)
    return app.return_code or int(bool(script.status))
