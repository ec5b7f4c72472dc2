"""Gives the online λ-return's values exactly, by dutch traces (Sutton and Barto, 12.5).

δ = R + γ V(S′) − V(S), and Δ = V(S) − V old, which the last step added to V(S)
z(S) ← z(S) + 1 − α z(S). For every state: V ← V + α (δ + Δ) z, and then z ← γ λ z
V(S) ← V(S) − α Δ
"""

from tuiplay.engine.toolkit import (
    Record,
    StateTraceAgent,
    explain_dutch,
    mark_dutch,
    nudge_v,
    per_episode,
    spread_v,
)

TITLE = "True online TD(λ)"


class TrueOnlineAgent(StateTraceAgent):
    V_old: float = per_episode(0.0)


def learn(
    agent: TrueOnlineAgent, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> None:
    V, V2 = agent.V[S], 0.0 if terminated else agent.V[S2]
    delta = R + agent.gamma * V2 - V
    # A first step has no last one. The book's V old = 0 comes to the same, by cancelling.
    gained = V - agent.V_old if agent.traces.length else 0.0
    mark_dutch(agent, S, 0)
    spread_v(agent, delta + gained)
    nudge_v(agent, S, -gained, 1.0)
    agent.V_old = V2


def explain(step: Record) -> list[str]:
    return explain_dutch(step, step.next_v)
