"""Values as text, for what has no source: data, and code typed at a prompt."""

import base64
import dataclasses
import functools
import marshal
import pickle
import sys
from collections.abc import Callable
from io import BytesIO
from types import CellType, CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any, NewType, TypeVar

from tuiplay.hints import hints_of, is_hint

SENTINELS = {id(getattr(dataclasses, name)): name for name in ("MISSING", "_FIELD")}


class Freezer(pickle.Pickler):
    """Functions of `scope` go in whole, and will see the globals that `thaw` is given."""

    def __init__(
        self,
        scope: dict[str, Any],
        name_of: Callable[[object], str | None],
        meet: Callable[[FunctionType], None],
    ) -> None:
        """`name_of` tells what will be among those globals; `meet` hears of each function."""
        self._stream = BytesIO()
        super().__init__(self._stream, protocol=4)
        self._scope, self._name_of, self._meet = scope, name_of, meet

    def text(self, value: object) -> str:
        self.dump(value)
        return base64.b64encode(self._stream.getvalue()).decode()

    def persistent_id(self, value: Any) -> tuple[str, ...] | None:
        if value is self._scope:
            return ("scope",)
        if isinstance(value, ModuleType):
            return "module", value.__name__
        if id(value) in SENTINELS:
            return "module", "dataclasses", SENTINELS[id(value)]
        if isinstance(value, type) and (name := self._name_of(value)):
            return "scope", name
        return None

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, FunctionType) and (
            self._is_own(value) or "<" in value.__code__.co_qualname
        ):
            return self._function(value)
        if isinstance(value, functools._lru_cache_wrapper) and self._is_own(value.__wrapped__):
            return _cached, (functools, value.__wrapped__, value.cache_parameters())
        # Pickle would look for these in `__main__`.
        if isinstance(value, NewType):
            return NewType, (value.__name__, value.__supertype__)
        if type(value).__name__ in ("TypeVar", "TypeAliasType") and is_hint(value):
            return TypeVar, (value.__name__,)
        if isinstance(value, MethodType):
            return _method, (value.__func__, value.__self__)
        if isinstance(value, MappingProxyType):
            return _proxy, (dict(value),)
        if isinstance(value, property):
            return property, (value.fget, value.fset, value.fdel)
        if isinstance(value, staticmethod | classmethod):
            return type(value), (value.__func__,)
        return NotImplemented

    def _is_own(self, function: Any) -> bool:
        return getattr(function, "__globals__", None) is self._scope

    def _function(self, function: FunctionType) -> Any:
        if own := self._is_own(function):
            self._meet(function)
        home = self._scope if own else sys.modules[function.__globals__["__name__"]]
        # A class may have been defined again since the function was.
        notes = {
            key: self._scope.get(note.__name__, note) if isinstance(note, type) else note
            for key, note in hints_of(function).items()
        }
        state = {"__defaults__": function.__defaults__, "__kwdefaults__": function.__kwdefaults__}
        state |= {"__annotations__": notes, **vars(function)}
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        code = marshal.dumps(_placeless(function.__code__), 2)
        return _function, (code, home), (state, cells), None, None, _fill


def thaw(text: str, scope: dict[str, Any]) -> Any:
    class Reader(pickle.Unpickler):
        def persistent_load(self, key: tuple[str, ...]) -> Any:
            if key[0] == "scope":
                return scope[key[1]] if key[1:] else scope
            # A rule's own import gives it its own random numbers.
            module = eval(f"__import__({key[1]!r}, fromlist=['_'])", scope)
            return getattr(module, key[2]) if key[2:] else module

    return Reader(BytesIO(base64.b64decode(text))).load()


def _placeless(code: CodeType) -> CodeType:
    """The same in every session, so that a saved learner knows its rule again."""
    inner = tuple(_placeless(c) if isinstance(c, CodeType) else c for c in code.co_consts)
    return code.replace(co_filename="<rule>", co_firstlineno=1, co_consts=inner)


def _function(data: bytes, home: Any) -> FunctionType:
    code = marshal.loads(data)
    cells = tuple(CellType() for _ in code.co_freevars)
    return FunctionType(code, vars(home) if isinstance(home, ModuleType) else home, closure=cells)


def _fill(function: FunctionType, parts: tuple[dict[str, Any], list[Any]]) -> None:
    for name, value in parts[0].items():
        setattr(function, name, value)
    for cell, value in zip(function.__closure__ or (), parts[1], strict=True):
        cell.cell_contents = value


def _cached(library: Any, function: Any, parameters: dict[str, Any]) -> Any:
    return library.lru_cache(**parameters)(function)


def _method(function: Any, owner: Any) -> MethodType:
    return MethodType(function, owner)


def _proxy(mapping: dict[Any, Any]) -> Any:
    return MappingProxyType(mapping)
