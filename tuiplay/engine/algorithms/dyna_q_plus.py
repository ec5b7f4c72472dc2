"""Dyna-Q with a bonus for what it has not tried for a long time (Sutton and Barto, 8.3).

A replayed step pays R + κ √τ, where τ counts the real steps since that action was last tried.
"""

import math

from tuiplay.engine.toolkit import (
    BonusAgent,
    Record,
    explain_replays,
    given,
    imagine_untried,
    max_q,
    note,
    observe,
    recall,
    steps_since_tried,
    update,
)

TITLE = "Dyna-Q+"
NEEDS = ("lookup",)
TARGET_POLICY = "greedy"


def learn(
    agent: BonusAgent, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> None:
    update(agent, S, A, R if terminated else R + agent.gamma * max_q(agent, S2))
    imagine_untried(agent, S)
    observe(agent, S, A, R, S2, terminated)
    for _ in range(agent.planning_steps):
        s, a, r, s2, ended = recall(agent)
        staleness = math.sqrt(steps_since_tried(agent, s, a))
        note(agent, "√τ", staleness)
        r += agent.kappa * staleness
        update(agent, s, a, r if ended else r + agent.gamma * max_q(agent, s2))


def explain(step: Record) -> list[str]:
    kappa = given(step.settings.kappa)
    return explain_replays(step, lambda notes: given(notes["R"]) + kappa * given(notes["√τ"]))
