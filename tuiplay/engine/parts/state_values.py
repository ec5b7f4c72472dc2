"""A value for each state. Every change goes through here, which is how the screen can show it."""

import math

from tuiplay.engine.core.agent import NO_ACTION, Core
from tuiplay.engine.core.declarations import LIKE_Q, per_state
from tuiplay.engine.core.journal import Update, aside
from tuiplay.engine.parts.values import gain_of
from tuiplay.engine.storage import Vector


class StateValues(Core):
    """Its estimates are `V`, which passes from one such rule to the next."""

    V: Vector[float] = per_state(LIKE_Q)

    def value(self, S: int) -> float:
        return self.V[S]

    def has_overflowed(self, S: int) -> bool:
        return not math.isfinite(self.V[S])


def update_v(agent: StateValues, S: int, target: float, rho: float = 1.0) -> None:
    """V(S) ← V(S) + α ρ [target − V(S)]"""
    nudge_v(agent, S, target - agent.V[S], rho)


def nudge_v(agent: StateValues, S: int, error: float, weight: float) -> None:
    """V(S) ← V(S) + α × weight × error"""
    before, size = agent.V[S], agent.step_size(S, 0) * weight
    agent.V[S] = before + size * error
    if agent.recording:
        _record(agent, S, before, error, size, weight)


def set_v(agent: StateValues, S: int, value: float) -> None:
    """V(S) ← value"""
    before, agent.V[S] = agent.V[S], value
    if agent.recording:
        _record(agent, S, before, value - before, 1.0, 1.0)


@aside
def _record(agent: StateValues, S: int, *numbers: float) -> None:
    before, error, size, weight = map(float, numbers)
    gain = gain_of(agent.V, S)
    size, weight = size * gain, weight * gain
    if journal := agent.journal:
        after = float(agent.V[S])
        journal.updates.append(
            Update(int(S), NO_ACTION, before, error, size, after, weight, "V", journal.notes, gain)
        )
