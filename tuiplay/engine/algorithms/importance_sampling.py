"""Averages returns, each weighted by how likely π was to act so (Sutton and Barto, 5.5).

Weighted: V(S) = Σ ρ G / Σ ρ. Ordinary: V(S) = Σ ρ G / N, over the N returns from S
G = R₁ + γ R₂ + … to the end of the episode, and ρ multiplies π / b over those actions

On-policy every ρ is 1, and both are the plain mean of Monte Carlo prediction.
"""

from collections.abc import Collection

from tuiplay.engine.toolkit import (
    ByVisits,
    Record,
    Vector,
    WeighingAgent,
    explain_later,
    explain_wait,
    explain_weight,
    given,
    note,
    number,
    per_state,
    remember_with_ratio,
    return_as_sum,
    set_v,
    setting,
    sum_returns,
)

TITLE = "Importance sampling"
NEEDS = ("endings",)
EVERY = 0


class SamplingAgent(WeighingAgent, ByVisits):
    weighted: bool = setting(True, "weighted", "Whether to divide by the sum of ρ, or else by N.")
    total: Vector[float] = per_state(0.0)
    """Σ ρ G"""
    weight: Vector[float] = per_state(0.0)
    """Σ ρ"""
    N: Vector[float] = per_state(0.0)

    def configured(self, finished: int, changed: Collection[str]) -> None:
        if "policy" in changed or "gamma" in changed:  # The sums are of other returns.
            for S in range(len(self.N)):
                self.total[S] = self.weight[S] = self.N[S] = 0.0


def learn(
    agent: SamplingAgent, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> None:
    remember_with_ratio(agent, S, A, R)
    if terminated or truncated:
        average_returns(agent, 0.0 if terminated else agent.V[S2])


def average_returns(agent: SamplingAgent, tail: float) -> None:
    window = agent.window
    sum_returns(agent, tail)
    for t in range(window.length):
        S = window.S[t]
        if agent.visit == EVERY or agent.updated_at[S] != agent.steps:
            add_return(agent, S, window.G[t], window.W[t])
            agent.updated_at[S] = agent.steps
    window.length = 0


def add_return(agent: SamplingAgent, S: int, G: float, rho: float) -> None:
    note(agent, "sums", (agent.total[S], agent.weight[S] if agent.weighted else agent.N[S]))
    agent.total[S] += rho * G
    agent.weight[S] += rho
    agent.N[S] += 1
    divisor = agent.weight[S] if agent.weighted else agent.N[S]
    set_v(agent, S, agent.total[S] / divisor if divisor else agent.V[S])


def flush(agent: SamplingAgent, S: int, A: int) -> None:
    """The episode is cut short at S: V(S) stands in for the rest of the return."""
    average_returns(agent, agent.V[S])


def explain(step: Record) -> list[str]:
    if not step.updates:
        return [*explain_wait(), *explain_weight(step)]
    first, weighted = step.updates[0], step.settings.weighted
    (total, divisor), G, rho = first.notes["sums"], first.notes["G"][0], first.notes["W"][0]
    name, below = f"V{step.pair(first)}", given(divisor) + given(rho if weighted else 1)
    moved = f"{name} stays {number(first.after)}: every return from there has had ρ = 0."
    if below.value:
        mean = (number(total) + given(rho) * number(G)) / below
        moved = f"{name} ← {mean.giving(first.after).worked}"
    return [moved, return_as_sum(step, G), *explain_weight(step, rho), *explain_later(step)]
