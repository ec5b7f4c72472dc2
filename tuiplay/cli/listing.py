"""`tuiplay list`"""

from collections.abc import Iterator
from typing import Any

import click

from tuiplay import experiments, lessons, worlds
from tuiplay.cli.output import show


@click.command("list")
def list_all() -> None:
    """Name the algorithms, worlds, figures and lessons."""
    from rich.table import Table
    from rich.text import Text

    from tuiplay.engine.core.algorithm import built_ins
    from tuiplay.experiments.figures import load_figure
    from tuiplay.lessons.lesson import load_lesson
    from tuiplay.worlds.loading import load_world

    sections = {
        "Algorithms (--algo)": {each.name: each.summary for each in built_ins()},
        "Worlds (--world)": {name: load_world(name).about for name in worlds.NAMES},
        "Figures (tuiplay reproduce)": {n: load_figure(n).title for n in experiments.FIGURES},
        "Lessons (tuiplay learn)": {name: load_lesson(name).title for name in lessons.NAMES},
    }

    def parts(_: int) -> Iterator[Any]:
        for heading, entries in sections.items():
            table = Table(box=None, show_header=False)
            table.add_column(style="cyan", width=max(17, *map(len, entries)))
            for name, about in entries.items():
                table.add_row(name, about)
            yield from (Text(heading, "bold"), table, "")

    show(parts)
