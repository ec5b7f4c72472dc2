"""SARSA's target, averaged over the next action and not sampled (Sutton and Barto, 6.6).

Q(S, A) ← Q(S, A) + α [R + γ Σₐ π(a | S′) Q(S′, a) − Q(S, A)]

π is the behaviour policy, unless target_epsilon gives it an ε of its own.
"""

from tuiplay.engine.toolkit import ExpectingAgent, Record, expected_q, update

TITLE = "Expected SARSA"
TARGET_POLICY = "behaviour"


def learn(
    agent: ExpectingAgent, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> None:
    if terminated:
        update(agent, S, A, R)
    else:
        update(agent, S, A, R + agent.gamma * expected_q(agent, S2))


def explain(step: Record) -> list[str]:
    return step.one_step(step.expectation.value, f"Σ π Q = {step.expectation.worked}")
