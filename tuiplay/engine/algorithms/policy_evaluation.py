"""Works out a given policy's values from the world's transitions (Sutton and Barto, 4.1).

V(S) ← Σₐ π(a | S) Σ p(s′, r | S, a) [r + γ V(s′)], for each state in turn
"""

from tuiplay.engine.toolkit import (
    GivenPolicy,
    Planner,
    Record,
    action_count,
    explain_mean,
    look_ahead,
    set_v,
)

TITLE = "Policy evaluation"
NEEDS = ("table",)


class EvaluatingAgent(GivenPolicy, Planner):
    """It has a policy `pi`, and the world's outcomes."""


def learn(
    agent: EvaluatingAgent, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> None:
    value = 0.0
    for a in range(action_count(agent, S)):
        agent.Q[S, a] = look_ahead(agent, S, a)
        value += agent.pi[S, a] * agent.Q[S, a]
    set_v(agent, S, value)


def explain(step: Record) -> list[str]:
    return explain_mean(step)
