"""Changing a value. Every rule goes through here, which is how the playground can show it."""

from tuiplay.engine.agent import Agent
from tuiplay.engine.schedules import step_size
from tuiplay.engine.storage import Table


def update(agent: Agent, S: int, A: int, target: float) -> None:
    """Q(S, A) ← Q(S, A) + α [target − Q(S, A)]"""
    nudge(agent, agent.Q, S, A, target - agent.Q[S, A], 1.0)


def nudge(agent: Agent, table: Table[float], S: int, A: int, error: float, weight: float) -> None:
    """table(S, A) ← table(S, A) + α × weight × error"""
    before, size = table[S, A], step_size(agent, S, A) * weight
    table[S, A] = before + size * error
    journal = agent.journal
    if journal.open and journal.length < len(journal.S):
        k = journal.length
        journal.S[k], journal.A[k], journal.before[k] = S, A, before
        journal.error[k], journal.step_size[k], journal.after[k] = error, size, table[S, A]
        journal.length += 1
