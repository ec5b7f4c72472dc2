"""`tuiplay learn`"""

import click

from tuiplay.cli.options import completing, look_options
from tuiplay.cli.play import launch
from tuiplay.lessons import NAMES


@click.command(epilog=f"LESSON is a number or one of {', '.join(NAMES)}.")
@click.argument("lesson", required=False, shell_complete=completing(NAMES))
@look_options
def learn(lesson: str | None, light: bool, plain: bool) -> int:
    """Open the playground at a lesson."""
    from tuiplay.lessons.lesson import load_lesson

    return launch(
        lesson=load_lesson(lesson).name if lesson else "", playing=False, light=light, plain=plain
    )
