"""Taking off a border that is drawn around a map, and telling which spaces are floor."""

import re
from collections.abc import Collection

from tuiplay.worlds.listings import Line

BARS = str.maketrans("│┃║", "|||")
RULE = re.compile(r"[-+=_*|:─-╿ ]*[-=_*─━═][-+=_*|:─-╿ ]*")


def unframed(lines: list[Line], known: Collection[str], unit: str = "line") -> list[Line]:
    """Without the lines of a border or of a table, and without the bars at the ends of rows."""
    texts = [line.text.strip().translate(BARS) for line in lines]
    ruled = [len(t) < 10**4 and bool(RULE.fullmatch(t)) and set(t).isdisjoint(known) for t in texts]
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
    # Between walls or bars, a blank line is only a gap.
    rows = [line for line in lines if line.bounded] if bounded else filled if walled else lines
    texts = [row.text.replace("\xa0", " ") for row in rows]
    columns = [tuple(k for k, cell in enumerate(text) if cell != " ") for text in texts]
    counts, aligned = {len(each) for each in columns}, len(set(columns)) == 1
    apart = all(len(word) == 1 for text in inner for word in text.split())
    if not drawn.isdisjoint(",;\t") or " " not in "".join(texts):
        return []
    if not drawn.isdisjoint(floor) and (len(counts) == 1 or not (walled or bounded)):
        return []
    if apart and aligned and " " in inner[0] and "  " not in inner[0]:
        return []
    open_rows = any(text.isspace() for text in texts)
    if not (bounded or open_rows or " " in "".join(inner)) and len(set(map(len, inner))) == 1:
        return []
    left, right = min(c[0] for c in columns if c), max(c[-1] for c in columns if c) + 1
    alternate = len({k % 2 for each in columns for k in each}) == 1
    if alternate and len(columns[0]) == len(columns[-1]) == (right - left + 1) // 2 > 1:
        texts = [text.ljust(right)[left:right:2] for text in texts]
    elif (
        alternate and left and all(text.endswith(" ") for text in texts)
        if bounded
        else alternate or (apart and aligned)
    ):
        raise _doubt(filled[0], unit, "its spaces could be floor, or stand between cells")
    elif not bounded:
        texts = _without_margins(rows, texts, walled, unit)
    return [(row.number, text.replace(" ", ".")) for row, text in zip(rows, texts, strict=True)]


def _without_margins(rows: list[Line], texts: list[str], walled: bool, unit: str) -> list[str]:
    """Spaces beside an edge that is drawn from top to bottom are not part of the map."""
    indents = [len(text) - len(text.lstrip()) for text in texts]
    if min(indents) and len(set(indents)) > 1:
        raise _doubt(rows[0], unit, "the spaces that start every row could be floor or indentation")
    if (walled and len(set(indents)) == 1) or len({len(text.rstrip()) for text in texts}) == 1:
        return [text.rstrip()[min(indents) :] for text in texts]
    if len(set(map(len, texts))) > 1:
        short = min(rows, key=lambda row: len(row.text))
        raise _doubt(short, unit, "it is shorter than other rows, and may have lost its spaces")
    return [text[min(indents) :] for text in texts]


def _doubt(row: Line, unit: str, why: str) -> ValueError:
    return ValueError(f"{unit} {row.number}: {why}; write floor as .")
