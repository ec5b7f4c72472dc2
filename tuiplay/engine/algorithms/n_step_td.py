"""TD that waits for n real rewards before it bootstraps (Sutton and Barto, 7.1 and 9.4).

G = R₁ + γ R₂ + … + γⁿ⁻¹ Rₙ + γⁿ V(Sₙ)
V(S₀) ← V(S₀) + α ρ [G − V(S₀)], where ρ multiplies π / b over those n actions
"""

from tuiplay.engine.toolkit import (
    NStepPredictingAgent,
    Record,
    explain_weighted_return,
    forget_with_ratios,
    remember_with_ratio,
    sum_returns,
    update_v,
)

TITLE = "n-step TD"


def learn(
    agent: NStepPredictingAgent,
    S: int,
    A: int,
    R: float,
    S2: int,
    terminated: bool,
    truncated: bool,
) -> None:
    window = agent.window
    remember_with_ratio(agent, S, A, R)
    due = window.length if terminated or truncated else window.length - agent.n + 1
    if due > 0:
        update_oldest(agent, due, 0.0 if terminated else agent.V[S2])


def update_oldest(agent: NStepPredictingAgent, count: int, tail: float) -> None:
    window = agent.window
    sum_returns(agent, tail)
    for k in range(count):
        update_v(agent, window.S[k], window.G[k], window.W[k])
    forget_with_ratios(window, count)


def flush(agent: NStepPredictingAgent, S: int, A: int) -> None:
    """The episode is cut short at S: update every step that still waits."""
    update_oldest(agent, agent.window.length, agent.V[S])


def explain(step: Record) -> list[str]:
    return explain_weighted_return(step, f"for n = {step.settings.n} rewards")
