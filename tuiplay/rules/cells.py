"""A rule that was defined in a notebook or at a prompt, written out as the file that it could be.

The file holds all that the rule reaches, as it is now. From there on it is like any other.
"""

import ast
import builtins
import inspect
import linecache
import random
import re
import sys
import textwrap
from enum import EnumType
from types import FunctionType, MemberDescriptorType, ModuleType
from typing import Any, Generic, NamedTuple

import numpy as np

from tuiplay.engine.algorithms import NAMES
from tuiplay.engine.core.algorithm import EXTRAS, AlgorithmError
from tuiplay.engine.core.settings import canonical
from tuiplay.hints import hints_of
from tuiplay.rules.definitions import codes, definition, dotted_names, globals_used, innermost
from tuiplay.rules.frozen import Freezer
from tuiplay.rules.program import SIGNATURE

UNCOPIED = (
    *("__module__", "__qualname__", "__dict__", "__weakref__", "__doc__", "__slots__"),
    *("__firstlineno__", "__static_attributes__", "__abstractmethods__", "_abc_impl"),
    *("__slotnames__", "__orig_bases__", "__annotate_func__", "__annotations_cache__"),
)
HEAP_TYPE = 1 << 9
GENERATORS = {
    random.Random: "__import__('random').Random()",
    np.random.RandomState: "__import__('numpy').random.RandomState()",
    np.random.Generator: "__import__('numpy').random.default_rng()",
}


class Written(NamedTuple):
    name: str
    source: str
    imports: dict[str, str]
    copied: list[str]
    """The notebook's variables that the rule seems to fill in, though it has only copies."""


def write_out(rule: Any) -> Written:
    """`rule` is a function, or a class or an object with the method `learn`."""
    learn = rule if isinstance(rule, type) else getattr(rule, "learn", rule)
    function = innermost(getattr(rule, "learn", rule))
    if not isinstance(function, FunctionType):
        raise AlgorithmError(f"{rule!r} must be a function {SIGNATURE}, or have that method")
    named = function if not hasattr(rule, "learn") else rule
    name = getattr(named, "__name__", type(named).__name__).strip("<>")
    name = f"my_{name}" if canonical(name) in NAMES else name
    file = _File(function.__globals__, name)
    root = file.expression(learn, name)
    extras = [each for each in EXTRAS if _beside(function, each)]
    text = file.finished(extras)
    about = inspect.getdoc(function) or (named.__doc__ if isinstance(named, type) else "")
    head = f"{about!r}\n\n" * bool(about)
    if isinstance(rule, type) or root == "learn":
        return Written(name, head + text, {}, file.copied)
    if "learn" not in file.defined:
        return Written(name, f"{head}{text}\nlearn = {root}\n", {}, file.copied)
    # It calls another function of that name, which must keep it.
    wanted = ", ".join(["the_rule as learn", *extras])
    beside = {f"{name}_cells.py": f"{text}\nthe_rule = {root}\n"}
    return Written(name, f"{head}from {name}_cells import {wanted}\n", beside, file.copied)


def _beside(function: FunctionType, name: str) -> bool:
    """A notebook may hold several rules, so each has only the extras of its own cell."""
    file = function.__code__.co_filename
    cell = "" if re.match("<(stdin|python-input)", file) else "".join(linecache.getlines(file))
    there = not cell or re.search(rf"^({name}\s*[=:]|def {name}\b)", cell, re.MULTILINE)
    return bool(there) and name in function.__globals__


