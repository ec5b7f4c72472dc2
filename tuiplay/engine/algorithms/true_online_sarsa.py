"""SARSA(λ) with dutch traces, which follows the online λ-return exactly (Sutton and Barto, 12.7).

δ = R + γ Q(S′, A′) − Q(S, A), and Δ = Q(S, A) − Q old, which the last step added to it
z ← z + (1 − α z · x) x. For every pair: Q ← Q + α (δ + Δ) z, and then z ← γ λ z
Q(S, A) ← Q(S, A) − α Δ
"""

from tuiplay.engine.toolkit import (
    FadingAgent,
    Record,
    choose,
    explain_dutch,
    mark_dutch,
    nudge,
    per_episode,
    spread,
)

TITLE = "True online SARSA(λ)"
TARGET_POLICY = "behaviour"


class TrueOnlineAgent(FadingAgent):
    Q_old: float = per_episode(0.0)


def learn(
    agent: TrueOnlineAgent, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> int | None:
    if terminated:
        update_all(agent, S, A, R, 0.0)
        return None
    A2 = choose(agent, S2)
    update_all(agent, S, A, R, agent.Q[S2, A2])
    return A2


def update_all(agent: TrueOnlineAgent, S: int, A: int, R: float, Q2: float) -> None:
    Q = agent.Q[S, A]
    delta = R + agent.gamma * Q2 - Q
    # A first step has no last one. The book's Q old = 0 comes to the same, by cancelling.
    gained = Q - agent.Q_old if agent.traces.length else 0.0
    mark_dutch(agent, S, A)
    spread(agent, delta + gained)
    nudge(agent, agent.Q, S, A, -gained, 1.0)
    agent.Q_old = Q2


def explain(step: Record) -> list[str]:
    return explain_dutch(step, step.sampled)
