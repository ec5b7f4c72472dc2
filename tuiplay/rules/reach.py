"""All the code that some functions may come to run, and the attributes that it reads.

It goes by names, so it may find too much, but never too little.
"""

import dis
import gc
import sys
from collections.abc import Iterable, Iterator
from inspect import getattr_static
from itertools import pairwise
from types import FunctionType, ModuleType
from typing import Any, TypeGuard

from tuiplay.engine import toolkit
from tuiplay.rules.definitions import codes
from tuiplay.rules.sources import HOME

LIBRARIES = {*sys.stdlib_module_names, "numpy", "scipy"}
"""They know nothing of agents."""
READING = "LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR", "IMPORT_FROM"
INDIRECT = frozenset(
    """getattr vars eval exec globals __dict__ __getattribute__ __import__ import_module attrgetter
    methodcaller asdict astuple inspect""".split()  # noqa: SIM905
)


class OutOfSight(Exception):
    """The code may read anything: it computes names, or uses a package that could."""


def is_own(function: object) -> TypeGuard[FunctionType]:
    return isinstance(function, FunctionType) and _package(function) == HOME


def reach(agent: type, roots: Iterable[object]) -> dict[FunctionType, set[str]]:
    """Each function of the user's or the engine's, with the attributes that it reads."""
    found: dict[FunctionType, set[str]] = {}
    due, seen = list(roots), dict[int, object]()
    owners: list[object] = []
    """Modules and classes, in which the user's code may look up any name that it has."""
    while due:
        for each in due:  # It grows meanwhile.
            if id(each) in seen or not gc.is_tracked(each):
                continue
            seen[id(each)], package = each, _package(each)
            if package is None:
                due += gc.get_referents(each)
            elif package in LIBRARIES:  # A decorator's function may hold one of the user's.
                due += getattr(each, "__closure__", None) or ()
            elif package not in (HOME, "tuiplay"):
                raise OutOfSight
            elif isinstance(each, FunctionType):
                found[each] = {op.argval for op in _operations(each) if op.opname in READING}
                due += _used(each, found[each], agent)
            else:
                owners.append(each)
                if package == HOME and isinstance(each, type) and each not in agent.__mro__:
                    due += [*vars(each).values(), *each.__bases__]
        names = {name for each in filter(is_own, found) for name in found[each]}
        members = (_member(owner, name) for owner in owners for name in names)
        due = [each for each in members if id(each) not in seen and gc.is_tracked(each)]
    return found


def _package(value: Any) -> str | None:
    """Where a function, a class or a module comes from."""
    if isinstance(value, FunctionType):
        name = value.__globals__.get("__name__")
    elif isinstance(value, type | ModuleType):
        name = value.__module__ if isinstance(value, type) else value.__name__
    else:
        return None
    return str(name).partition(".")[0]


def _member(owner: object, name: str) -> object:
    return getattr(owner, name, None) if owner is toolkit else getattr_static(owner, name, None)


def _operations(function: FunctionType) -> Iterator[dis.Instruction]:
    return (op for code in codes(function.__code__) for op in dis.get_instructions(code))


def _used(function: FunctionType, attributes: set[str], agent: type) -> Iterator[object]:
    operations = list(_operations(function))
    names = {op.argval for op in operations if op.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    held = [function.__globals__.get(name) for name in names]
    if is_own(function):
        imported = {op.argval.split(".")[0] for op in operations if op.opname == "IMPORT_NAME"}
        if imported - LIBRARIES or INDIRECT & (names | attributes):
            raise OutOfSight
        yield from (*held, function.__closure__, function.__defaults__, function.__kwdefaults__)
        yield vars(function)
    else:  # Not the engine's data, whose caches hold other rules.
        held += gc.get_referents(*function.__closure__ or ())
        yield from (each for each in held if isinstance(each, FunctionType))
    for kind in agent.__mro__ if "super" in names else [agent]:
        yield from (getattr_static(kind, name, None) for name in attributes)


def may_return_something(function: object) -> bool:
    if not isinstance(function := getattr(function, "__func__", function), FunctionType):
        return True
    for before, op in pairwise(dis.get_instructions(function)):
        source = op if op.opname == "RETURN_CONST" else before
        none = "CONST" in source.opname and source.argval is None
        if op.opname.startswith("RETURN") and (op.is_jump_target or not none):
            return True
    return False


def set_outright(function: FunctionType) -> Iterator[str]:
    """The attributes of its first argument that it sets in every call, before it reads them."""
    code, read, jumped_to = function.__code__, set[str](), 0
    for before, op in pairwise(dis.get_instructions(code)):
        owner = before.argrepr.rpartition(" ")[2]  # One operation may load two variables.
        if op.opname.startswith("RETURN"):
            return
        if op.opcode in dis.hasjrel:
            jumped_to = max(jumped_to, op.argval)
        elif op.opname in READING:
            read.add(op.argval)
        elif op.opname == "STORE_ATTR" and op.offset >= jumped_to and op.argval not in read:
            yield from [op.argval] * (owner == code.co_varnames[0])
