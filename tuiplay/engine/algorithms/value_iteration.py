"""Works out the optimal values from the world's transitions (Sutton and Barto, 4.4).

V(S) ← maxₐ Σ p(s′, r | S, a) [r + γ V(s′)], for each state in turn
"""

from tuiplay.engine.toolkit import (
    Planner,
    Record,
    action_count,
    explain_max,
    look_ahead,
    max_q,
    set_v,
)

TITLE = "Value iteration"
TARGET_POLICY = "greedy"
NEEDS = ("table",)


def learn(
    agent: Planner, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> None:
    for a in range(action_count(agent, S)):
        agent.Q[S, a] = look_ahead(agent, S, a)
    set_v(agent, S, max_q(agent, S))


def explain(step: Record) -> list[str]:
    return explain_max(step)
