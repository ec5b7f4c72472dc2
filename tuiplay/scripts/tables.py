"""A script's table of numbers, whatever it is made of, and which of its entries have changed."""

from collections.abc import Iterator
from itertools import compress, count
from math import isnan
from operator import ne
from typing import Any

import numpy as np

from tuiplay.scripts.steps import Key, key_of

LARGEST = 20_000_000
"""Entries of an array."""
NUMBERS = (float, int, np.floating, np.integer)

Change = tuple[Key, float]


def is_table(value: Any) -> bool:
    """Whether it could hold a number for each state and action. An empty dict may come to."""
    if isinstance(value, np.ndarray):
        return value.ndim > 1 and value.size <= LARGEST and value.dtype.kind in "fi"
    if isinstance(value, dict):
        return not value or _depth(value) > (not isinstance(next(iter(value)), tuple))
    return _depth(value) > 1 if isinstance(value, list) else type(value).__name__ == "DataFrame"


def is_flat(value: Any) -> bool:
    """Whether it is a long row of floats, as a list or an array."""
    listed = isinstance(value, list) or getattr(value, "ndim", 0) == 1
    return listed and 10 <= len(value) <= 5000 and isinstance(value[0], float)


def _depth(value: Any, room: int = 6) -> int:
    """How many indices lead to its first number; negative if none do."""
    if isinstance(value, NUMBERS):
        return 0
    if isinstance(value, np.ndarray):
        return 1 if value.ndim == 1 and value.dtype.kind in "fi" else -9
    if not (room and isinstance(value, (dict, list))):
        return -9
    parts = value.values() if isinstance(value, dict) else value
    return 1 + _depth(next(iter(parts), 0), room - 1)


class Table:
    def __init__(self, values: Any) -> None:
        self.values = values
        """The script's own object, which is only ever read."""
        self._seen: Any = values.copy() if isinstance(values, np.ndarray) else {}
        self._keys, self._marks = list[Any](), list[Any]()
        """For each row, something that is quick to compare it with. A list spares hashing keys."""
        self.shape: tuple[int, ...] = getattr(self._seen, "shape", ())
        """Empty unless it is an array."""
        self.first: Any = values.copy() if self.shape else dict(self.changes() or ())
        """What it held when it was found, by `Key`."""

    def changes(self) -> list[Change] | None:
        """The entries that are new or changed since the last look; None if it was no table after
        all, as when a list has grown."""
        try:
            if not self.shape:
                return list(self._changed_rows())
            if not len(places := (self.values != self._seen).ravel().nonzero()[0]):
                return []
            where = np.unravel_index(places, self.shape)
            self._seen[where] = now = self.values[where]
        except (TypeError, ValueError, AttributeError, IndexError):
            return None
        keys = zip(*map(np.ndarray.tolist, where), strict=True)
        return [each for each in zip(keys, now.tolist(), strict=True) if not isnan(each[1])]

    def _changed_rows(self) -> Iterator[Change]:
        """This runs at every step, so the rows that are the same are passed over in C."""
        table, seen = self.values, self._seen
        rows: Any
        if isinstance(table, list):
            if seen and len(seen) != len(table):
                raise ValueError("a list that grows is a log")
            keys, rows = list(range(len(table))), table
        else:
            table = table if isinstance(table, dict) else _plain(table)
            keys, rows = list(table), table.values()
        self._line_up(keys)
        first = next(iter(rows), 0)
        if isinstance(first, np.ndarray):
            rows = map(np.ndarray.tobytes, rows)
        elif _depth(first) > 1:
            rows = map(_plain, rows)
        for k in list(compress(count(), map(ne, rows, self._marks))):
            key = keys[k]
            row = table[key] if isinstance(table[key], NUMBERS) else _plain(table[key])
            yield from _changes(row, seen.get(key), key_of(key))
            seen[key] = row
            self._marks[k] = table[key].tobytes() if isinstance(first, np.ndarray) else row

    def _line_up(self, keys: list[Any]) -> None:
        """Put the marks in this order. Usually keys have only been added at the end."""
        if keys[: len(self._keys)] != self._keys:
            self._marks = list(map(dict(zip(self._keys, self._marks, strict=True)).get, keys))
        self._marks += [None] * (len(keys) - len(self._marks))
        self._keys = keys

    def has_shrunk(self) -> bool:
        return isinstance(self.values, dict) and len(self.values) < len(self._seen)


def _plain(values: Any) -> Any:
    """As dicts, lists and numbers, which Python compares quickly."""
    if isinstance(values, np.ndarray):
        return values.tolist()
    if isinstance(values, dict):
        flat = isinstance(next(iter(values.values()), 0), NUMBERS)
        return dict(values) if flat else {key: _plain(each) for key, each in values.items()}
    if isinstance(values, list):
        flat = not values or isinstance(values[0], NUMBERS)
        return values.copy() if flat else [_plain(each) for each in values]
    return values.to_dict("index")  # A DataFrame.


def _changes(new: Any, old: Any, path: Key) -> Iterator[Change]:
    if isinstance(new, dict):
        old = old or {}
        changed = [(key, each, old.get(key)) for key, each in new.items() if each != old.get(key)]
    elif isinstance(new, list):
        pairs = zip(new, [None] * len(new) if old is None else old, strict=True)
        changed = [(key, each, was) for key, (each, was) in enumerate(pairs) if each != was]
    else:
        yield path, float(new)
        return
    for key, each, was in changed:
        yield from _changes(each, was, path + key_of(key))
