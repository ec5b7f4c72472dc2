"""Changing a value. Every rule goes through here, which is how the playground can show it."""

from tuiplay.engine.agent import Agent
from tuiplay.engine.journal import Update, aside
from tuiplay.engine.schedules import step_size
from tuiplay.engine.storage import Table


def update(agent: Agent, S: int, A: int, target: float) -> None:
    """Q(S, A) ← Q(S, A) + α [target − Q(S, A)]"""
    nudge(agent, agent.Q, S, A, target - agent.Q[S, A], 1.0)


def nudge(agent: Agent, table: Table[float], S: int, A: int, error: float, weight: float) -> None:
    """table(S, A) ← table(S, A) + α × weight × error"""
    before, size = table[S, A], step_size(agent, S, A) * weight
    table[S, A] = before + size * error
    if agent.recording:
        _record(agent, table, S, A, before, error, size, weight)


@aside
def _record(agent: Agent, table: Table[float], S: int, A: int, *numbers: float) -> None:
    before, error, size, weight = map(float, numbers)
    name = "Q₁" if table is agent.Q1 else "Q₂" if table is agent.Q2 else "Q"
    if journal := agent.journal:
        after = float(table[S, A])
        journal.updates.append(
            Update(int(S), int(A), before, error, size, after, weight, name, journal.notes)
        )
