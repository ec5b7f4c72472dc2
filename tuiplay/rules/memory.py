"""A copy of all the data that some modules can reach, which can be put back.

Data is pickled. Code, and what belongs to others, is kept as it is; of the modules' own code the
variables are pickled in turn, all in one stream, so that what was shared stays shared.
"""

import gc
import pickle
import random
import threading
from collections.abc import Iterable, Sequence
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
    def __init__(
        self, modules: Iterable[ModuleType], known: Sequence[object], reseeding: bool = False
    ) -> None:
        """`known` objects are kept too. With `reseeding`, generators come back newly seeded."""
        super().__init__(stream := BytesIO(), protocol=4)
        self.kept: dict[int, Any] = {}
        self._known, self._reseeding = {id(each): each for each in known}, reseeding
        self._order = [*map(id, known)]
        self._owners: list[Any] = []
        self._cells: dict[int, str] = {}
        for module in modules:
            self.persistent_id(module)
        for owner in self._owners:  # It grows meanwhile.
            self.dump(list(variables := _variables(owner)))
            for name, value in variables.items():
                try:
                    self.dump(value)
                except Exception as error:
                    what = self._cells.get(id(owner), name)
                    if name in ("__defaults__", "__kwdefaults__"):
                        what = f"a default argument of {owner.__name__}"
                    raise ValueError(f"{what} cannot be rewound: {error}") from None
        self.data = stream.getvalue()

    def put_back(self, known: Sequence[object]) -> dict[int, Any]:
        """`known` stand in for those that it knew, so another copy of the program can go on.
        Gives what now stands for each id."""
        reader = _Reader(BytesIO(self.data))
        reader.kept = self.kept | dict(zip(self._order, known, strict=False))
        for owner in (reader.kept[id(each)] for each in self._owners):
            base: Any = type if isinstance(owner, type) else object
            for name in _variables(owner).keys() - (names := reader.load()):
                base.__delattr__(owner, name)
            for name in names:
                base.__setattr__(owner, name, reader.load())
            if hasattr(type(owner), "cache_clear"):
                owner.cache_clear()
        return reader.kept

    def persistent_id(self, value: Any) -> int | None:
        if type(value) not in _PLAIN and id(value) not in self.kept:
            is_code = hasattr(type(value), "__get__") and type(value).__module__ != HOME
            if is_code or isinstance(value, _KEPT) or id(value) in self._known:
                self._keep(value)
        return id(value) if id(value) in self.kept else None

    def reducer_override(self, value: Any) -> Any:
        if self._reseeding and type(value) in (random.Random, np.random.RandomState):
            return _seeded, (type(value),)
        if self._reseeding and type(value) is np.random.Generator:
            return _seeded, (np.random.default_rng,)
        if isinstance(value, MethodType):
            return MethodType, (value.__func__, value.__self__)
        base = value.base if type(value) is np.ndarray and value.dtype != object else None
        if isinstance(base, np.ndarray) and base.flags.forc:  # A view stays a view.
            offset = value.ctypes.data - base.ctypes.data
            return np.ndarray, (value.shape, value.dtype, base, offset, value.strides)
        return NotImplemented

    def _keep(self, value: Any) -> None:
        self.kept[id(value)] = value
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


def _seeded(make: Any) -> Any:
    return make(random.getrandbits(32))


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
