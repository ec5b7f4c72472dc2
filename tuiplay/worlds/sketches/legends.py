"""What the lines around a map say about it: what its symbols mean, and its size."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

WORDS = {
    "S": "start starting agent player initial begin",
    "G": "goal exit finish end target destination",
    ".": "floor free empty open path frozen ice road space blank walkable passage corridor normal",
    "#": "wall obstacle blocked block barrier",
    "C": "cliff",
    "H": "hole pit",
}
MEANINGS = {
    word + end: tile for tile, ws in WORDS.items() for word in ws.split() for end in ("", "s")
}
EXAMPLE = "0 = floor, 1 = wall, 2 = start, 3 = goal"

SYMBOL = r"""["'`]?(?P<symbol>-?\d+|[^\s"'`,;|=:])["'`]?"""
BACKWARD = re.compile(
    rf"\b(?P<words>[^\W\d]{{3,}})[\"']?\s*[=:]\s*{SYMBOL}(?=\s*($|[;)}}]|,(?!\s*\d))|\s+\w+\s*[=:])"
)
FORWARD = re.compile(
    rf"(?<![^\s,;|(\[{{]){SYMBOL}"
    r"(?:\s*(?P<sign>=>?|:|->|→|[-–—](?=\s))\s*|\s+|[,;])"
    r"(?=[\"'`]?(an? )?[^\W\d]{2})"
)
LETTERED = re.compile(r"(?<![\w.])(-?\d+)\s*(?:=|->)\s*[\"']?([SGFCH.#])[\"']?(?![^\s,;)])")
SIDE = (
    r"(?:(?:size|rows?|col(?:umn)?s?|height|width|[nmhw])\s*[=:]?\s*)?"
    r"(\d{1,7})(?:\s*(?:rows|columns|cols))?"
)
SIZE = re.compile(
    rf"[\s,;(\"#]*{SIDE}(?:(?:\s*(?:[x×*,;]|by)\s*|\s+){SIDE})?[\s,;)\"]*", re.IGNORECASE
)


class Entry(NamedTuple):
    symbol: str
    words: str
    tile: str | None
    """None if the words name no kind of tile, or say more than a map can hold."""


def read_legend(text: str, letters: Collection[str]) -> tuple[list[Entry], str]:
    """The entries on a line, and what is left of it. `letters` have a meaning already."""
    entries, rest = [], text
    for symbol, words, marked, whole in _entries(text) if len(text) < 500 else ():
        phrase = re.findall(r"[^\W\d]+", re.split(r"[,;(]", words)[0].lower())
        tiles = {MEANINGS[word] for word in phrase if word in MEANINGS}
        tile = min(tiles) if len(tiles) == 1 and not {"no", "not"} & set(phrase) else None
        if (own := symbol if symbol in letters else symbol.upper()) in (*letters, "F"):
            # Only `C = coin` or `H = wall` is more than a note.
            agrees = own.replace("F", ".") in tiles or own not in (
                "CHF" if not tiles else "SG.#CHF"
            )
            if agrees or not marked:
                continue
        elif not (marked or tile):
            continue
        entries.append(
            Entry(symbol, words.strip(" ,;\t"), None if re.search(r"\d", words) else tile)
        )
        rest = rest.replace(whole, " ", 1)
    return entries, rest


def _entries(text: str) -> Iterator[tuple[str, str, bool, str]]:
    """Each symbol, its words, whether a sign joins them, and all of that as it is written."""
    if lettered := list(LETTERED.finditer(text)):
        names = {tile: words.split()[0] for tile, words in WORDS.items()} | {"F": "floor"}
        yield from ((each[1], names[each[2]], True, each[0]) for each in lettered)
        return
    backward = [each for each in BACKWARD.finditer(text) if each["words"].lower() in MEANINGS]
    yield from ((each["symbol"], each["words"], True, each[0]) for each in backward)
    found = [] if backward else list(FORWARD.finditer(text))
    signed = [each for each in found if each["sign"]]
    found = signed or found
    for each, end in zip(found, [*(each.start() for each in found[1:]), len(text)], strict=False):
        marked = bool(signed) and not (each["symbol"] == "#" and each["sign"] in "-–—")
        yield each["symbol"], text[each.end() : end], marked, text[each.start() : end]


def size_in(text: str) -> list[int]:
    """The one or two numbers of a line such as `4`, `3 4`, `4x3` or `rows=3, cols=4`."""
    found = SIZE.fullmatch(text) if len(text) < 200 else None
    return [int(each) for each in found.groups() if each] if found else []
