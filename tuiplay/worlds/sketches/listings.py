"""The lines of a map, also where it is written as Python: a list of rows, or one long string."""

import ast
import re
import warnings
from contextlib import suppress
from typing import Any, NamedTuple

OPENING = re.compile(
    r"""^[ \t]*(?:[\w.]+(?:\s*:[\w\[\], ]+)?\s*=\s*|["']\w+["']\s*:\s*)?(?:[\w.]+\()?"""
    r"""(?P<value>[\[(](?:\s|\#.*\n)*+(?:b?["']|[\[(])|\"\"\"|''')""",
    re.MULTILINE,
)
TOKEN = re.compile(r"""(?s:\"\"\".*?\"\"\"|'''.*?''')|"(?!"").*?"|'(?!'').*?'|\#.*|[\[\]()]""")
QUOTED = re.compile(r"""\s*(["'])([^"']*)\1\s*,?\s*""")
BRACKETED = re.compile(r"\s*\[+([^\[\]]*)\]+,?\s*")


class Line(NamedTuple):
    number: int
    text: str
    bounded: bool = False
    """Whether quotes or a border show where it starts and ends, so that its spaces count."""
    listed: bool = False
    """Whether it is an item of a list, and so is a row for certain."""


def lines_of(text: str, unit: str = "line") -> list[Line]:
    text = "\n".join(text.splitlines())
    if (opening := OPENING.search(text)) and (lines := _around_literal(text, opening, unit)):
        return lines
    if "\n" not in text and (bare := BRACKETED.fullmatch(text)):
        text = bare[1]  # A shell has taken the quotes.
    if re.fullmatch(r"[^\s,]{2,}(, ?[^\s,]{2,})+", text):
        return [Line(1, row.strip(" \"'"), listed=True) for row in text.split(",")]
    return [_unquoted(number, line) for number, line in enumerate(_dedented(text).split("\n"), 1)]


def _dedented(text: str) -> str:
    """The spaces before a long string's closing quotes show how far all of it is indented."""
    body, _, indent = text.rpartition("\n")
    lines = body.split("\n")
    if not indent or indent.strip() or not all(x.startswith(indent) for x in lines if x.strip()):
        return text
    return "\n".join(line.removeprefix(indent) for line in lines)


def _unquoted(number: int, line: str) -> Line:
    if quoted := QUOTED.fullmatch(line):
        return Line(number, quoted[2], bounded=True)
    printed = BRACKETED.fullmatch(line)  # As NumPy prints a row.
    return Line(number, printed[1].replace("'", "") if printed else line)


def _around_literal(text: str, opening: re.Match[str], unit: str) -> list[Line]:
    """Its rows, with its comments and the lines around it, which may hold a legend."""
    start, depth, comments = opening.start("value"), 0, []
    top = text.count("\n", 0, start) + 1
    for token in TOKEN.finditer(text, start):
        depth += (token[0] in ("[", "(")) - (token[0] in ("]", ")"))
        comments += [token[0]] * (token[0][0] == "#")
        if not depth:
            break
    else:
        raise ValueError(f"{unit} {top}: what opens here is not closed")
    source, rest = text[start : token.end()], text[token.end() :]
    if OPENING.search(rest):
        if (
            BRACKETED.fullmatch(opening[0][: -len(opening["value"])] + source)
            and "\n" not in source
        ):
            return []  # Each row has brackets of its own.
        raise ValueError(f"{unit} {top} starts one of several lists: keep only the map")
    if not (rows := _rows(source, top)):
        return []
    before = [Line(k, line) for k, line in enumerate(text[: opening.start()].split("\n")[:-1], 1)]
    beside, *below = rest.split("\n")
    bottom = top + source.count("\n")
    if not re.fullmatch(r"(,\s*dtype=[^)]*)?[\s,;)}]*(#.*)?", beside):
        raise ValueError(f"{unit} {bottom} goes on after the rows: keep only the map")
    notes = [Line(top, each) for each in (*comments, "".join(beside.partition("#")[1:]))]
    after = [Line(k, line) for k, line in enumerate(below, bottom + 1)]
    if not rows[0].listed:
        return [*before, *rows, *after]
    outside = [each for each in (*before, *after) if each.text.strip(" {})],")]
    return [*rows, *outside, *(each for each in notes if each.text)]


def _rows(source: str, top: int) -> list[Line]:
    with (
        suppress(SyntaxError, ValueError, RecursionError),
        warnings.catch_warnings(action="ignore"),
    ):
        match ast.parse(source, mode="eval").body:
            case ast.Constant(str(text)):
                lines = enumerate(_dedented(text).splitlines(), top)
                return [Line(k, line) for k, line in lines if line or k > top]
            case ast.List(items) | ast.Tuple(items):
                rows = [(top + item.lineno - 1, ast.literal_eval(item)) for item in items]
                return [Line(number, _row(row), True, True) for number, row in rows]
    return []


def _row(row: Any) -> str:
    if isinstance(row, list | tuple):
        return "\t".join(map(_row, row))
    return row.decode() if isinstance(row, bytes) else str(row)
