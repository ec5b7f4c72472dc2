"""Which row of a table an observation has."""

import math
import reprlib
from collections.abc import Hashable, Iterable, Iterator, Mapping, Set
from contextlib import suppress
from enum import Enum
from itertools import product
from typing import Any

import numpy as np

LONGEST = 4096
Ranges = tuple[range, ...]
"""The values that each number of an observation can take."""


class Entries(tuple[tuple[Any, Any], ...]):
    """A dict's items, in the order of their keys."""


def key_of(value: Any) -> Hashable:
    """An observation as plain numbers, words and tuples, which later steps cannot change."""
    if isinstance(value, np.ndarray | np.generic):
        if value.size > LONGEST:
            raise ValueError(f"an observation of {value.size:,} numbers is too large to learn from")
        return tuple(value.ravel().tolist()) if value.ndim else value.item()
    if isinstance(value, Entries | int | str | float | Enum | None):
        return value
    if isinstance(value, tuple | list):
        return tuple(map(key_of, value))
    if isinstance(value, Mapping):
        return Entries((name, key_of(value[name])) for name in sorted(value, key=str))
    if isinstance(value, Set):
        return frozenset(value)
    if hasattr(value, "tolist"):  # A tensor.
        return key_of(value.tolist())
    if not isinstance(value, Hashable) or type(value).__hash__ is object.__hash__:
        if not getattr(value, "__dict__", None):
            raise ValueError(f"a {type(value).__name__} cannot be an observation: use a tuple")
        return key_of(vars(value))
    return value


def atoms(key: Any) -> Iterator[Any]:
    if isinstance(key, tuple):
        for part in key:
            yield from atoms(part[1] if isinstance(key, Entries) else part)
    else:
        yield key


def place(point: Any, observation: Any) -> None:
    """Write an observation's numbers into a point."""
    flat = type(observation) is np.ndarray and observation.ndim == 1
    numbers = observation.tolist() if flat else list(atoms(key_of(observation)))
    with suppress(TypeError):
        if len(numbers) == len(point) and math.isfinite(sum(numbers)):
            for d, number in enumerate(numbers):
                point[d] = number
            return
    raise ValueError(f"its observations must all be {len(point)} finite numbers")


def declared_row(key: Any, ranges: Ranges) -> int:
    """As `np.ravel_multi_index`."""
    numbers, row = list(atoms(key)), 0
    try:
        for number, values in zip(numbers, ranges, strict=True):
            row = row * len(values) + values.index(number)
    except ValueError:
        spans = ", ".join(f"{each[0]} to {each[-1]}" for each in ranges[:8])
        raise ValueError(f"{key!r} is not among the observations it declares ({spans})") from None
    return row


class Rows(dict[Any, int]):
    """Observations that have been seen. Where no `ranges` are declared, a whole number is its own
    row, and anything else takes the first that is free."""

    def __init__(self, ranges: Ranges, room: int, seen: Iterable[tuple[Any, int]] = ()) -> None:
        super().__init__(seen)
        self.ranges, self.room, self._taken, self._free = ranges, room, set(self.values()), 0

    def __missing__(self, observation: Any) -> int:
        if (key := key_of(observation)) not in self:
            self[key] = declared_row(key, self.ranges) if self.ranges else self._new_row(key)
        return self[key]

    def _new_row(self, key: Any) -> int:
        if any(isinstance(each, float) and math.isnan(each) for each in atoms(key)):
            raise ValueError(f"the observation {key!r} is not a number")
        while self._free in self._taken:
            self._free += 1
        own = isinstance(key, int) and 0 <= key < self.room and key not in self._taken
        if (row := int(key) if own else self._free) >= self.room:
            raise ValueError(
                f"it has shown over {self.room:,} different observations, too many for a table: "
                "put them in fewer bins"
            )
        self._taken.add(row)
        return row

    @property
    def size(self) -> int:
        return self.room if self.ranges else max(self._taken, default=0) + 1

    def listed(self) -> "Observations":
        if self.ranges:
            listed = Observations(product(*self.ranges) if self.ranges[1:] else self.ranges[0])
            listed.ranges = self.ranges
            return listed
        keys = {row: key for key, row in self.items()}
        numbered = all(key == row for key, row in self.items())
        return Observations(keys.get(row, row if numbered else None) for row in range(self.size))


class Observations(list[Any]):
    """The observation of each row."""

    ranges: Ranges = ()

    def __repr__(self) -> str:
        return reprlib.repr(list(self))

    def index(self, observation: Any, *bounds: Any) -> int:
        """Its row. It may be in any form that the environment gives."""
        key = key_of(observation)
        return declared_row(key, self.ranges) if self.ranges else super().index(key, *bounds)

    def as_array(self) -> Any:
        """Of numbers if they are all alike, and otherwise of text."""
        with suppress(ValueError):
            if (numbers := np.array(self)).dtype.kind in "biuf":
                return numbers
        return np.array([str(each) for each in self])
