"""TD(0)'s mean update, worked out and not sampled: semi-gradient DP (Sutton and Barto, 11.2).

w ← w + α Σ μ(s) δ(s) x(s) in each sweep, where μ is the behaviour's share of time in s
δ(s) = Σₐ π(a | s) Σ p(s′, r | s, a) [r + γ V(s′)] − V(s)
"""

from tuiplay.engine.toolkit import (
    ExpectedAgent,
    Record,
    expected_error,
    explain_expected,
    nudge_v,
)

TITLE = "Expected TD"
NEEDS = ("table",)
SEMI_GRADIENT = True


def learn(
    agent: ExpectedAgent, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> None:
    nudge_v(agent, S, expected_error(agent, S), agent.mu[S])


def explain(step: Record) -> list[str]:
    return explain_expected(step)
