"""Telling a title or a note from a row of the map. What could be either is not dropped."""

import re
import unicodedata
from collections.abc import Collection
from itertools import groupby

SETTING = re.compile(
    r"\s*((map|moves|step_reward|gamma|slip|wind|gusts)\s*=|(slip|wind|gusts)\s*:\s*\[?[\d.]"
    r"|\[+(tiles|settings|changes)\b|(tiles|settings)\s*[.=]\s*[{\w])",
    re.IGNORECASE,
)


def is_prose(cells: list[str], known: set[str], widths: Collection[int]) -> bool:
    """Whether the line has too many other letters to be a row with a slip of the finger."""
    text = "".join(cells)
    foreign = {letter.upper() for letter in set(text) - known if letter.isalnum()}
    if len(cells) in widths and min(map(len, cells)) <= 1:
        return len(foreign) > 2 and not {".", "#"} & set(text)
    return len(foreign) > 1


def require_remark(line: str, known: set[str], width: int, spaced: bool) -> None:
    """Refuse prose that may have been meant to shape the world. If `spaced`, spaces are floor."""
    if SETTING.match(line):
        raise ValueError("a setting counts only as a key of a .toml file, outside its map")
    words = _words(re.sub(r"^```(te?xt|csv)\s*$", "", line))
    # Only a capital and small letters, or the columns' numbers, tell a word from a row as wide.
    lone = len(words) == 1 and len(words[0]) == width and not words[0].istitle()
    if lone and words[0] in ("".join(map(str, range(k, width + k))) for k in (0, 1)):
        return
    stripe = width > 2 and len(words) > 1 and words[-1] != words[0] == words[0][0] * width
    ends = [line[:width], line[-width:]] * (spaced and len(line) >= width)
    gappy = any(end.strip() and set(end) - known <= {" "} for end in ends) or (
        spaced and len(line) == width and not re.search(r"[^\W\d]{3}", line)
    )
    if lone or stripe or gappy or any(_holds_row(word, known, width) for word in words):
        raise ValueError(
            f"{line.strip()[:40]!r} could be a row or a remark: "
            "leave only tiles on a row, and reword or delete a remark"
        )


def _words(line: str) -> list[str]:
    """Cells that stand apart, as in `S . . G`, count as one word."""
    parts = re.findall(r"[^\s,;|\"'`()\[\]]+", unicodedata.normalize("NFKC", line))
    groups = groupby(parts, lambda part: len(part) == 1)
    return [word for apart, group in groups for word in (["".join(group)] if apart else group)]


def _holds_row(word: str, known: set[str], width: int) -> bool:
    for found in re.finditer(f"[{re.escape(''.join(known))}]{{{width},}}", word):
        run, around = found[0], word[: found.start()][-1:] + word[found.end() :][:1]
        # The "ffs" of "cliffs" and a full stop belong to their words.
        spelling = len(run) < 4 and (run.isalpha() or len(run) == 1)
        if not (spelling and any(map(str.isalnum, around))):
            return True
    # A row may have a mistake in it as well as a remark beside it.
    tiles = sum(letter in known for letter in word)
    if tiles < 2 or set(word) == {"#"} or re.match("[A-Z][a-z]", word):
        return False
    if word.isalpha():
        return abs(len(word) - width) + len(word) - tiles <= 1 and tiles > 2
    drawn = sum(letter in known for letter in re.sub("[a-zA-Z]{3,}", "", word))
    if len(word) == width:
        return 2 * drawn >= width
    return 2 * drawn > len(word) >= max(3, 0.6 * width)
