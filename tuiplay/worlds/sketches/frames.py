"""Taking off a border that is drawn around a map, and telling which spaces are floor."""

import re
from collections.abc import Collection, Mapping

from tuiplay.worlds.sketches.listings import Line

BARS = str.maketrans("│┃║", "|||")
RULE = re.compile(r"(?=.*[-=_*‾─━═])[-+=_*‾|:─-╿ ]+")
FEW_TILES = 4
"""So few may well stand in every second column by chance."""
DOORS = 2
"""The most gaps in the outer wall of a maze."""
INDENT = 4
"""Spaces in such steps before a solid edge are a program's indentation."""


def unframed(lines: list[Line], known: Collection[str], unit: str = "line") -> list[Line]:
    """Without the lines of a border or of a table, and without the bars at the ends of rows."""
    texts = [line.text.strip().translate(BARS) for line in lines]
    ruled = [bool(RULE.fullmatch(t)) and set(t).isdisjoint(known) for t in texts]
    sides = ["||", *["**"] * any(r and set(t) == {"*"} for r, t in zip(ruled, texts, strict=True))]
    sided = [
        k for k, t in enumerate(texts) if len(t) > 2 and t[0] + t[-1] in sides and not ruled[k]
    ]
    rows = set(sided)
    widths = {len(t) for k, t in enumerate(texts) if not ruled[k]}
    kept = []
    for k, (line, text) in enumerate(zip(lines, texts, strict=True)):
        if ruled[k] and sided and sided[0] < k < sided[-1] and re.search(r"\+ +\+|\+  ", text):
            raise ValueError(
                f"{unit} {line.number} has walls between cells: draw each as a cell, #"
            )
        if k in rows:
            # A table in Markdown must have a heading, if only an empty one.
            heading = k < sided[-1] and ruled[k + 1] and sum(ruled) == 1
            if not heading or text.strip("| "):
                kept.append(line._replace(text=text[1:-1], bounded=True))
        # With no bars and no corners, `----` could be a row of tiles that nobody declared.
        elif not ruled[k] or not (sided or len(set(text)) > 1 or len(text) not in widths):
            kept.append(line)
    return kept


def spaces_as_floor(
    lines: list[Line], gaps: list[Line], meanings: Mapping[str, str], unit: str
) -> list[Line]:
    """The rows, with . for their spaces. Empty if spaces are not cells here.

    `gaps` are the empty lines that start or end the text, right beside the rows.
    """
    lines = [line._replace(text=line.text.replace("\xa0", " ")) for line in lines]
    filled = [line for line in lines if line.text.strip()]
    drawn = set("".join(line.text for line in filled))
    has_floor = "." in map(meanings.get, drawn)
    if not drawn.isdisjoint(',;\t|"') or not filled:
        return []
    if all(line.bounded for line in filled):
        rows = [line for line in lines if line.bounded]
        if has_floor and len(set(map(_columns, rows))) == 1:
            _require_even(rows[0], unit)
            return []
        if all(row.text[:1] == row.text[-1:] == " " for row in rows):
            _require_close(rows, 0, unit)
    elif walled := _within_walls(lines, meanings):
        rows = walled
    elif has_floor:
        holed = [line for line in lines if re.search(r"\S +\S|^ +$", line.text)]
        if holed and len({len(x.text) for x in lines}) == 1 < len(set(map(_columns, lines))):
            number, column = holed[0].number, holed[0].text.strip().find(" ") + 1 or 1
            raise ValueError(f"{unit} {number}, column {column}: empty cell; write floor as .")
        return []
    else:
        rows = _without_margins(lines, unit)
        if all(re.fullmatch(r"\S( \S)*", row.text) for row in rows):
            return []
        _require_close(rows, FEW_TILES, unit)
        trimmed = not any(line.text.endswith(" ") for line in lines)
        if gaps and trimmed and any(" " in row.text for row in rows):
            raise _doubt(gaps[0], unit, "it is empty, and may be a row that has lost its spaces")
    return [row._replace(text=row.text.replace(" ", ".")) for row in rows]


def _columns(row: Line) -> tuple[int, ...]:
    return tuple(k for k, cell in enumerate(row.text) if cell != " ")


def _require_even(row: Line, unit: str) -> None:
    """Beside a sign for floor, spaces may stand between all cells, or pad both sides of a box."""
    spaced = re.fullmatch(r" *\S( +)\S(\1\S)* *", row.text)
    if not spaced and not re.fullmatch(r"\S+" if row.listed else r"( *)\S+\1", row.text):
        raise _doubt(row, unit, "its spaces could be floor or padding")


def _require_close(rows: list[Line], few: int, unit: str) -> None:
    """Refuse tiles that all stand apart, in the same columns or in every second one."""
    columns = list(map(_columns, rows))
    apart = not any(re.search(r"\S\S", row.text) for row in rows)
    alternate = len({k % 2 for each in columns for k in each}) == 1 and sum(map(len, columns)) > few
    if apart and (alternate or len(set(columns)) == 1):
        raise _doubt(rows[0], unit, "its spaces could be floor, or stand between cells")


def _within_walls(lines: list[Line], meanings: Mapping[str, str]) -> list[Line]:
    """The rows of a maze, if it is one. Its outer wall shows which spaces are no part of it."""
    rows = [line for line in lines if line.text.strip()]
    left, right = min(_columns(row)[0] for row in rows), len(rows[0].text.rstrip())
    if any(line.text.isspace() and len(line.text) >= right for line in lines):
        return []
    texts = [row.text[left:right] + row.text[right:].rstrip() for row in rows]
    if not any(text[1::2].strip() for text in texts):
        texts = [text[::2] for text in texts]
    top, bottom = texts[0], texts[-1]
    corners = {meanings.get(each) for each in (top[0], top[-1], bottom[0], bottom[-1])}
    rim = top + bottom + "".join(text[0] + text[-1] for text in texts)
    if corners != {"#"} or min(len(texts), len(top)) < 3 or rim.count(" ") > DOORS:
        return []
    return [row._replace(text=text) for row, text in zip(rows, texts, strict=True)]


def _without_margins(lines: list[Line], unit: str) -> list[Line]:
    """With no wall around it and no sign for floor, any space at a map's edge could be a cell."""
    texts = [line.text for line in lines]
    indent = min(len(text) - len(text.lstrip()) for text in texts if text.strip())
    if indent % INDENT or (indent and any(text[indent:].startswith(" ") for text in texts)):
        raise _doubt(
            lines[0], unit, "the spaces that start every row could be floor or indentation"
        )
    trimmed = [text.rstrip() for text in texts]
    if len(set(map(len, texts))) > 1:
        if len(set(map(len, trimmed))) > 1:
            short = min(lines, key=lambda line: len(line.text))
            raise _doubt(short, unit, "it is shorter than other rows, and may have lost its spaces")
        texts = trimmed
    elif all(text.endswith(" ") for text in texts):
        raise _doubt(lines[0], unit, "the spaces that end every row could be floor or padding")
    return [line._replace(text=text[indent:]) for line, text in zip(lines, texts, strict=True)]


def _doubt(row: Line, unit: str, why: str) -> ValueError:
    return ValueError(f"{unit} {row.number}: {why}; write floor as .")
