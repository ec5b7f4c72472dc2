"""Moves a given policy's values toward whole returns, by α (Sutton and Barto, 5.1 and 9.3).

G = R₁ + γ R₂ + γ² R₃ + … to the end of the episode
V(S₀) ← V(S₀) + α ρ [G − V(S₀)], where ρ multiplies π / b over those actions
"""

from tuiplay.engine.toolkit import (
    OffPolicyAgent,
    Record,
    Vector,
    WaitingAgent,
    explain_weighted_return,
    per_state,
    remember_with_ratio,
    setting,
    sum_returns,
    update_v,
)

TITLE = "MC prediction"
NEEDS = ("endings",)
EVERY = 0


class MonteCarloAgent(WaitingAgent, OffPolicyAgent):
    visit: int = setting(
        "every",
        "visits",
        "Which of an episode's visits to a state count.",
        choices=("every", "first"),
    )
    updated_at: Vector[int] = per_state(0)
    """The step of each state's latest update."""


def learn(
    agent: MonteCarloAgent, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> None:
    remember_with_ratio(agent, S, A, R)
    if terminated or truncated:
        update_all(agent, 0.0 if terminated else agent.V[S2])


def update_all(agent: MonteCarloAgent, tail: float) -> None:
    window = agent.window
    sum_returns(agent, tail)
    for t in range(window.length):
        S = window.S[t]
        if agent.visit == EVERY or agent.updated_at[S] != agent.steps:
            update_v(agent, S, window.G[t], window.W[t])
            agent.updated_at[S] = agent.steps
    window.length = 0


def flush(agent: MonteCarloAgent, S: int, A: int) -> None:
    """The episode is cut short at S: V(S) stands in for the rest of the return."""
    update_all(agent, agent.V[S])


def explain(step: Record) -> list[str]:
    return explain_weighted_return(step, "for the end of the episode")
