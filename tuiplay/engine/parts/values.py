"""Changing a value. Every rule goes through here, which is how the playground can show it."""

from tuiplay.engine.core.agent import Core
from tuiplay.engine.core.declarations import setting
from tuiplay.engine.core.journal import Update, aside
from tuiplay.engine.core.settings import EVEN
from tuiplay.engine.storage import Table, stored_fields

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


def gain_of(values: object, S: int) -> float:
    """How far a value moves in a step of 1: with features, x · x."""
    return float(values.gain(S)) if hasattr(values, "gain") else 1.0


@aside
def _record(agent: Core, table: Table[float], S: int, A: int, *numbers: float) -> None:
    before, error, size, weight = map(float, numbers)
    name, gain = "Q", gain_of(table, S)
    if table is not agent.Q:
        names = (f.name for f in stored_fields(agent) if getattr(agent, f.name) is table)
        name = next(names, "value").translate(SUBSCRIPTS)
    if journal := agent.journal:
        after = float(table[S, A])
        journal.updates.append(
            Update(
                int(S),
                int(A),
                before,
                error,
                size * gain,
                after,
                weight * gain,
                name,
                journal.notes,
                gain,
            )
        )
