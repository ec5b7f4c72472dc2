"""Dataclasses with only an `__init__`, and so equal only to themselves.

Python writes each method of a dataclass at every start, which adds up before the first frame.
What users are handed keeps the usual decorator, for its `repr` and its guard against change.
"""

from dataclasses import dataclass, field
from typing import TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(eq_default=False, field_specifiers=(field,))
def mutable(kind: type[T]) -> type[T]:
    return dataclass(_documented(kind), slots=True, repr=False, eq=False)


@dataclass_transform(eq_default=False, frozen_default=True, field_specifiers=(field,))
def readonly(kind: type[T]) -> type[T]:
    """It is mypy that holds us to that."""
    return dataclass(_documented(kind), repr=False, eq=False)


def _documented(kind: type[T]) -> type[T]:
    """For a class with no docstring, `dataclass` would take as long again to write one."""
    kind.__doc__ = kind.__doc__ or kind.__name__
    return kind
