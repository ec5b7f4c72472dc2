"""An algorithm: a module with a `learn` function, and what can be told from its code."""

import importlib
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from types import CodeType, FunctionType, ModuleType

from tuiplay.engine.agent import Agent
from tuiplay.engine.algorithms import NAMES
from tuiplay.engine.journal import is_aside
from tuiplay.engine.record import Record
from tuiplay.engine.settings import Settings, canonical, unknown

Learn = Callable[[Agent, int, int, float, int, bool, bool], int | None]


@dataclass(frozen=True, eq=False)
class Algorithm:
    name: str
    module: ModuleType
    source: str | None = None
    """The text of a user's file; None for a built-in."""

    @property
    def learn(self) -> Learn:
        learn: Learn = self.module.learn
        return learn

    @property
    def absent(self) -> bool:
        """Whether it is known only from a saved file, and so cannot run."""
        return not hasattr(self.module, "learn")

    @property
    def title(self) -> str:
        return str(getattr(self.module, "TITLE", self.name))

    @property
    def summary(self) -> str:
        return (self.module.__doc__ or "").strip().partition("\n")[0]

    @property
    def greedy_target(self) -> bool:
        return getattr(self.module, "TARGET_POLICY", None) == "greedy"

    @cached_property
    def reads(self) -> frozenset[str]:
        """Every name that `learn`, or a function that it calls, mentions.

        This tells which settings the rule uses and which memory it needs, with nothing to declare.
        """
        if self.absent:
            return frozenset(re.findall(r"\w+", self.source or ""))
        names: set[str] = set()
        functions = [self.module.learn]
        for function in functions:
            mentioned = set(_names(function.__code__))
            names |= mentioned | {function.__name__}
            scopes = [function.__globals__]
            scopes += [vars(m) for n in mentioned if isinstance(m := scopes[0].get(n), ModuleType)]
            called = {
                value
                for scope in scopes
                for name in mentioned
                if isinstance(value := scope.get(name), FunctionType)
                and not _in_library(value)
                and not is_aside(value)
            }
            functions += called.difference(functions)
        return frozenset(names)

    @property
    def looks_ahead(self) -> bool:
        """Whether its update needs the next action."""
        return "choose" in self.reads

    @property
    def whole_returns(self) -> bool:
        return "window" in self.reads and "n" not in self.reads

    def explain(self, record: Record) -> list[str]:
        if explain := getattr(self.module, "explain", None):
            # An edited copy may no longer make the updates and notes that its `explain` expects.
            with suppress(*[Exception] * (self.source is not None)):
                return [str(line) for line in explain(record)]
        return record.plainly()

    def target_epsilon(self, settings: Settings) -> float | None:
        """ε of the policy whose values it learns, or None if that is the behaviour policy."""
        if self.greedy_target:
            return 0.0
        return settings.target_epsilon if "target_epsilon" in self.reads else None


def _in_library(function: FunctionType) -> bool:
    package = str(function.__module__).partition(".")[0]
    return package in sys.stdlib_module_names or package in ("numpy", "scipy")


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def built_in(name: str) -> Algorithm:
    if not isinstance(name, str) or canonical(name) not in NAMES:
        raise unknown("algorithm", name, NAMES)
    return _load(canonical(name))


@cache
def _load(name: str) -> Algorithm:
    module = importlib.import_module(f"tuiplay.engine.algorithms.{name.replace('-', '_')}")
    return Algorithm(name, module)
