"""What a rule did with one transition, and the phrases that its `explain` is made of.

An explanation is lines of text, the most telling first. It reads only the record, so nothing that
happens later can change it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from tuiplay.engine.core.agent import NO_ACTION
from tuiplay.engine.core.journal import Update
from tuiplay.engine.core.loop import Transition
from tuiplay.engine.core.settings import Settings
from tuiplay.engine.core.sums import Term, given, number, total

ENDED = "The episode has ended, so nothing follows: the target is the reward alone."
MOST_TERMS = 4


class Names(Protocol):
    def state_name(self, state: int) -> str: ...
    def action_name(self, state: int, action: int) -> str: ...


@dataclass(frozen=True, slots=True)
class Record:
    transition: Transition
    next_action: int | None
    next_values: tuple[float, ...]
    """Q(S′, ·) before the update."""
    next_chances: tuple[float, ...]
    """π(· | S′) of the target policy, before the update."""
    targets: Mapping[str, float]
    """The target that each one-step rule would have used."""
    updates: tuple[Update, ...]
    notes: Mapping[str, Any]
    settings: Settings
    world: Names = field(compare=False, repr=False)
    next_v: float = 0.0
    """V(S′) before the update, in a rule that has `StateValues`."""

    @property
    def R(self) -> Term:
        return given(self.transition.R)

    @property
    def gamma(self) -> Term:
        return given(self.settings.gamma)

    @property
    def sampled(self) -> float:
        """Q(S′, A′)"""
        return self.next_values[self.next_action or 0]

    @property
    def expectation(self) -> Term:
        """Σₐ π(a | S′) Q(S′, a), with equally likely actions taken together."""
        groups: dict[float, list[Term]] = {}
        for chance, value in zip(self.next_chances, self.next_values, strict=True):
            groups.setdefault(chance, []).append(number(value))
        return total(given(p) * _brief(groups[p]) for p in sorted(groups, reverse=True) if p)

    def target(self, onward: float) -> Term:
        """R + γ × onward, or R alone at the end."""
        return self.R if self.transition.terminated else self.R + self.gamma * number(onward)

    def pair(self, update: Update) -> str:
        world = self.world
        if update.action == NO_ACTION:
            name = world.state_name(update.state)
            return name if name.startswith("(") else f"({name})"
        return f"{world.state_name(update.state)} {world.action_name(update.state, update.action)}"

    def moved(
        self, update: Update, target: Term | None = None, name: str = "", size: Term | None = None
    ) -> str:
        """Q ← old + α × [ target − old ] = new"""
        old = number(update.before)
        if update.action == NO_ACTION and update.weight != 1 and "alpha" in vars(self.settings):
            size = size or given(self.settings.alpha) * given(update.weight)
        size = (size or given(update.step_size)).giving(update.step_size)
        target = (target or number(update.target)).giving(update.target)
        if not name:
            own = update.state == self.transition.S
            own &= update.action in (self.transition.A, NO_ACTION)
            name = update.table + (
                "" if own else " " * (update.action != NO_ACTION) + self.pair(update)
            )
        return f"{name} ← {old} + {size} × [ {target - old} ] = {number(update.after)}"

    def one_step(self, onward: float, *more: str) -> list[str]:
        """For a target of R + γ × onward."""
        rest = [ENDED] if self.transition.terminated else more
        return [self.moved(self.updates[0], self.target(onward)), *rest]

    def plainly(self) -> list[str]:
        """For a rule that does not say what its target is made of."""
        if not self.updates:
            return ["No value changed."]
        first, more = self.updates[0], len(self.updates) - 1
        if first.notes.get("written"):
            before, after = number(first.before), number(first.after)
            return [f"The rule set {first.table} from {before} to {after}."]
        return [self.moved(first), *[f"It made {counted(more, 'more update')}."] * bool(more)]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _brief(terms: list[Term]) -> Term:
    return total(terms) if len(terms) < MOST_TERMS else number(total(terms).value)
