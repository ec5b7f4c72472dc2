"""`tuiplay list`"""

from collections.abc import Iterator
from typing import Any

import click

from tuiplay.cli.output import show

USES = {
    "Algorithms": "--algo",
    "Worlds": "--world",
    "Figures": "tuiplay reproduce",
    "Lessons": "tuiplay learn",
}


@click.command("list")
@click.argument("chapter", required=False, type=click.IntRange(1))
def list_all(chapter: int | None) -> None:
    """Name the algorithms, worlds, figures and lessons.

    With a CHAPTER of the book, such as 10, only that chapter's.
    """
    from rich.table import Table
    from rich.text import Text

    from tuiplay.lessons.contents import contents

    sections = {
        kind: wanted
        for kind, items in contents().items()
        if (wanted := [each for each in items if chapter in (None, *each.chapters)])
    }
    if not sections:
        raise ValueError(f"there is nothing for chapter {chapter}")

    def parts(_: int) -> Iterator[Any]:
        for kind, items in sections.items():
            table = Table(box=None, show_header=False)
            table.add_column(style="cyan", width=max(17, *(len(each.name) for each in items)))
            for name, about, _chapters in items:
                table.add_row(name, " ".join(about.split()))
            yield from (Text(f"{kind} ({USES[kind]})", "bold"), table, "")

    show(parts)
