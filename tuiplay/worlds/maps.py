"""Reading a map as people type it or a spreadsheet saves it."""

import re
from collections.abc import Collection

from tuiplay.engine.world import MAX_STATES

LETTERS = "SG.#CH"
SEPARATORS = ",;\t|"

Line = tuple[int, list[str]]


def parse_map(text: str, letters: Collection[str] = LETTERS, unit: str = "line") -> tuple[str, ...]:
    """The map's rows, in capitals, with `.` for floor. `unit` is what errors call a line."""
    known = {*letters, "F"}
    if sum(map(text.upper().count, known)) > MAX_STATES + 1000:  # A title may hold a few too.
        raise ValueError(f"the map has more than the limit of {MAX_STATES:,} cells")
    lines = [
        (number, _cells(line.upper()))
        for number, line in enumerate(text.splitlines(), 1)
        if line.strip(SEPARATORS + ' "\xa0') and not line.startswith(("sep=", "```"))
    ]
    lines = _without_prose(lines, known)
    if not lines:
        raise ValueError(f"there is no map: draw a rectangle of {' '.join(letters)}")
    margin = min(next((k for k, cell in enumerate(cells) if cell), 0) for _, cells in lines)
    first, width = lines[0][0], len(lines[0][1])
    for number, cells in lines:
        if not known.issuperset(cells[margin:]):
            column = next(k for k in range(margin, len(cells)) if cells[k] not in known)
            what = f"unknown tile {cells[column][:20]!r}" if cells[column].strip() else "empty cell"
            place = f"{unit} {number}, column {column + 1}"
            raise ValueError(f"{place}: {what}; use one of {' '.join(letters)}")
        if len(cells) != width:
            raise ValueError(
                f"{unit} {number} has {len(cells) - margin} cells but {unit} {first} has "
                f"{width - margin}: a map is a rectangle"
            )
    if len(lines) * (width - margin) > MAX_STATES:
        raise ValueError(f"the map has more than the limit of {MAX_STATES:,} cells")
    rows = ("".join(cells) for _, cells in lines)
    return tuple(row if "F" in letters else row.replace("F", ".") for row in rows)


def _cells(line: str) -> list[str]:
    line = line.replace('"', "").replace("\xa0", " ").rstrip(SEPARATORS + " ").lstrip(" \t")
    if any(separator in line for separator in SEPARATORS):
        return [cell.strip() for cell in re.split(f"[{SEPARATORS}]", line)]
    words = line.split()
    # Spaces separate cells only if they stand between all of them; else they are kept, to be
    # refused, since they may be meant as floor.
    return words if all(len(word) == 1 for word in words) else list(line)


def _without_prose(lines: list[Line], known: set[str]) -> list[Line]:
    """Drop titles above the map and notes below it, but never a row with a mistake in it."""
    widths = {len(cells) for _, cells in lines if known.issuperset(cells)}

    def prose(cells: list[str]) -> bool:
        text = "".join(cells)
        foreign = {letter for letter in set(text) - known if letter.isalnum()}
        if len(cells) in widths:
            return len(foreign) > 2 and not {".", "#"} & set(text)
        return len(foreign) > 1

    rows = [k for k, (_, cells) in enumerate(lines) if not prose(cells)]
    return lines[rows[0] : rows[-1] + 1] if rows else lines
