"""Reading a map as people type it, a program has it, or a spreadsheet saves it."""

import re
from collections.abc import Collection
from string import ascii_letters
from typing import NamedTuple

from tuiplay.engine.world import MAX_STATES
from tuiplay.worlds.fields import LETTERS, PADDING, SEPARATORS, place
from tuiplay.worlds.sketches.frames import spaces_as_floor, unframed
from tuiplay.worlds.sketches.legends import EXAMPLE, read_legend, size_in
from tuiplay.worlds.sketches.listings import Line, lines_of
from tuiplay.worlds.sketches.remarks import is_prose, require_remark

WHOLE = re.compile(r"(?<![\w.])(\d)(\.0*(?=[\s,;]|$)|(\.0*)?[eE]\+00)(?![\w.])")
IN_DIGITS = f"digits need a line that says what they mean, such as {EXAMPLE}"


class Row(NamedTuple):
    number: int
    text: str
    cells: list[str]


def read_sketch(text: str, letters: Collection[str], unit: str, in_file: bool) -> tuple[str, ...]:
    exact = {"F": ".", "█": "#"} | {letter: letter for letter in letters}
    _require_few(sum(map(text.count, exact)) - 1000)  # A title may hold a few too.
    lines = lines_of(text, unit)
    blank = {line.number for line in lines if not line.text.strip(PADDING)}
    lines, notes, legend, unclear = _without_legend(lines, letters, unit)
    if any(symbol.isdigit() for symbol in legend):  # NumPy writes 1 as 1.0, 1. or 1.000e+00.
        lines = [line._replace(text=WHOLE.sub(r"\1", line.text)) for line in lines]
    exact |= legend
    meanings = {c.swapcase(): exact[c] for c in exact if c in ascii_letters} | exact
    known = {*meanings, *unclear}
    _require_few(sum(map(text.count, known - {"-", "|"})) // 2)
    lines, sizes = _without_size(unframed(lines, known, unit), known, unit)
    lines, gaps, remarks = _rows_and_remarks(lines, known)
    gaps = [gap for gap in gaps if in_file or gap.number > 1]  # As after three quotes.
    if not lines:
        drawn = any(re.fullmatch(r"[\W\d]*\d[\W\d]*", each.text) for each in remarks[:9])
        raise ValueError(
            IN_DIGITS if drawn else f"there is no map: draw a rectangle of {' '.join(letters)}"
        )
    rows = _in_cells(lines, gaps, known, meanings, unit)
    width = _width(rows, known, unclear, letters, unit)
    _require_few(len(rows) * width)
    _require_size(sizes, len(rows), width, unit)
    symbols = set("".join(line.text for line in lines))
    spaced = " " in symbols and "." not in map(meanings.get, symbols)
    for remark in [*remarks, *notes]:
        with place(f"{unit} {remark.number}"):
            require_remark(remark.text, known, width, spaced)
    found = tuple("".join(meanings[cell] for cell in row.cells if cell) for row in rows)
    _require_one_rectangle(rows, found, blank, unit)
    return found


def _require_few(cells: int) -> None:
    if cells > MAX_STATES:
        raise ValueError(f"the map has more than the limit of {MAX_STATES:,} cells")


def _without_legend(
    lines: list[Line], letters: Collection[str], unit: str
) -> tuple[list[Line], list[Line], dict[str, str], dict[str, str]]:
    """The other lines; the rest of the legend's; each symbol's tile; and why some have none."""
    others, notes, legend, unclear = [], [], dict[str, str](), {}
    declared = set(letters) - set(LETTERS)
    for line in lines:
        entries, rest = read_legend(line.text, letters)
        if not entries:
            others.append(line)
            continue
        notes.append(line._replace(text=rest))
        for symbol, words, tile in (each for each in entries if each.symbol not in declared):
            if tile is None:
                unclear[symbol] = (
                    f"{unit} {line.number} calls {symbol} {words[:40]!r}, but a legend can say "
                    "only floor, wall, start, goal, cliff or hole: for more, use a .toml file"
                )
            elif legend.setdefault(symbol, tile) != tile:
                unclear[symbol] = f"{unit} {line.number} gives {symbol} a second meaning"
    return others, notes, legend, unclear


def _without_size(lines: list[Line], known: set[str], unit: str) -> tuple[list[Line], list[Line]]:
    """The other lines, and those above the map that give its size."""
    sizes, filled = [], [line for line in lines if line.text.strip(PADDING)]
    backward = (_cells(each.text, known) for each in reversed(filled))
    width = next((len(cells) for cells in backward if known.issuperset(cells)), 0)
    for line in filled[:5]:
        cells, numbers = _cells(line.text, known), size_in(line.text)
        if line.listed or (known.issuperset(cells) and (len(cells) == width or not numbers)):
            if not line.listed and sorted(numbers) == sorted([len(filled) - 1, len(cells)]):
                raise ValueError(f"{unit} {line.number} could be a row or the map's size")
            break
        # Longer runs of digits are rows, or the columns' numbers.
        sizes += [line] * bool(
            numbers and numbers[0] and not re.fullmatch(r"\d{4,}", line.text.strip())
        )
    return [line for line in lines if line not in sizes], sizes


def _require_size(sizes: list[Line], height: int, width: int, unit: str) -> None:
    said = [each for line in sizes for each in size_in(line.text)]
    numbered = "".join(map(str, said)) == "123"[:width] and width < 4
    if said and not numbered and sorted(said) not in ([height], [width], sorted([height, width])):
        raise ValueError(
            f"{unit} {sizes[0].number} gives the size {' by '.join(map(str, said))}, "
            f"but the map has {height} rows of {width} cells"
        )


def _cells(line: str, known: set[str]) -> list[str]:
    line = line.replace('"', "").replace("\xa0", " ").rstrip(SEPARATORS + " ").lstrip(" \t")
    if any(separator in line for separator in SEPARATORS):
        return [cell.strip() for cell in re.split(f"[{SEPARATORS}]", line)]
    words = line.split()
    # Spaces separate cells only if they stand between all of them.
    return words if all(len(word) == 1 or word in known for word in words) else list(line)


def _rows_and_remarks(lines: list[Line], known: set[str]) -> tuple[list[Line], ...]:
    """The rows, empty lines at their edges, and remarks. A row with a mistake stays a row."""
    if listed := [line for line in lines if line.listed]:
        return listed, [], [x for x in lines if not x.listed and not x.text.startswith("#")]
    fences = [line for line in lines if line.text.startswith("```")]
    lines = [line for line in lines if not line.text.startswith(("sep=", "```"))]
    filled = {k: _cells(x.text, known) for k, x in enumerate(lines) if x.text.strip(PADDING)}
    widths = {len(cells) for cells in filled.values() if known.issuperset(cells)}
    rows = [k for k, cells in filled.items() if not is_prose(cells, known, widths)]
    if not rows:
        return [], [], lines
    top, bottom, length = rows[0], rows[-1] + 1, len(lines[rows[0]].text)

    def all_floor(k: int) -> bool:
        return 0 <= k < len(lines) and k not in filled and len(lines[k].text) == length

    while all_floor(top - 1):
        top -= 1
    while all_floor(bottom):
        bottom += 1
    remarks = [lines[k] for k in filled if not top <= k < bottom]
    edges = (side for side in (lines[:top], lines[bottom:]) if not any(x.text for x in side))
    return lines[top:bottom], [gap for side in edges for gap in side], [*fences, *remarks]


def _in_cells(
    lines: list[Line], gaps: list[Line], known: set[str], meanings: dict[str, str], unit: str
) -> list[Row]:
    filled = [line for line in lines if line.text.strip(PADDING)]
    if all(line.bounded and re.search(r"[|\t]", line.text) for line in filled):  # A table.
        return [Row(line.number, "", _table_cells(line)) for line in lines if line.text]
    long_symbols = any(len(symbol) > 1 for symbol in known)
    if not long_symbols and (rows := spaces_as_floor(lines, gaps, meanings, unit)):
        return [Row(row.number, "", list(row.text)) for row in rows]
    return [Row(line.number, line.text, _cells(line.text, known)) for line in filled]


def _table_cells(line: Line) -> list[str]:
    """A blank cell is floor, but two bars with nothing between them may be a slip."""
    cells = re.split(r"[|\t]", line.text)
    return [(cell.strip() or ".") if cell or line.listed else "" for cell in cells]


def _width(
    rows: list[Row], known: set[str], unclear: dict[str, str], letters: Collection[str], unit: str
) -> int:
    """That of every row, all of whose cells are tiles. A spreadsheet may leave columns empty."""
    if not rows:
        raise ValueError(f"there is no map: draw a rectangle of {' '.join(letters)}")
    margin = min(next((k for k, cell in enumerate(row.cells) if cell), 0) for row in rows)
    first, width = rows[0].number, len(rows[0].cells) - margin
    for count, (number, _, cells) in enumerate(rows, 1):
        # Where a list is all on one line, its rows have only their order.
        shared = len(rows) > 1 and rows[1].number == first
        here, there = (
            (f"row {count}", "row 1") if shared else (f"{unit} {number}", f"{unit} {first}")
        )
        if not known.issuperset(cells[margin:]):
            column = next(k for k in range(margin, len(cells)) if cells[k] not in known)
            what = f"unknown tile {cells[column][:20]!r}" if cells[column].strip() else "empty cell"
            advice = IN_DIGITS if cells[column].isdigit() else f"use one of {' '.join(letters)}"
            if re.fullmatch(r"[^\s\d=]", cells[column]) and cells[column].isprintable():
                advice += f", or say what it is on a line such as {cells[column]} = wall"
            raise ValueError(f"{here}, column {column + 1}: {what}; {advice}")
        for symbol in sorted(unclear.keys() & set(cells)):
            raise ValueError(unclear[symbol])
        if len(cells) - margin != width:
            raise ValueError(
                f"{here} has {len(cells) - margin} cells but {there} has {width}: "
                "a map is a rectangle"
            )
    return width


def _require_one_rectangle(
    lines: list[Row], rows: tuple[str, ...], blank: set[int], unit: str
) -> None:
    """Blank lines and indentation do not matter, unless they look meant."""
    indents = [len(line.text) - len(line.text.lstrip()) for line in lines]
    if len(set(indents)) > 1 and len({len(line.text) for line in lines}) == 1:
        number = lines[indents.index(max(indents))].number
        raise ValueError(f"{unit} {number} starts with an empty cell: write floor as .")
    tops = [k for k, line in enumerate(lines) if not k or line.number - 1 in blank]
    blocks = [(a, "".join(rows[a:b])) for a, b in zip(tops, [*tops[1:], len(rows)], strict=True)]
    whole = [top for top, cells in blocks if "S" in cells and "G" in cells]
    if len(whole) > 1 and len(blocks) < len(rows):
        raise ValueError(
            f"{unit} {lines[whole[1]].number} could start a second map: "
            "keep one map, with no blank line in it"
        )
