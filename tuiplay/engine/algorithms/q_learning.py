"""Learns the value of acting greedily, whatever it really does (Sutton and Barto, 6.5).

Q(S, A) ← Q(S, A) + α [R + γ maxₐ Q(S′, a) − Q(S, A)]
"""

from tuiplay.engine.toolkit import BaseAgent, Record, max_q, update

TITLE = "Q-learning"
TARGET_POLICY = "greedy"


def learn(
    agent: BaseAgent, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> None:
    if terminated:
        update(agent, S, A, R)
    else:
        update(agent, S, A, R + agent.gamma * max_q(agent, S2))


def explain(step: Record) -> list[str]:
    return step.one_step(max(step.next_values))
