"""How state lies in memory for compiled code. With its methods, that is all of its type."""

from collections.abc import Callable
from dataclasses import is_dataclass
from inspect import getmembers_static
from types import FunctionType, MethodType
from typing import Any, NamedTuple

from tuiplay.engine.storage import (
    array,
    declared_type,
    fixed_names,
    marked,
    part_names,
    stored_fields,
)

SCALARS = (bool, int, float)


class Member(NamedTuple):
    name: str
    kind: Any
    """One of SCALARS, MethodType, a Layout, or an array's (dtype, dimensions)."""
    constant: Any = None
    """The value of a Fixed field, or the width of a table."""
    choices: tuple[str, ...] = ()


class Layout(NamedTuple):
    members: tuple[Member, ...]
    methods: tuple[tuple[str, FunctionType], ...]


Task = Callable[[Any, Any], None]
Kernel = Callable[[Any], None]


class Order(NamedTuple):
    """All that a kernel is made from."""

    task: Task
    learn: Any
    layout: Layout
    checked: bool


def layout_of(state: Any) -> Layout:
    members = []
    for field in stored_fields(state):
        value, kind, constant = getattr(state, field.name), declared_type(field), None
        if is_dataclass(value):
            kind = layout_of(value)
        elif kind in SCALARS or (kind := type(value)) in SCALARS:
            constant = value if marked(field, "fixed") else None
        elif kind is not MethodType:
            kind = array(value).dtype.name, value.ndim
            constant = (getattr(state, "width", 0) or None) if value.ndim == 2 else None
        members.append(Member(field.name, kind, constant, getattr(value, "choices", ())))
    functions = getmembers_static(type(state), lambda each: isinstance(each, FunctionType))
    above = [name for name in dir(state) if name.startswith("_super_") and hasattr(state, name)]
    functions += [(name, getattr(getattr(state, name), "__func__", None)) for name in above]
    return Layout(tuple(members), tuple(each for each in functions if not each[0].endswith("__")))


def constants_of(state: Any) -> tuple[Any, ...]:
    """What can tell two layouts of one algorithm apart, and is quick to find."""
    fixed = [getattr(state, name) for name in fixed_names(state)]
    parts = [constants_of(getattr(state, name)) for name in part_names(state)]
    return type(state).__name__, *fixed, *parts
