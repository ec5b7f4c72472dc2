"""`tuiplay learn`"""

import click

from tuiplay.cli.options import completing, look_options
from tuiplay.cli.play import launch
from tuiplay.lessons import NAMES


@click.command(epilog=f"LESSON is a .toml file, a number, or one of {', '.join(NAMES)}.")
@click.argument("lesson", required=False, shell_complete=completing(NAMES, files=True))
@look_options
def learn(lesson: str | None, light: bool, plain: bool) -> int:
    """Open the playground at a lesson: a built-in, or one of your own."""
    from tuiplay.lessons.reading import load_lesson

    return launch(
        lesson=load_lesson(lesson) if lesson else "", playing=False, light=light, plain=plain
    )
