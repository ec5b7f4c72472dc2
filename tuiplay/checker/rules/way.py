"""A way of learning: a built-in, one of its sound variations, or either with a mistake in it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from tuiplay.checker.rules.trials import Rows, Step, Trial
from tuiplay.engine.core.agent import NO_ACTION
from tuiplay.engine.core.algorithm import Algorithm
from tuiplay.engine.core.loop import Transition
from tuiplay.records import readonly

Pair = tuple[int, int]
Outcomes = Iterator[tuple[list[Rows], Any]]
"""Each thing that a step may do: the tables after it, and what is remembered for the next."""
Onward = Callable[["Moment", list[float]], list[float]]
"""From Q(S′, ·) to the values that S′ may be given."""


@readonly
class Way:
    rule: Algorithm
    follow: Callable[["Moment", Any], Outcomes]
    """Given what it remembers, which is None at first. It changes neither argument."""
    onward: Onward = lambda _, row: [max(row)]
    tables: tuple[str, ...] = ("Q",)
    """What the user calls those that it learns."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """In place of those given."""
    size: str = "set"
    """Or 1/N by "updates" or by "visits", or "falling" by any formula."""
    form: Callable[[float, float, float, float, float], float] = (
        lambda old, alpha, R, gamma, value: old + alpha * (R + gamma * value - old)
    )
    ends: Callable[[Transition], Transition] = lambda t: t
    rewards: Callable[[list[float], int, float], float] = lambda Rs, k, gamma: sum(
        gamma**i * R for i, R in enumerate(Rs[k:])
    )
    """The part of step k's return that is made of the rewards that wait."""
    quirks: frozenset[str] = frozenset()
    """What else it does differently, in words that its `follow` knows."""
    branch: "tuple[bool, Way] | None" = None
    """Whether steps terminate, and the way that those steps follow in place of this one."""
    notes: tuple[str, ...] = ()
    causes: tuple[str, ...] = ()


@dataclass(slots=True)
class Moment:
    """One step, as a way sees it."""

    way: Way
    trial: Trial
    step: Step
    t: Transition
    settings: Mapping[str, Any]
    size: float | Rows

    def does(self, quirk: str) -> bool:
        return quirk in self.way.quirks

    @property
    def before(self) -> Rows:
        """Its first table, which is not to be changed."""
        return self.step.before[self.way.tables[0]]

    def tables(self) -> list[Rows]:
        """Copies, as they were before the step."""
        return [[*map(list.copy, self.step.before[name])] for name in self.way.tables]

    def alpha(self, S: int, A: int) -> float:
        return self.size[S][A] if isinstance(self.size, list) else self.size

    def onwards(self, Q: Rows) -> list[float]:
        return [0.0] if self.t.terminated else self.way.onward(self, Q[self.t.S2])

    def next_actions(self) -> list[int]:
        """An A′ that is never taken could have been any."""
        known = self.step.next_action != NO_ACTION
        return [self.step.next_action] if known else list(range(len(self.step.chances)))

    def epsilons(self) -> list[float]:
        """Those that an expectation may be taken with."""
        if "epsilon" in self.way.settings:
            return [self.way.settings["epsilon"]]
        target = self.settings.get("target_epsilon")
        return self.step.epsilons + ([] if target is None else [target])
