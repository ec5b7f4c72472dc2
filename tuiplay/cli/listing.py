"""`tuiplay list`"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from tuiplay import experiments, lessons, worlds
from tuiplay.cli.output import show


@click.command("list")
def list_all() -> None:
    """Name the algorithms, worlds, figures and lessons."""
    import tomllib

    from rich.table import Table
    from rich.text import Text

    from tuiplay.engine.core.algorithm import built_ins
    from tuiplay.worlds.loading import spec_of

    def first_line(path: Path) -> str:
        return path.read_text("utf-8").partition("\n")[0].strip('"')

    taught = {name: tomllib.loads(path.read_text("utf-8")) for name, path in lessons.FILES.items()}
    sections = {
        "Algorithms (--algo)": {each.name: each.summary for each in built_ins()},
        "Worlds (--world)": {name: spec_of(name)["about"] for name in worlds.NAMES},
        "Figures (tuiplay reproduce)": {k: first_line(v) for k, v in experiments.FIGURES.items()},
        "Lessons (tuiplay learn)": {name: each["title"] for name, each in taught.items()},
    }

    def parts(_: int) -> Iterator[Any]:
        for heading, entries in sections.items():
            table = Table(box=None, show_header=False)
            table.add_column(style="cyan", width=max(17, *map(len, entries)))
            for name, about in entries.items():
                table.add_row(name, " ".join(about.split()))
            yield from (Text(heading, "bold"), table, "")

    show(parts)
