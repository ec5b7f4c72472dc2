"""The small values and the tables that a running script can reach by name."""

import sys
from argparse import Namespace
from collections.abc import Iterable, Mapping
from enum import Enum
from functools import cache, lru_cache
from types import FrameType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from tuiplay.scripts.running import is_own
from tuiplay.scripts.steps import PLAIN, Key, key_of
from tuiplay.scripts.tables import is_flat, is_table

DEPTH = 3
"""Attributes and items are followed this far."""
FEW = 12
"""A longer list or dict holds data, and not a state, settings or a few tables."""


class Variables:
    """Names are written as `train:agent.alpha`, for a local of `train`, or `:Q` for a global."""

    def __init__(self, frames: Iterable[FrameType]) -> None:
        self.values: dict[str, Key] = {}
        self.tables: dict[str, Any] = {}
        self.flat: dict[str, Any] = {}
        """Long rows of numbers. Most are logs, but one may be a table with its rows end to end."""
        self._entered: set[int] = set()
        for frame in frames:
            if id(shared := frame.f_globals) not in self._entered:
                self._enter(shared, ":", 0, shared)
            if (scope := frame.f_locals) is not shared:
                self._look(scope, f"{frame.f_code.co_name}:", 0)

    def _enter(self, scope: Mapping[Any, Any], prefix: str, depth: int, owner: object) -> None:
        if depth <= DEPTH and id(owner) not in self._entered:
            self._entered.add(id(owner))
            self._look(scope, prefix, depth)

    def _look(self, scope: Mapping[Any, Any], prefix: str, depth: int) -> None:
        scope, values = {**scope}, self.values  # Another thread may change the scope.
        for label, name, kind in _notable(prefix, (*scope,), (*map(type, scope.values()),)):
            value = scope[label]
            if kind == "plain":
                values[name] = (value,)
            elif kind == "value":
                values[name] = key_of(value)
            elif kind == "array":
                self._hold_array(name, value)
            elif kind == "dict":
                self._hold_dict(name, value, depth)
            elif kind == "row":
                self._hold_row(name, value, depth)
            elif kind == "frame":
                self.tables[name] = value
            elif kind == "object":
                self._enter(_attributes(value), f"{name}.", depth + 1, value)
            elif held := _scope(value):
                self._enter(held, f"{name}.", depth + 1, value)

    def _hold_array(self, name: str, value: Any) -> None:
        if is_table(value):
            self.tables[name] = value
            return
        if is_flat(value):
            self.flat[name] = value
        if value.size <= FEW:
            self.values[name] = key_of(value)

    def _hold_dict(self, name: str, value: Any, depth: int) -> None:
        if is_table(value):
            self.tables[name] = value
        if len(value) <= 2 * FEW and isinstance(next(iter(value), 0), str):
            self._enter(value, f"{name}.", depth + 1, value)

    def _hold_row(self, name: str, value: Any, depth: int) -> None:
        if isinstance(value, list):
            if is_table(value):
                self.tables[name] = value
                return
            if is_flat(value):
                self.flat[name] = value
        if 0 < len(value) <= FEW:
            if _kind(value[0].__class__) in ("plain", "value"):
                self.values[name] = key_of(value)
            elif len(value) == 2:  # Double learning's tables, or a state and an action.
                self._enter({"0": value[0], "1": value[1]}, f"{name}.", depth + 1, value)


def short_name(name: str) -> str:
    """`alpha` for `train:agent.alpha`."""
    return name.replace(":", ".").rpartition(".")[2]


@lru_cache(maxsize=1024)  # A scope has the same names and classes at almost every step.
def _notable(
    prefix: str, labels: tuple[Any, ...], classes: tuple[type, ...]
) -> list[tuple[Any, str, str]]:
    """The label, the name and the kind of each variable that is worth a look."""
    kinds = zip(labels, map(_kind, classes), strict=True)
    return [(k, prefix + str(k), kind) for k, kind in kinds if kind and str(k)[:2] != "__"]


@cache
def _kind(kind: type) -> str:
    if kind in PLAIN:
        return "plain"
    if issubclass(kind, int | float | str | np.generic | Enum):
        return "value"
    for base, word in ((np.ndarray, "array"), (dict, "dict"), (list, "row"), (tuple, "row")):
        if issubclass(kind, base):
            return word
    if kind.__name__ == "DataFrame":
        return "frame"
    if issubclass(kind, type | ModuleType):
        return "code"
    world = hasattr(kind, "step") and hasattr(kind, "unwrapped")
    return "object" * (issubclass(kind, Namespace | SimpleNamespace) or _is_users(kind) > world)


def _is_users(kind: type) -> bool:
    module = sys.modules.get(kind.__module__)
    return kind.__module__ == "__main__" or is_own(getattr(module, "__file__", None) or "<frozen")


def _attributes(value: Any) -> Mapping[str, Any]:
    """Those in its `__dict__` and those in its slots, its bases' too."""
    state: Any = object.__getstate__(value)
    return {**(state[0] or {}), **state[1]} if isinstance(state, tuple) else state or {}


@cache
def _scope(code: Any) -> Mapping[str, Any] | None:
    """What a user's class or module holds."""
    if isinstance(code, type):
        return vars(code) if _is_users(code) else None
    if isinstance(code, ModuleType):
        return vars(code) if is_own(vars(code).get("__file__") or "<frozen") else None
    return None
