"""Starts anywhere, goes on greedily, and averages the returns (Sutton and Barto, 5.3).

G = R₁ + γ R₂ + γ² R₃ + … from the episode's first visit to S₀, A₀
Q(S₀, A₀) ← Q(S₀, A₀) + 1/N [G − Q(S₀, A₀)], the mean of its N returns

Each episode's first state and action are drawn at random, and that is all the exploring it does.
"""

from tuiplay.engine.toolkit import (
    ExploringStarts,
    Record,
    Table,
    Windowed,
    counted,
    explain_return,
    given,
    max_q,
    remember,
    table,
    update,
    work_back,
)

TITLE = "Monte Carlo ES"
TARGET_POLICY = "greedy"
POLICY = "greedy"
NEEDS = ("table", "endings")


class AveragingAgent(Windowed, ExploringStarts):
    N: Table[int] = table(0)
    """How many returns each pair has had."""
    updated_at: Table[int] = table(0)
    """The step of each pair's latest update."""

    def step_size(self, S: int, A: int) -> float:
        return 1.0 / max(1, self.N[S, A])


def learn(
    agent: AveragingAgent, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> None:
    remember(agent.window, S, A, R)
    if terminated or truncated:
        average_returns(agent, 0.0 if terminated else max_q(agent, S2))


def average_returns(agent: AveragingAgent, tail: float) -> None:
    window = agent.window
    work_back(agent, tail)
    for t in range(window.length):
        S, A = window.S[t], window.A[t]
        if agent.updated_at[S, A] != agent.steps:  # The first visit.
            agent.updated_at[S, A] = agent.steps
            agent.N[S, A] += 1
            update(agent, S, A, window.G[t])
    window.length = 0


def flush(agent: AveragingAgent, S: int, A: int) -> None:
    """The episode is cut short at S: its value stands in for the rest of the return."""
    average_returns(agent, max_q(agent, S))


def explain(step: Record) -> list[str]:
    lines = explain_return(step, "for the end of the episode")
    if not step.updates:
        return lines
    N = round(1 / step.updates[0].step_size)
    moved = step.moved(step.updates[0], size=given(1) / given(N))
    return [moved, lines[1], f"Q is now the mean of {counted(N, 'return')}.", *lines[2:]]
