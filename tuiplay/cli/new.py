"""`tuiplay new`"""

import click

from tuiplay.cli.options import completing
from tuiplay.engine.algorithms import NAMES


@click.command()
@click.argument("file", type=click.Path())
@click.option(
    "--from",
    "origin",
    default="sarsa",
    metavar="NAME",
    help="The built-in to start from.  [sarsa]",
    shell_complete=completing(NAMES),
)
def new(file: str, origin: str) -> None:
    """Write a working algorithm to FILE.py, for you to change."""
    from tuiplay.rules.shell import command_line
    from tuiplay.rules.starter import write_starter

    name = write_starter(file, origin).name
    click.echo(f"Wrote {file}. Try it with:")
    click.echo("  " + command_line(["tuiplay", "--algo", file]))
    click.echo("  " + command_line(["tuiplay", "check", file, "--against", name]))
