"""A copy of all the data that some modules can reach, which can be put back.

Data is pickled. Code, and what belongs to others, is kept as it is; of the modules' own code the
variables are pickled in turn, all in one stream, so that what was shared stays shared.
"""

import gc
import pickle
import threading
from collections.abc import Iterable
from dataclasses import Field
from enum import EnumType
from io import BytesIO, IOBase
from types import CellType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

HOME = "tuiplay_rule"
"""The `__name__` of every module of a user's."""

_PLAIN = frozenset({int, float, bool, str, bytes, tuple, list, dict, set, type(None), MethodType})
_KEPT = type, Field, ModuleType, CellType, IOBase, type(threading.Lock()), type(threading.RLock())


class Memory(pickle.Pickler):
    def __init__(self, modules: Iterable[ModuleType], outside: Iterable[object]) -> None:
        self._stream = BytesIO()
        super().__init__(self._stream, protocol=4)
        self._kept: dict[int, Any] = {id(each): each for each in outside}
        self._owners: list[Any] = []
        self._names: list[list[str]] = []
        self._cells: dict[int, str] = {}
        for module in modules:
            self._keep(module)
        for owner in self._owners:  # It grows meanwhile.
            variables = _variables(owner)
            self._names.append(list(variables))
            for name, value in variables.items():
                try:
                    self.dump(value)
                except Exception as error:
                    what = self._cells.get(id(owner), name)
                    if name in ("__defaults__", "__kwdefaults__"):
                        what = f"a default argument of {owner.__name__}"
                    raise ValueError(f"{what} cannot be rewound: {error}") from None

    def put_back(self) -> None:
        reader = _Reader(BytesIO(self._stream.getvalue()))
        reader.kept = self._kept
        for owner, names in zip(self._owners, self._names, strict=True):
            base: Any = type if isinstance(owner, type) else object  # Past a frozen dataclass.
            for name in _variables(owner).keys() - names:
                base.__delattr__(owner, name)
            for name in names:
                base.__setattr__(owner, name, reader.load())

    def persistent_id(self, value: Any) -> int | None:
        if (
            type(value) not in _PLAIN
            and id(value) not in self._kept
            and (
                isinstance(value, _KEPT)
                or (
                    hasattr(type(value), "__get__") and type(value).__module__ != HOME
                )  # Functions.
                or (isinstance(value, np.ndarray) and isinstance(value.base, memoryview))  # agent.Q
                or _is_simple_instance(value)
            )
        ):
            self._keep(value)
        return id(value) if id(value) in self._kept else None

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, MethodType):
            return MethodType, (value.__func__, value.__self__)
        base = value.base if type(value) is np.ndarray and value.dtype != object else None
        if isinstance(base, np.ndarray) and base.flags.forc:  # A view stays a view.
            offset = value.ctypes.data - base.ctypes.data
            return np.ndarray, (value.shape, value.dtype, base, offset, value.strides)
        return NotImplemented

    def _keep(self, value: Any) -> None:
        self._kept[id(value)] = value
        home = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
        if isinstance(value, CellType) or (home == HOME and not isinstance(value, EnumType)):
            self._owners.append(value)
        if isinstance(value, FunctionType) and home == HOME:
            for name, cell in zip(value.__code__.co_freevars, value.__closure__ or (), strict=True):
                self._cells[id(cell)] = name
                self.persistent_id(cell)
        elif hasattr(type(value), "__get__"):  # A property, say, or a cached function.
            for part in gc.get_referents(value):
                if isinstance(part, FunctionType):
                    self.persistent_id(part)


class _Reader(pickle.Unpickler):
    kept: dict[int, Any]

    def persistent_load(self, key: int) -> Any:
        return self.kept[key]


def _is_simple_instance(value: object) -> bool:
    """Whether all its state is in its `__dict__`, and its class is the user's."""
    kinds = type(value).__mro__[:-1]
    return bool(kinds) and all(k.__module__ == HOME and "__slots__" not in vars(k) for k in kinds)


def _variables(owner: Any) -> dict[str, Any]:
    if isinstance(owner, CellType):
        return {"cell_contents": owner.cell_contents} if gc.get_referents(owner) else {}
    found = {
        name: value
        for name, value in getattr(owner, "__dict__", {}).items()
        if isinstance(value, FunctionType) or not (name.endswith("__") or name == "_abc_impl")
    }
    if isinstance(owner, FunctionType):
        found |= {"__defaults__": owner.__defaults__, "__kwdefaults__": owner.__kwdefaults__}
    return found
