"""A script's table of numbers, whatever it is made of, and which of its entries have changed."""

from collections.abc import Iterator
from functools import cache, partial
from itertools import compress, count
from math import isnan
from operator import ne
from typing import Any

import numpy as np

from tuiplay.scripts.steps import Key, key_of

LARGEST = 20_000_000
"""Entries of an array."""
BLOCK = 64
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
        self._key_at = cache(partial(_key_at, self.shape))
        self.first: Any = values.copy() if self.shape else dict(self.changes() or ())
        """What it held when it was found, by `Key`."""

    def changes(self) -> list[Change] | None:
        """The entries that are new or changed since the last look; None if it was no table after
        all, as when a list has grown."""
        try:
            return self._changed_entries() if self.shape else self._changed_rows()
        except (TypeError, ValueError, AttributeError, IndexError):
            return None

    def _changed_entries(self) -> list[Change] | None:
        values, seen = self.values, self._seen
        if values.shape != self.shape:
            return None
        places = (values != seen).ravel().nonzero()[0]
        if len(places) == 1:  # As after most steps. NumPy is slow to index with an array of one.
            place = places.item()
            seen.flat[place] = now = values.item(place)
            return [] if isnan(now) else [(self._key_at(place), now)]
        if not len(places):
            return []
        seen.put(places, now := values.take(places))
        changes = zip(map(self._key_at, places.tolist()), now.tolist(), strict=True)
        return [each for each in changes if not isnan(each[1])]

    def _changed_rows(self) -> list[Change]:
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
        if keys != self._keys:
            self._line_up(keys)
        first = next(iter(rows), 0)
        if isinstance(first, np.ndarray):
            rows = map(np.ndarray.tobytes, rows)
        elif _depth(first) > 1:
            rows = map(_plain, rows)
        changes: list[Change] = []
        for k in _differing(list(rows), self._marks):
            held = table[key := keys[k]]
            row = held if isinstance(held, NUMBERS) else _plain(held)
            changes += _changes(row, seen.get(key), key_of(key))
            seen[key] = row
            self._marks[k] = held.tobytes() if isinstance(first, np.ndarray) else row
        return changes

    def _line_up(self, keys: list[Any]) -> None:
        """Put the marks in this order. Usually keys have only been added at the end."""
        if keys[: len(self._keys)] != self._keys:
            self._marks = list(map(dict(zip(self._keys, self._marks, strict=True)).get, keys))
        self._marks += [None] * (len(keys) - len(self._marks))
        self._keys = keys

    def has_shrunk(self) -> bool:
        return isinstance(self.values, dict) and len(self.values) < len(self._seen)


def _key_at(shape: tuple[int, ...], place: int) -> Key:
    return (*_key_at(shape[:-1], place // shape[-1]), place % shape[-1]) if shape else ()


def _differing(new: list[Any], old: list[Any]) -> list[int]:
    """Where they differ. To compare lists is several times quicker than to compare their items."""
    if new == old:
        return []
    if len(new) < 4 * BLOCK:
        return list(compress(count(), map(ne, new, old)))
    blocks = ((k, new[k : k + BLOCK], old[k : k + BLOCK]) for k in range(0, len(new), BLOCK))
    return [at for k, a, b in blocks if a != b for at in compress(count(k), map(ne, a, b))]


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
