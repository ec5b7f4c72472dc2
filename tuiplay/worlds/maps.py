"""A map as text, and as rows of tiles."""

from collections.abc import Collection, Iterable
from typing import Any

from tuiplay.engine.world import MAX_STATES
from tuiplay.worlds.fields import LETTERS, brief


def parse_map(
    text: str, letters: Collection[str] = LETTERS, unit: str = "line", *, in_file: bool = False
) -> tuple[str, ...]:
    """The map's rows, spelled as in `letters`. `unit` is what errors call a line."""
    if (plain := plain_rows(text, letters)) and len(plain) * len(plain[0]) <= MAX_STATES:
        return plain
    from tuiplay.worlds.sketches.reading import read_sketch

    return read_sketch(text, letters, unit, in_file)


def plain_rows(text: str, letters: Collection[str]) -> tuple[str, ...]:
    """A rectangle of tiles and nothing else is itself. Saved files rely on it, in every release."""
    rows = tuple(text.splitlines())
    plain = len(set(map(len, rows))) == 1 and set() < set("".join(rows)) <= set(letters)
    return rows if plain else ()


def drawing(rows: Iterable[str]) -> str:
    return "".join(f"{row}\n" for row in rows)


def map_text(given: Any) -> str:
    """A list of rows is read as it would be written, each row on the line of its number."""
    if isinstance(given, str):
        return given
    rows = given.tolist() if hasattr(given, "tolist") else given
    if not isinstance(rows, list | tuple) or not all(
        isinstance(r, str | list | tuple) for r in rows
    ):
        raise ValueError(f"map must be text or a list of rows, not {brief(given)}")
    return "[" + ",\n".join(repr(str(row) if isinstance(row, str) else row) for row in rows) + "]"
