"""`tuiplay new`"""

import click

from tuiplay import lessons
from tuiplay.cli.options import completing
from tuiplay.engine.algorithms import NAMES


@click.command()
@click.argument("file", type=click.Path())
@click.option(
    "--from",
    "origin",
    metavar="NAME",
    help="The built-in to start from.  [sarsa; for a lesson, two-policies]",
    shell_complete=completing([*NAMES, *lessons.NAMES]),
)
def new(file: str, origin: str | None) -> None:
    """Write a working algorithm to FILE.py, or a lesson to FILE.toml, for you to change."""
    from tuiplay.rules.shell import command_line

    if lessons.is_lesson_file(file):
        from tuiplay.lessons.starter import write_lesson

        write_lesson(file, origin or "two-policies")
        commands = [["check", file], ["learn", file]]
    else:
        from tuiplay.rules.starter import write_starter

        if origin in lessons.NAMES and origin not in NAMES:
            raise ValueError(f"{origin} is a lesson, so the file's name must end in .toml")
        name = write_starter(file, origin or "sarsa").name
        commands = [["--algo", file], ["check", file, "--against", name]]
    click.echo(f"Wrote {file}. Try it with:")
    for words in commands:
        click.echo("  " + command_line(["tuiplay", *words]))
