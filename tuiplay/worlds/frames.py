"""Taking off a border that is drawn around a map, and telling which spaces are floor."""

import re
from collections.abc import Collection

from tuiplay.worlds.listings import Line

BARS = str.maketrans("│┃║", "|||")
RULE = re.compile(r"(?=.*[-=_*‾─━═])[-+=_*‾|:─-╿ ]+")
FEW_TILES = 4
"""So few may well stand in every second column by chance."""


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
            heading = k == sided[0] and ruled[k + 1 : k + 2] == [True] and sum(ruled) == 1
            if not heading or text.strip("| "):
                kept.append(line._replace(text=text[1:-1], bounded=True))
        # With no bars and no corners, `----` could be a row of tiles that nobody declared.
        elif not ruled[k] or not (sided or len(set(text)) > 1 or len(text) not in widths):
            kept.append(line)
    return kept


def spaces_as_floor(lines: list[Line], floor: Collection[str], unit: str) -> list[tuple[int, str]]:
    """Each row's number and cells, with . for its spaces. Empty if spaces are not cells here."""
    filled = [line for line in lines if line.text.strip()]
    bounded, drawn = all(line.bounded for line in filled), set("".join(x.text for x in filled))
    inner = [line.text.strip() for line in filled]
    walled = set(inner[0] + inner[-1] + "".join(t[0] + t[-1] for t in inner)) <= set("#█ ")
    has_floor = not drawn.isdisjoint(floor)
    if not drawn.isdisjoint(",;\t") or (has_floor and not (walled or bounded)):
        return []
    # Between walls or bars, a blank line is only a gap.
    rows = [line for line in lines if line.bounded] if bounded else filled if walled else lines
    texts = [row.text.replace("\xa0", " ") for row in rows]
    columns = [tuple(k for k, cell in enumerate(text) if cell != " ") for text in texts]
    left, right = min(c[0] for c in columns if c), max(c[-1] for c in columns if c) + 1
    aligned = len({c for c, text in zip(columns, texts, strict=True) if text}) == 1
    apart = all(len(word) == 1 for text in inner for word in text.split())
    alternate = apart and len({k % 2 for each in columns for k in each}) == 1
    tight = bounded and not (left and all(text.endswith(" ") for text in texts))

    if aligned and (has_floor or (" " not in inner[0] and not bounded)):
        return []
    spread = alternate and len(columns[0]) == len(columns[-1]) == (right - left + 1) // 2 > 1
    suspect = (apart and aligned) or (alternate and (bounded or sum(map(len, columns)) > FEW_TILES))
    if spread and not tight:
        texts = [text.ljust(right)[left:right:2] if text else "" for text in texts]
    elif suspect and not tight:
        raise _doubt(filled[0], unit, "its spaces could be floor, or stand between cells")
    elif not bounded:
        texts = _without_margins(rows, texts, walled, unit)
    return [(row.number, t.replace(" ", ".")) for row, t in zip(rows, texts, strict=True) if t]


def _without_margins(rows: list[Line], texts: list[str], walled: bool, unit: str) -> list[str]:
    """Spaces beyond a wall that runs from top to bottom are not part of the map."""
    indent = min(len(text) - len(text.lstrip()) for text in texts)
    if indent and not all(text[indent : indent + 1] in ("#", "█", "S", "G") for text in texts):
        raise _doubt(rows[0], unit, "the spaces that start every row could be floor or indentation")
    if walled or all(text.rstrip().endswith(("#", "█")) for text in texts):
        trimmed = [text.rstrip()[indent:] for text in texts]
        if len(set(map(len, trimmed))) == 1 or len(set(map(len, texts))) > 1:
            return trimmed
    if len(set(map(len, texts))) > 1:
        short = min(rows, key=lambda row: len(row.text))
        raise _doubt(short, unit, "it is shorter than other rows, and may have lost its spaces")
    return [text[indent:] for text in texts]


def _doubt(row: Line, unit: str, why: str) -> ValueError:
    return ValueError(f"{unit} {row.number}: {why}; write floor as .")
