"""Eligibility traces. Only live ones are kept, so a step costs the same in a world of any size."""

from tuiplay.engine.agent import Agent
from tuiplay.engine.updates import nudge

FADED = 1e-9


def mark(agent: Agent, S: int, A: int) -> None:
    """z(S, A) ← 1, or z(S, A) + 1 if traces accumulate."""
    traces = agent.traces
    for k in range(traces.length):
        if traces.S[k] == S and traces.A[k] == A:
            traces.z[k] = traces.z[k] + 1.0 if agent.trace else 1.0
            return
    k = traces.length
    traces.S[k], traces.A[k], traces.z[k] = S, A, 1.0
    traces.length += 1


def spread(agent: Agent, delta: float) -> None:
    """For every pair: Q ← Q + α δ z, and then z ← γ λ z."""
    traces, decay, kept = agent.traces, agent.gamma * agent.lam, 0
    for k in range(traces.length):
        S, A, z = traces.S[k], traces.A[k], traces.z[k]
        nudge(agent, agent.Q, S, A, delta, z)
        if z * decay >= FADED:
            traces.S[kept], traces.A[kept], traces.z[kept] = S, A, z * decay
            kept += 1
    traces.length = kept


def cut(agent: Agent) -> None:
    """z ← 0 for every pair."""
    agent.traces.length = 0
