"""A user's program as an algorithm. A built-in needs none of this, so it is imported late."""

import pickle
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import Field
from typing import Any

from tuiplay.engine.core.agent import Core
from tuiplay.engine.core.algorithm import Algorithm
from tuiplay.engine.core.assembly import declarations
from tuiplay.engine.core.declarations import Context
from tuiplay.engine.core.record import Record
from tuiplay.engine.core.settings import Settings
from tuiplay.engine.parts.everything import Agent
from tuiplay.engine.storage import stored_fields
from tuiplay.rules import examining, heeding
from tuiplay.rules.program import Program
from tuiplay.rules.sources import HOME
from tuiplay.rules.target import learns_greedy_values


class OwnAlgorithm(Algorithm):
    _found_greedy: bool | None = None

    def __init__(self, program: Program, original: Algorithm | None = None) -> None:
        self.program, self._idle = program, list[Algorithm]()
        for name, fault in examining.faults_of_class(program.agent):
            raise program.error_at(name, fault)
        for name, fault in examining.faults_of_module(vars(program.module), program.agent):
            raise program.error_at(name, fault)
        super().__init__(program.name, program.module, program.agent, program.source)
        self.imports, self.original = program.imports, original or self
        self.draws_at_random = program.draws_at_random
        self.declares_nothing = self.agent is Agent
        own = (vars(each) for each in self.agent.__mro__ if each.__module__ == HOME)
        fields = (
            f for scope in own for name, f in declarations(self.agent).items() if name in scope
        )
        self.may_keep_states = program.has_data or any(map(_could_hold_a_state, fields))

    def objection_to(self, name: str, choice: Any) -> str | None:
        return heeding.objection(self.original, name, choice)

    def explain(self, record: Record) -> list[str]:
        # An edited copy may no longer make the updates and notes that its `explain` expects.
        with suppress(Exception):
            return super().explain(record)
        return record.plainly()

    def hides_greedy_target(self, settings: Settings, trying: bool = True) -> bool:
        if self.original is not self:
            return self.original.hides_greedy_target(settings, trying)
        if trying and self._found_greedy is None:
            self._found_greedy = learns_greedy_values(self)
        return bool(self._found_greedy) and self.target_epsilon(settings) is None

    def has_unknown_target(self, settings: Settings) -> bool:
        def is_own(*hooks: str) -> bool:
            found = (getattr(self.agent, each, None) for each in hooks)
            return any(getattr(each, "__module__", "") == HOME for each in found)

        if is_own("target"):
            return not self.improves
        told = self.target_epsilon(settings) is not None or self.hides_greedy_target(settings)
        if told or self.only_v or self.table != "Q" or self.has("policy_alpha"):
            return False
        return is_own("act", "behaviour", "score") or self.explores_by_itself

    @property
    def explores_by_itself(self) -> bool:
        return heeding.explores_at_no_epsilon(self.original)

    def try_hooks(self, context: Context) -> None:
        examining.try_hooks(context)

    def cause_of_overflow(self, context: Context) -> str | None:
        return examining.cause_of_overflow(context)

    def private(self) -> Algorithm:
        return OwnAlgorithm(self.program.copy(), self.original)

    @contextmanager
    def borrowed(self) -> Iterator[Algorithm]:
        try:
            copy = self._idle.pop()
        except IndexError:
            copy = self.private()
        yield copy
        self._idle.append(copy)

    def blaming(self) -> AbstractContextManager[None]:
        return self.program.blaming()

    def remember(self, agent: Core | None) -> Any:
        return self.program.remember(*_parts(agent))

    def recall(
        self, variables: Any, seed: int = 0, run: int = 0, agent: Core | None = None
    ) -> None:
        if self.draws_at_random and not variables:
            self.program.libraries.seed(seed, run)
        self.program.recall(variables, *_parts(agent))

    def footprint(self, agent: Core) -> tuple[bytes, bytes]:
        """Changes whenever it draws or changes a variable, but not when it fills a cache."""
        memory = self.program.memory(_parts(agent), caches=False)
        return memory.data, pickle.dumps(self.program.chance)


def _could_hold_a_state(field: Field[Any]) -> bool:
    about = field.metadata
    vector = "start" in about and not about.get("by_state")
    return vector or (type(field.default) is int and "setting" not in about)


def _parts(agent: Core | None) -> list[object]:
    """What a rule's variables may refer to, though it is the engine that rewinds it."""
    held = [getattr(agent, each.name) for each in stored_fields(agent)] if agent else []
    return [agent, *(each for each in held if not isinstance(each, int | float))]