class _File:
    def __init__(self, scope: dict[str, Any], name: str) -> None:
        self.scope, self.name = scope, name
        self.defined: set[str] = set()
        self.copied: list[str] = []
        self._parts = [""]
        self._names: dict[int, tuple[str, object]] = {}
        self._due: list[str] = []
        """Globals that functions will use, which may be defined after them."""

    def finished(self, extras: list[str]) -> str:
        self._due += extras
        for name in self._due:  # It grows meanwhile.
            self.define(name)
        return "\n\n".join(filter(None, self._parts)) + "\n"

    def define(self, name: str) -> None:
        if name in self.defined or name not in self.scope or name.startswith("__"):
            return
        value = self.scope[name]
        if isinstance(value, ModuleType):
            self._parts.append(_as(f"import {value.__name__}", name))
        elif home := self._library(value):
            self._parts.append(_as(f"from {home} import {value.__name__}", name))
        elif (expression := self.expression(value, name)) != name:
            self._parts.append(f"{name} = {expression}")
            self._names.setdefault(id(value), (name, value))
            self.copied += [name] * (isinstance(value, list | dict | set) and not value)
        self.defined.add(name)

    def expression(self, value: Any, what: str) -> str:
        """Python that gives a copy of it, after whatever statements that needs."""
        if _is_literal(value):
            return repr(value)
        if id(value) in self._names:
            return self._names[id(value)][0]
        if name := self._class_name(value):
            return name
        if home := self._library(value):
            return f"__import__({home!r}, fromlist=['_']).{value.__name__}"
        if type(value) in GENERATORS:  # Unseeded, so that each run has numbers of its own.
            return GENERATORS[type(value)]
        if self._is_own(value) and (node := definition(value)):
            node.name = self._claim(value, node.name)
            self._parts.append(self._text(node))
            return node.name
        try:
            frozen = Freezer(self.scope, self._class_name, self._meet).text(value)
        except AlgorithmError:
            raise
        except Exception as error:  # Pickling can fail in any way.
            why = " ".join(str(error).split())
            raise AlgorithmError(
                f"{self.name} uses {what}, which cannot be copied: {why}"
            ) from None
        self._parts[0] = "from tuiplay.rules.frozen import thaw as _thaw"
        return f"_thaw({frozen!r}, globals())"

    def _is_own(self, value: Any) -> bool:
        if not isinstance(value, type):
            return getattr(innermost(value), "__globals__", None) is self.scope
        homes = self.scope.get("__name__", "builtins"), "__main__"
        in_python = bool(value.__flags__ & HEAP_TYPE)
        return in_python and (value.__module__ in homes or "<" in value.__qualname__)

    def _library(self, value: Any) -> str | None:
        """The module that it can be imported from under its own name."""
        if callable(value) and not self._is_own(value):
            for home in ("numpy", "numpy.random", "random", getattr(value, "__module__", "")):
                found = vars(sys.modules.get(home, builtins)).get(getattr(value, "__name__", ""))
                if found is value and home in sys.modules:
                    return home
        return None

    def _claim(self, value: object, name: str) -> str:
        """Its own name, unless that means something else by now."""
        while name in self.defined or self.scope.get(name, value) is not value:
            name += "_"
        self.defined.add(name)
        self._names[id(value)] = name, value
        return name

    def _text(self, node: ast.FunctionDef) -> str:
        statement, *inner = codes(compile(text := ast.unparse(node), "", "exec"))
        for name in globals_used(statement):
            self.define(name)
        self._due += (name for code in inner for name in globals_used(code))
        self._due += re.findall(r"^def \w+\(\w+: '(\w+)'", text)
        self.copied += (name for code in inner for name in globals_used(code, ("STORE_GLOBAL",)))
        return text

    def _meet(self, function: FunctionType) -> None:
        """For a function with no text: what it uses, spelled out for those that read the file."""
        cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        seen, used = self.scope | {name: cell.cell_contents for name, cell in cells}, []
        self._due += (each for each in hints_of(function).values() if isinstance(each, str))
        for code in codes(function.__code__):
            self._due += globals_used(code)
            self.copied += globals_used(code, ("STORE_GLOBAL",))
            for first, *rest in dotted_names(code):
                if isinstance(module := seen.get(first), ModuleType):
                    first = f"__import__({module.__name__!r})"
                used.append(".".join([first, *rest]))
        self._parts.append(f"lambda: [{', '.join(dict.fromkeys(used))}]")

    def _class_name(self, kind: Any) -> str | None:
        """Of one of the notebook's own classes, which is written out when it is first met."""
        if not (isinstance(kind, type) and self._is_own(kind)):
            return None
        if id(kind) not in self._names:
            self._write_class(kind)
        return self._names[id(kind)][0]

    def _write_class(self, kind: Any) -> None:
        members = {
            name: value
            for name, value in vars(kind).items()
            if name not in UNCOPIED and not isinstance(value, MemberDescriptorType)
        }
        if notes := hints_of(kind):  # From Python 3.14 they are not among those.
            members["__annotations__"] = notes
        given = kind.__orig_bases__ if Generic in kind.__bases__ else kind.__bases__
        bases = [self.expression(base, base.__name__) for base in given]
        body, later = ["pass"], []
        if isinstance(kind, EnumType):
            body += [f"{k} = {self.expression(v.value, k)}" for k, v in kind.__members__.items()]  # type: ignore[var-annotated]
        elif "_fields" in members:
            defaults = self.expression(tuple(kind._field_defaults.values()), kind.__name__)
            shape = f"'Row', {kind._fields}, defaults={defaults}"
            bases = [f"__import__('collections').namedtuple({shape})"]
        if isinstance(kind, EnumType) or "_fields" in members:
            members = {
                name: value
                for name, value in members.items()
                if self._is_own(value) and not isinstance(value, type)
            }
        name = self._claim(kind, kind.__name__)
        for member, value in members.items():
            node = definition(value) if self._is_own(value) else None
            if node and node.name == member:
                body.append(self._text(node))
            else:
                later.append(member)
        statements = textwrap.indent("\n\n".join(body[len(body) > 1 :]), "    ")
        self._parts.append(f"class {name}({', '.join(bases)}):\n{statements}")
        for member in later:
            expression = self.expression(members[member], f"{kind.__name__}.{member}")
            self._parts.append(f"{name}.{member} = {expression}")


def _as(statement: str, name: str) -> str:
    return statement if statement.endswith(f" {name}") else f"{statement} as {name}"


def _is_literal(value: Any) -> bool:
    if type(value) is tuple:
        return all(map(_is_literal, value))
    return type(value) in (bool, int, str, type(None)) or (
        type(value) is float and value - value == 0
    )
