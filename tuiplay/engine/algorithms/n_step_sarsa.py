"""SARSA that waits for n real rewards before it bootstraps (Sutton and Barto, 7.2 and 10.2).

G = R₁ + γ R₂ + … + γⁿ⁻¹ Rₙ + γⁿ Q(Sₙ, Aₙ)
Q(S₀, A₀) ← Q(S₀, A₀) + α [G − Q(S₀, A₀)]
"""

from tuiplay.engine.toolkit import NStepAgent, Record, back_up, choose, explain_return, remember

TITLE = "n-step SARSA"
TARGET_POLICY = "behaviour"


def learn(
    agent: NStepAgent, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> int | None:
    window = agent.window
    remember(window, S, A, R)
    if terminated:
        back_up(agent, window.length, 0.0)
        return None
    A2 = choose(agent, S2)
    if truncated:
        flush(agent, S2, A2)
    elif window.length >= agent.n:
        back_up(agent, window.length - agent.n + 1, agent.Q[S2, A2])
    return A2


def flush(agent: NStepAgent, S: int, A: int) -> None:
    """The episode is cut short at S, A: update every step that still waits."""
    back_up(agent, agent.window.length, agent.Q[S, A])


def explain(step: Record) -> list[str]:
    return explain_return(step, f"for n = {step.settings.n} rewards")
