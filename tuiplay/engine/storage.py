"""The kinds of data that the stepping loop may keep, so that it runs interpreted or compiled.

State lives in dataclasses of ints, floats, bools, arrays and other such dataclasses. Arrays are
held as memoryviews, which Python indexes three times faster than it does NumPy arrays.
"""

from collections.abc import Iterator
from dataclasses import Field, fields, is_dataclass
from typing import Annotated, Any, Protocol, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

T = TypeVar("T")

Array: TypeAlias = NDArray[Any]

Fixed: TypeAlias = Annotated[T, "fixed"]
"""A field that compiled code treats as a constant, so that a feature which is off costs nothing."""

Aside: TypeAlias = Annotated[T, "aside"]
"""A field that only interpreted code sees."""

INDEX = np.uint32  # Unsigned, so that compiled code need not allow for negative indices.


class Vector(Protocol[T]):
    def __getitem__(self, index: int, /) -> T: ...
    def __setitem__(self, index: int, value: T, /) -> None: ...
    def __len__(self) -> int: ...


class Table(Protocol[T]):
    """One entry for each state and action."""

    def __getitem__(self, index: tuple[int, int], /) -> T: ...
    def __setitem__(self, index: tuple[int, int], value: T, /) -> None: ...
    def __len__(self) -> int: ...


def view(values: ArrayLike, dtype: DTypeLike | None = None) -> Any:
    return np.ascontiguousarray(values, dtype).data


def zeros(shape: int | tuple[int, int], dtype: DTypeLike = np.float64) -> Any:
    return np.zeros(shape, dtype).data


def array(stored: Vector[Any] | Table[Any]) -> Array:
    """The same memory, seen by NumPy."""
    return np.asarray(stored)


def widened(stored: Vector[T], size: int) -> Vector[T]:
    """The same entries, with room for at least `size`."""
    if size <= len(stored):
        return stored
    larger: Vector[T] = zeros(size, array(stored).dtype)
    array(larger)[: len(stored)] = stored
    return larger


def leaves(state: Any, prefix: str = "") -> Iterator[tuple[str, Any, Field[Any]]]:
    """Every number and array inside a dataclass, as (dotted path, its owner, its field)."""
    for field in stored_fields(state):
        value = getattr(state, field.name)
        if is_dataclass(value):
            yield from leaves(value, f"{prefix}{field.name}.")
        else:
            yield prefix + field.name, state, field


def stored_fields(state: Any) -> list[Field[Any]]:
    return [each for each in fields(state) if "aside" not in _marks(each)]


def is_fixed(field: Field[Any]) -> bool:
    return "fixed" in _marks(field)


def _marks(field: Field[Any]) -> tuple[str, ...]:
    return getattr(field.type, "__metadata__", ())
