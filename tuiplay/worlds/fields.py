"""Typed access to the tables of a world file, with errors that say where."""

import json
import math
import re
import reprlib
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


@contextmanager
def place(where: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{where}: {error}") from None


def brief(value: object) -> str:
    """Short, and on one line, however large the value."""
    return " ".join(reprlib.repr(value).split())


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
            raise ValueError(f"{key} must be {TYPES[type(default)]}, not {value!r}")
        return value

    def number(
        self, key: str, default: float, low: float = -MAX_REWARD, high: float = MAX_REWARD
    ) -> float:
        return number(self.table[key], key, low, high) if key in self.table else default


def read_options(table: object, declared: Sequence[Setting]) -> dict[str, Any]:
    """The value of each, which is its default if the table has none."""
    given = Fields(table, [each.name for each in declared]).table
    return {each.name: each.parse(given.get(each.name, each.default)) for each in declared}
