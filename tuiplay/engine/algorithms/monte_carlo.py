"""Waits for the whole return: every-visit, with step size α (Sutton and Barto, 5.4 and 6.1).

G = R₁ + γ R₂ + γ² R₃ + … to the end of the episode
Q(S₀, A₀) ← Q(S₀, A₀) + α [G − Q(S₀, A₀)]
"""

from tuiplay.engine.toolkit import Record, WindowAgent, back_up, choose, explain_return, remember

TITLE = "Monte Carlo"
TARGET_POLICY = "behaviour"


def learn(
    agent: WindowAgent, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> int | None:
    remember(agent.window, S, A, R)
    if terminated:
        back_up(agent, agent.window.length, 0.0)
        return None
    A2 = choose(agent, S2)
    if truncated:
        flush(agent, S2, A2)
    return A2


def flush(agent: WindowAgent, S: int, A: int) -> None:
    """The episode is cut short at S, A: Q(S, A) stands in for the rest of the return."""
    back_up(agent, agent.window.length, agent.Q[S, A])


def explain(step: Record) -> list[str]:
    return explain_return(step, "for the end of the episode")
