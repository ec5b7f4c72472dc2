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

from tuiplay.hints import is_hint
from tuiplay.rules.libraries import Cached
from tuiplay.rules.sources import HOME

_PLAIN = frozenset({int, float, bool, str, bytes, tuple, list, dict, set, type(None), MethodType})
_KEPT = type, Field, ModuleType, CellType, IOBase, type(threading.Lock()), type(threading.RLock())
_GENERATORS = {
    random.Random: random.Random,
    np.random.RandomState: np.random.RandomState,
    np.random.Generator: np.random.default_rng,
}


class Memory(pickle.Pickler):
    def __init__(
        self,
        modules: Iterable[ModuleType],
        known: Sequence[object],
        seeds: random.Random | None = None,
        caches: bool = True,
    ) -> None:
        """`known` objects are kept too. Other generators come back newly seeded from `seeds`,
        if that is given. Without `caches`, cached functions count as code."""
        super().__init__(stream := BytesIO(), protocol=4)
        self.kept: dict[int, Any] = {}
        self._known, self._seeds = {id(each): each for each in known}, seeds
        self._order, self._caches = [*map(id, known)], caches
        self._owners: list[Any] = []
        self._cells: dict[int, str] = {}
        self.has_data = False
        for module in modules:
            self.persistent_id(module)
        for owner in self._owners:  # It grows meanwhile.
            self.dump(list(variables := _variables(owner)))
            for name, value in variables.items():
                self.has_data |= not self._is_constant(value)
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
        return reader.kept

    def persistent_id(self, value: Any) -> int | None:
        if type(value) not in _PLAIN and id(value) not in self.kept:
            is_code = hasattr(type(value), "__get__") and type(value).__module__ != HOME
            if is_code or is_hint(value) or isinstance(value, _KEPT) or id(value) in self._known:
                self._keep(value)
        return id(value) if id(value) in self.kept else None

    def reducer_override(self, value: Any) -> Any:
        if self._seeds and type(value) in _GENERATORS:
            return _seeded, (_GENERATORS[type(value)], self._seeds)
        if isinstance(value, MethodType):
            return MethodType, (value.__func__, value.__self__)
        base = value.base if type(value) is np.ndarray and value.dtype != object else None
        if isinstance(base, np.ndarray) and base.flags.forc:  # A view stays a view.
            offset = value.ctypes.data - base.ctypes.data
            return np.ndarray, (value.shape, value.dtype, base, offset, value.strides)
        return NotImplemented

    def _is_constant(self, value: Any) -> bool:
        if isinstance(value, tuple):
            return all(map(self._is_constant, value))
        return isinstance(value, int | float | str | None) or self.persistent_id(value) is not None

    def _keep(self, value: Any) -> None:
        self.kept[id(value)] = value
        home = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
        own = isinstance(value, CellType) or (home == HOME and not isinstance(value, EnumType))
        if self._caches if isinstance(value, Cached) else own:
            self._owners.append(value)
        if isinstance(value, FunctionType) and home == HOME:
            for name, cell in zip(value.__code__.co_freevars, value.__closure__ or (), strict=True):
                self._cells[id(cell)] = name
                self.persistent_id(cell)
        elif hasattr(type(value), "__get__"):  # A property, say.
            for part in gc.get_referents(value):
                if isinstance(part, FunctionType | Cached):
                    self.persistent_id(part)


class _Reader(pickle.Unpickler):
    kept: dict[int, Any]

    def persistent_load(self, key: int) -> Any:
        return self.kept[key]


def _seeded(make: Any, seeds: random.Random) -> Any:
    return make(seeds.getrandbits(32))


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
    if isinstance(owner, Cached):  # The screen may call it meanwhile.
        found["entries"] = owner.entries.copy()
    return found
