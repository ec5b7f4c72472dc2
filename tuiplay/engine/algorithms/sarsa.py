"""Learns the value of what it really does, exploration included (Sutton and Barto, 6.4 and 10.1).

Q(S, A) ← Q(S, A) + α [R + γ Q(S′, A′) − Q(S, A)]
"""

from tuiplay.engine.toolkit import BaseAgent, Record, choose, update

TITLE = "SARSA"
TARGET_POLICY = "behaviour"


def learn(
    agent: BaseAgent, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> int | None:
    if terminated:
        update(agent, S, A, R)
        return None
    A2 = choose(agent, S2)
    update(agent, S, A, R + agent.gamma * agent.Q[S2, A2])
    return A2  # The agent now takes the very action that was in the update.


def explain(step: Record) -> list[str]:
    return step.one_step(step.sampled)
