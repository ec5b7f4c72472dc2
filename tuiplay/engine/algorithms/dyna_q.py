"""Q-learning that also replays remembered steps (Sutton and Barto, 8.2).

Q(S, A) ← Q(S, A) + α [R + γ maxₐ Q(S′, a) − Q(S, A)], for the real step and each replayed one
"""

from tuiplay.engine.toolkit import (
    DynaAgent,
    Record,
    explain_replays,
    given,
    max_q,
    observe,
    recall,
    update,
)

TITLE = "Dyna-Q"
NEEDS = ("lookup",)
TARGET_POLICY = "greedy"


def learn(
    agent: DynaAgent, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> None:
    update(agent, S, A, R if terminated else R + agent.gamma * max_q(agent, S2))
    observe(agent, S, A, R, S2, terminated)
    for _ in range(agent.planning_steps):
        s, a, r, s2, ended = recall(agent)
        update(agent, s, a, r if ended else r + agent.gamma * max_q(agent, s2))


def explain(step: Record) -> list[str]:
    return explain_replays(step, lambda notes: given(notes["R"]))
