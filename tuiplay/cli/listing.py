"""`tuiplay list`"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from tuiplay import experiments, lessons, worlds
from tuiplay.cli.output import show


@click.command("list")
@click.argument("chapter", required=False, type=click.IntRange(1))
def list_all(chapter: int | None) -> None:
    """Name the algorithms, worlds, figures and lessons.

    With a CHAPTER of the book, such as 10, only that chapter's, and the lessons that use them.
    """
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

    if chapter:
        rules, places, figures, _ = (each.items() for each in sections.values())
        cited = re.compile(rf"\b{chapter}\.\d")
        names = {name for name, about in rules if cited.search(about.rpartition("Barto")[2])}
        names |= {name for name, _ in places if spec_of(name).get("chapter") == chapter}
        names |= {name for name, _ in figures if cited.search(name)}
        used = {k for k, lesson in taught.items() if names & _named(lesson)}
        wanted = zip(sections.items(), (names, names, names, used), strict=True)
        found = {
            heading: {k: v for k, v in e.items() if k in keep} for (heading, e), keep in wanted
        }
        if not (sections := {heading: entries for heading, entries in found.items() if entries}):
            raise ValueError(f"there is nothing for chapter {chapter}")

    def parts(_: int) -> Iterator[Any]:
        for heading, entries in sections.items():
            table = Table(box=None, show_header=False)
            table.add_column(style="cyan", width=max(17, *map(len, entries)))
            for name, about in entries.items():
                table.add_row(name, " ".join(about.split()))
            yield from (Text(heading, "bold"), table, "")

    show(parts)


def _named(part: Any) -> set[str]:
    """The texts in a lesson, among them its algorithms and its worlds, less their options."""
    if isinstance(part, dict | list):
        return set().union(*map(_named, part.values() if isinstance(part, dict) else part))
    return {str(part).partition(",")[0]}
