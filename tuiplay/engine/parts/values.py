"""Changing a value. Every rule goes through here, which is how the playground can show it."""

import math
from typing import Any

from tuiplay.engine.core.agent import NO_ACTION, Core
from tuiplay.engine.core.declarations import LIKE_Q, per_state, setting
from tuiplay.engine.core.journal import Update, aside
from tuiplay.engine.core.settings import EVEN
from tuiplay.engine.storage import Table, Vector, stored_fields

SUBSCRIPTS = str.maketrans("12", "₁₂")


class Stepping(Core):
    """It moves its values by a step size α."""

    alpha: float = setting(
        0.5,
        "α step",
        "Step size.",
        high=1,
        above_low=True,
        stops=EVEN,
        sweep="0.1:1:0.1",
        stretch=2,
    )
    alpha_schedule: int = setting(
        "constant",
        "α schedule",
        "visits: α / N(S, A)^power, which meets Robbins-Monro.",
        choices=("constant", "visits"),
        everyday=False,
    )
    alpha_power: float = setting(
        0.7,
        "α power",
        "The power in the α schedule.",
        low=0.5,
        high=1,
        above_low=True,
        stops=EVEN[8:],
        needs=(("alpha_schedule", "visits"),),
        everyday=False,
    )

    def step_size(self, S: int, A: int) -> float:
        if self.plain or not self.alpha_schedule:
            return self.alpha
        return scheduled_alpha(self, self.visits[S, A])


class StateValues(Core):
    """Its estimates are `V`, which passes from one such rule to the next."""

    V: Vector[float] = per_state(LIKE_Q)

    def value(self, S: int) -> float:
        return self.V[S]

    def has_overflowed(self, S: int) -> bool:
        return not math.isfinite(self.V[S])


def scheduled_alpha(agent: Stepping, visits: int) -> float:
    return float(agent.alpha / float(max(1, visits)) ** agent.alpha_power)


def step_size(agent: Core, S: int, A: int) -> float:
    return agent.step_size(S, A)


def update(agent: Core, S: int, A: int, target: float) -> None:
    """Q(S, A) ← Q(S, A) + α [target − Q(S, A)]"""
    nudge(agent, agent.Q, S, A, target - agent.Q[S, A], 1.0)


def nudge(agent: Core, table: Table[float], S: int, A: int, error: float, weight: float) -> None:
    """table(S, A) ← table(S, A) + α × weight × error"""
    before, size = table[S, A], agent.step_size(S, A) * weight
    table[S, A] = before + size * error
    if agent.recording:
        _record(agent, table, S, A, before, error, size, weight)


def update_v(agent: StateValues, S: int, target: float, rho: float = 1.0) -> None:
    """V(S) ← V(S) + α ρ [target − V(S)]"""
    nudge_v(agent, S, target - agent.V[S], rho)


def nudge_v(agent: StateValues, S: int, error: float, weight: float) -> None:
    """V(S) ← V(S) + α × weight × error"""
    before, size = agent.V[S], agent.step_size(S, 0) * weight
    agent.V[S] = before + size * error
    if agent.recording:
        _record(agent, agent.V, S, None, before, error, size, weight)


def set_v(agent: StateValues, S: int, value: float) -> None:
    """V(S) ← value"""
    before, agent.V[S] = agent.V[S], value
    if agent.recording:
        _record(agent, agent.V, S, None, before, value - before, 1.0, 1.0)


def gain_of(values: object, S: int) -> float:
    """How far a value moves in a step of 1: with features, x · x."""
    return float(values.gain(S)) if hasattr(values, "gain") else 1.0


@aside
def _record(agent: Core, values: Any, S: int, A: int | None, *numbers: float) -> None:
    """With no action, the values are V."""
    if journal := agent.journal:
        before, error, size, weight = map(float, numbers)
        gain, after = gain_of(values, S), float(values[S] if A is None else values[S, A])
        A, name = (NO_ACTION, "V") if A is None else (int(A), _name_of(agent, values))
        figures = before, error, size * gain, after, weight * gain
        S = values.row(S) if hasattr(values, "row") else S
        journal.updates.append(Update(int(S), A, *figures, name, journal.notes, gain))


def _name_of(agent: Core, table: Table[float]) -> str:
    if table is agent.Q:
        return "Q"
    names = (each.name for each in stored_fields(agent) if getattr(agent, each.name) is table)
    return next(names, "value").translate(SUBSCRIPTS)
