"""The kinds of data that the stepping loop may keep, so that it runs interpreted or compiled.

State lives in dataclasses of ints, floats, bools, arrays and other such dataclasses. Arrays are
held as memoryviews, which Python indexes three times faster than it does NumPy arrays. NumPy is
imported late, since `--help` reads the algorithms' declarations and must not wait for it.
"""

from collections.abc import Callable, Iterator
from dataclasses import Field, fields, is_dataclass
from typing import TYPE_CHECKING, Annotated, Any, Protocol, TypeAlias, TypeVar, get_args
from weakref import WeakKeyDictionary

T = TypeVar("T")

if TYPE_CHECKING:
    from numpy.typing import ArrayLike as ArrayLike
    from numpy.typing import NDArray

    Array: TypeAlias = NDArray[Any]
else:
    Array = ArrayLike = Any

Fixed: TypeAlias = Annotated[T, "fixed"]
"""A constant of compiled code. Each value costs a compilation, so it has to be measured to pay."""

Aside: TypeAlias = Annotated[T, "aside"]
"""A field that only interpreted code sees."""

Saved: TypeAlias = Annotated[T, "saved"]
"""A field that is rewound and saved. Its path is a key in saved files, so it cannot be renamed."""

INDEX = "uint32"  # Unsigned, so that compiled code need not allow for negative indices.


class Vector(Protocol[T]):
    def __getitem__(self, index: int, /) -> T: ...
    def __setitem__(self, index: int, value: T, /) -> None: ...
    def __len__(self) -> int: ...


class Table(Protocol[T]):
    """One entry for each state and action."""

    def __getitem__(self, index: tuple[int, int], /) -> T: ...
    def __setitem__(self, index: tuple[int, int], value: T, /) -> None: ...
    def __len__(self) -> int: ...


def view(values: Any, dtype: Any = None) -> Any:
    import numpy as np

    return np.ascontiguousarray(values, dtype).data


def zeros(shape: int | tuple[int, ...], dtype: Any = float) -> Any:
    import numpy as np

    return np.zeros(shape, dtype).data


def array(stored: Vector[Any] | Table[Any]) -> Array:
    """The same memory, seen by NumPy."""
    import numpy as np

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
    parts = part_names(state)
    for field in stored_fields(state):
        if field.name in parts:
            yield from leaves(getattr(state, field.name), f"{prefix}{field.name}.")
        else:
            yield prefix + field.name, state, field


def _once_a_class(find: Callable[[Any], T]) -> Callable[[Any], T]:
    found: WeakKeyDictionary[type, T] = WeakKeyDictionary()

    def look_up(state: Any) -> T:
        try:
            return found[type(state)]
        except KeyError:
            return found.setdefault(type(state), find(state))

    return look_up


@_once_a_class
def stored_fields(state: Any) -> list[Field[Any]]:
    return [each for each in fields(state) if not marked(each, "aside")]


@_once_a_class
def part_names(state: Any) -> list[str]:
    return [f.name for f in stored_fields(state) if is_dataclass(getattr(state, f.name))]


@_once_a_class
def fixed_names(state: Any) -> list[str]:
    return [each.name for each in stored_fields(state) if marked(each, "fixed")]


def marked(field: Field[Any], mark: str) -> bool:
    return mark in getattr(field.type, "__metadata__", ())


def declared_type(field: Field[Any]) -> Any:
    return get_args(field.type)[0] if hasattr(field.type, "__metadata__") else field.type
