"""Reading a map as people type it or a spreadsheet saves it."""

import re
from collections.abc import Collection
from string import ascii_letters
from typing import NamedTuple

from tuiplay.engine.world import MAX_STATES
from tuiplay.worlds.fields import place
from tuiplay.worlds.remarks import is_prose, require_remark

LETTERS = "SG.#CH"
SEPARATORS = ",;\t|"
PADDING = SEPARATORS + ' "\xa0'


class Line(NamedTuple):
    number: int
    text: str
    cells: list[str]


def parse_map(text: str, letters: Collection[str] = LETTERS, unit: str = "line") -> tuple[str, ...]:
    """The map's rows, spelled as in `letters`. `unit` is what errors call a line."""
    exact = {"F": "."} | {letter: letter for letter in letters}
    meanings = {c.swapcase(): exact[c] for c in exact if c in ascii_letters} | exact
    known = set(meanings)
    if sum(map(text.count, known)) > MAX_STATES + 1000:  # A title may hold a few too.
        raise ValueError(f"the map has more than the limit of {MAX_STATES:,} cells")
    lines = [
        Line(number, line, _cells(line))
        for number, line in enumerate(text.splitlines(), 1)
        if line.strip(PADDING)
    ]
    lines, remarks = _rows_and_remarks(lines, known)
    if not lines:
        raise ValueError(f"there is no map: draw a rectangle of {' '.join(letters)}")
    margin = min(next((k for k, cell in enumerate(line.cells) if cell), 0) for line in lines)
    first, width = lines[0].number, len(lines[0].cells) - margin
    for number, _, cells in lines:
        if not known.issuperset(cells[margin:]):
            column = next(k for k in range(margin, len(cells)) if cells[k] not in known)
            what = f"unknown tile {cells[column][:20]!r}" if cells[column].strip() else "empty cell"
            where = f"{unit} {number}, column {column + 1}"
            raise ValueError(f"{where}: {what}; use one of {' '.join(letters)}")
        if len(cells) - margin != width:
            raise ValueError(
                f"{unit} {number} has {len(cells) - margin} cells but {unit} {first} has "
                f"{width}: a map is a rectangle"
            )
    if len(lines) * width > MAX_STATES:
        raise ValueError(f"the map has more than the limit of {MAX_STATES:,} cells")
    for remark in remarks:
        with place(f"{unit} {remark.number}"):
            require_remark(remark.text, known, width)
    table = str.maketrans(meanings)
    rows = tuple("".join(line.cells).translate(table) for line in lines)
    _require_one_rectangle(lines, rows, unit)
    return rows


def _cells(line: str) -> list[str]:
    line = line.replace('"', "").replace("\xa0", " ").rstrip(SEPARATORS + " ").lstrip(" \t")
    if any(separator in line for separator in SEPARATORS):
        return [cell.strip() for cell in re.split(f"[{SEPARATORS}]", line)]
    words = line.split()
    # Spaces separate cells only if they stand between all of them; else they are kept, to be
    # refused, since they may be meant as floor.
    return words if all(len(word) == 1 for word in words) else list(line)


def _rows_and_remarks(lines: list[Line], known: set[str]) -> tuple[list[Line], list[Line]]:
    """Remarks stand above and below the map. A row with a mistake in it stays a row."""
    fences = [line for line in lines if line.text.startswith("```")]
    lines = [line for line in lines if not line.text.startswith(("sep=", "```"))]
    widths = {len(line.cells) for line in lines if known.issuperset(line.cells)}
    rows = [k for k, line in enumerate(lines) if not is_prose(line.cells, known, widths)]
    top, bottom = (rows[0], rows[-1] + 1) if rows else (0, len(lines))
    return lines[top:bottom], [*fences, *lines[:top], *lines[bottom:]]


def _require_one_rectangle(lines: list[Line], rows: tuple[str, ...], unit: str) -> None:
    """Blank lines and indentation do not matter, unless they look meant."""
    indents = [len(line.text) - len(line.text.lstrip()) for line in lines]
    if len(set(indents)) > 1 and len({len(line.text) for line in lines}) == 1:
        number = lines[indents.index(max(indents))].number
        raise ValueError(f"{unit} {number} starts with an empty cell: write floor as .")
    tops = [k for k, line in enumerate(lines) if not k or line.number > lines[k - 1].number + 1]
    blocks = [(a, "".join(rows[a:b])) for a, b in zip(tops, [*tops[1:], len(rows)], strict=True)]
    whole = [top for top, cells in blocks if "S" in cells and "G" in cells]
    if len(whole) > 1 and len(blocks) < len(rows):
        raise ValueError(
            f"{unit} {lines[whole[1]].number} could start a second map: "
            "keep one map, with no blank line in it"
        )
