"""Typed access to the tables of a world file, with errors that say where."""

import json
import math
import re
import reprlib
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from numbers import Real
from typing import Any

from tuiplay.engine.core.settings import Setting, unknown

MAX_REWARD = 1e12
LETTERS = "SG.#CH"
SEPARATORS = ",;\t|"
PADDING = SEPARATORS + ' "\xa0'
CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")
TYPES = {str: "text", bool: "true or false", list: "a list", dict: "a table"}
# What may be seen on a line that is not TOML, outside its strings, and the remedy.
SLIPS = {
    "[“”„‘’«»]": 'a word processor has made its quotes curly: type plain ones, as in "text"',
    "[\xa0\u2000-\u200b\u202f]": "it has a special space: type a plain one",
    "^```": "take out the lines that begin with ```",
    r"[−–]\s*\d": "write a minus as a plain -",
    r"=\s*\d+\s*/\s*\d": 'a fraction goes in quotes: "2/3"',
    r"=\s*-?(\d+,|\.)\d": "write a number as in 0.5 or 1000",
    r"=\s*(True|False|TRUE|FALSE)\b": "write true and false in lower case",
    r"^\s*\[\[?\s*(stages|transitions)\s*\]": "begin each with [[{}]], in two pairs of brackets",
    r"=\s*(?!true|false)[A-Za-z]": "text goes in quotes",
}


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise ValueError("; ".join([str(error), *_remedies(text, str(error))][:2])) from None
    except RecursionError:
        raise ValueError("the file is nested too deeply") from None


def _remedies(text: str, error: str) -> Iterator[str]:
    if re.match("Unescaped|Invalid hex|Escaped char", error):
        yield "a backslash begins an escape: write a path with /, and any other backslash twice"
    at = re.search(r"at line (\d+)", error)
    line = text.split("\n")[int(at[1]) - 1 if at else -1][:1000]
    for slip, remedy in SLIPS.items():
        if found := re.search(slip, re.sub(r""""[^"]*"|'[^']*'|#.*""", '""', line)):
            yield remedy.format(*found.groups())


@contextmanager
def place(where: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{where}: {error}") from None


def brief(value: object) -> str:
    """Short, and on one line, however large the value."""
    return " ".join(reprlib.repr(value).split())


def described(value: object) -> str:
    """As a file has it, and not as Python does."""
    if isinstance(value, dict | list):
        return TYPES[dict if isinstance(value, dict) else list]
    return str(value).lower() if isinstance(value, bool) else brief(value)


def plain(data: Mapping[str, Any]) -> dict[str, Any]:
    """A copy, and one that can be saved."""
    try:
        return dict(json.loads(json.dumps(dict(data), default=lambda each: each.tolist())))
    except (TypeError, AttributeError):
        raise ValueError(f"a world's data must be as plain as JSON, not {brief(data)}") from None


def number(value: object, what: str, low: float = -MAX_REWARD, high: float = MAX_REWARD) -> float:
    """A number, or a fraction in quotes such as "1/3"."""
    parsed = math.nan
    with suppress(ValueError, ArithmeticError):
        if isinstance(value, str):
            top, slash, bottom = value.partition("/")
            parsed = float(top) / (float(bottom) if slash else 1)
        elif isinstance(value, Real) and not isinstance(value, bool):
            parsed = float(value)
    if not low <= parsed <= high:
        raise ValueError(f"{what} must be a number from {low:g} to {high:g}, not {value!r}")
    return parsed


def whole(value: object, what: str, low: int, high: int) -> int:
    parsed = number(value, what, low, high)
    if parsed != int(parsed):
        raise ValueError(f"{what} must be a whole number, not {value!r}")
    return int(parsed)


def label(value: object, what: str) -> str:
    """A name. Control characters would reach the terminal, so they are refused."""
    if isinstance(value, bool) or not isinstance(value, str | int) or CONTROL.search(str(value)):
        raise ValueError(f"{what} must be printable text or a whole number, not {value!r}")
    return str(value)


class Fields:
    def __init__(self, table: object, keys: Sequence[str]) -> None:
        if not isinstance(table, Mapping):
            raise ValueError(f"expected a table with the keys {', '.join(keys)}, not {table!r}")
        self.table = {str(key).lower(): value for key, value in table.items()}
        for key in self.table:
            if key not in keys:
                raise unknown("key", key, keys)
        if len(self.table) < len(table):
            raise ValueError("a key is given twice, in different letter case")

    def __contains__(self, key: str) -> bool:
        return key in self.table

    def required(self, key: str) -> Any:
        if key not in self.table:
            raise ValueError(f"the key {key!r} is missing")
        return self.table[key]

    def get(self, key: str, default: Any) -> Any:
        """The value, which must be of the same kind as the default."""
        value = self.table.get(key, default)
        if not isinstance(value, type(default)):
            single = isinstance(default, list) and isinstance(value, dict)
            hint = f": begin each with [[{key}]]" * single
            raise ValueError(f"{key} must be {TYPES[type(default)]}, not {described(value)}{hint}")
        return value

    def number(
        self, key: str, default: float, low: float = -MAX_REWARD, high: float = MAX_REWARD
    ) -> float:
        return number(self.table[key], key, low, high) if key in self.table else default


def read_options(table: object, declared: Sequence[Setting]) -> dict[str, Any]:
    """The value of each, which is its default if the table has none."""
    given = Fields(table, [each.name for each in declared]).table
    return {each.name: each.parse(given.get(each.name, each.default)) for each in declared}
