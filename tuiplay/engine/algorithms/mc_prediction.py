"""Moves a given policy's values toward whole returns, by α (Sutton and Barto, 5.1 and 9.3).

G = R₁ + γ R₂ + γ² R₃ + … to the end of the episode
V(S₀) ← V(S₀) + α ρ [G − V(S₀)], where ρ multiplies π / b over those actions
"""

from tuiplay.engine.toolkit import (
    ByVisits,
    OffPolicyAgent,
    Record,
    Vector,
    WaitingAgent,
    explain_weighted_return,
    per_state,
    remember_with_ratio,
    scheduled_alpha,
    sum_returns,
    update_v,
)

TITLE = "MC prediction"
EVERY = 0


class MonteCarloAgent(WaitingAgent, OffPolicyAgent, ByVisits):
    N: Vector[int] = per_state(0)
    """How many returns each state has had."""

    def step_size(self, S: int, A: int) -> float:
        """With α = 1, the schedule by visits and a power of 1, V is the mean of the returns."""
        constant = self.plain or not self.alpha_schedule
        return self.alpha if constant else scheduled_alpha(self, self.N[S])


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
            agent.N[S] += 1
            update_v(agent, S, window.G[t], window.W[t])
            agent.updated_at[S] = agent.steps
    window.length = 0


def flush(agent: MonteCarloAgent, S: int, A: int) -> None:
    """The episode is cut short at S: V(S) stands in for the rest of the return."""
    update_all(agent, agent.V[S])


def explain(step: Record) -> list[str]:
    return explain_weighted_return(step, "for the end of the episode")
