"""A digest of code as it is in memory, and of everything that it reaches.

It is the same in every process and folder. Files are never read: they may have changed since.
"""

import hashlib
import os
import pickle
import sys
from dataclasses import Field
from enum import EnumType
from operator import attrgetter
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from tuiplay.engine.core.declarations import Declared
from tuiplay.engine.core.journal import is_aside

LIBRARIES = frozenset({*sys.stdlib_module_names, "numpy", "numba"})
"""Known by name alone: whoever keeps a digest adds their versions to it."""

_THIS_PROCESS = os.urandom(16)
_behaviour = attrgetter(
    *("co_code", "co_exceptiontable", "co_flags", "co_names", "co_varnames", "co_freevars"),
    *("co_cellvars", "co_argcount", "co_posonlyargcount", "co_kwonlyargcount"),
)


def fingerprint(*roots: object) -> str:
    """Changes with any function, global, default, closure or module attribute that is reached."""
    walk = _Walk()
    parts = [walk.describe(roots)]
    done: set[tuple[int, str]] = set()
    # A module may be passed around, so any function's names may be its attributes.
    while due := [
        (index, name)
        for index, module in enumerate(walk.modules)
        for name in sorted(walk.names & set(dir(module)))
        if (index, name) not in done
    ]:
        done.update(due)
        parts += [(at, name, walk.describe(getattr(walk.modules[at], name))) for at, name in due]
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def mentioned(code: CodeType) -> set[str]:
    """The globals and attributes that code names, in its inner functions too."""
    inner = (mentioned(each) for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*inner)


class _Walk:
    def __init__(self) -> None:
        self.names: set[str] = set()
        self.modules: list[Any] = []
        self.functions: dict[FunctionType, int] = {}

    def describe(self, value: Any) -> object:
        """Nested tuples and lists whose repr is the same wherever `value` means the same."""
        if value is None or type(value) in (bool, int, float, str, bytes):
            return value
        if isinstance(value, tuple | list):
            return getattr(value, "_fields", type(value).__name__), [*map(self.describe, value)]
        if isinstance(value, dict):
            return "dict", self.describe([*value.items()])
        if isinstance(value, set | frozenset):
            return "set", sorted(repr(self.describe(each)) for each in value)
        if isinstance(value, CodeType):
            return "code", _behaviour(value), self.describe(value.co_consts)
        if isinstance(value, ModuleType) or is_namespace(value):
            if is_namespace(value) and value not in self.modules:
                self.modules.append(value)
            return "module", value.__name__
        if isinstance(value, FunctionType):
            return self._function(value)
        if value is MethodType:  # In a stepped world's layout. It cannot be pickled.
            return "method"
        if isinstance(value, Field | property):  # Of an agent class. Compiled code cannot use one.
            return "declaration"
        if isinstance(value, EnumType):
            members: Any = value.__members__
            return "enum", self.describe({name: each.value for name, each in members.items()})
        if isinstance(value, type) and not is_library(value.__module__):
            # The only classes that compiled code can make are named tuples.
            layout = [getattr(value, name, None) for name in ("_fields", "_field_defaults")]
            return "class", value.__qualname__, self.describe(layout)
        if hasattr(value, "py_func"):  # Already handed to Numba.
            return "jitted", self.describe([value.py_func, getattr(value, "targetoptions", None)])
        try:
            return "object", hashlib.sha256(pickle.dumps(value)).digest()
        except Exception:  # What cannot be described is never taken for another.
            return _THIS_PROCESS, id(value)

    def _function(self, function: FunctionType) -> object:
        if is_library(str(function.__module__)):
            return "library", function.__module__, function.__qualname__
        if is_aside(function):
            return "left out"
        if function in self.functions:
            return "again", self.functions[function]
        self.functions[function] = len(self.functions)
        names, scope = mentioned(function.__code__), function.__globals__
        self.names |= names
        used = {name: scope[name] for name in sorted(names & scope.keys())}
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        defaults = function.__defaults__, function.__kwdefaults__
        return "function", self.describe([function.__code__, defaults, cells, used])


def is_namespace(value: object) -> bool:
    """Whether compiled code follows its attributes."""
    if isinstance(value, ModuleType):
        return not is_library(value.__name__)
    return isinstance(value, type) and issubclass(value, Declared)


def is_library(module: str) -> bool:
    return module.partition(".")[0] in LIBRARIES
