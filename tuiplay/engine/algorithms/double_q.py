"""One table picks the next action and the other values it (Sutton and Barto, 6.7).

Q₁(S, A) ← Q₁(S, A) + α [R + γ Q₂(S′, argmaxₐ Q₁(S′, a)) − Q₁(S, A)], or the other way round
"""

from tuiplay.engine.toolkit import Agent, argmax, below, nudge

TITLE = "Double Q-learning"
TARGET_POLICY = "greedy"


def learn(
    agent: Agent, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> None:
    picker, judge = agent.Q1, agent.Q2
    if below(agent.chance, 2):
        picker, judge = judge, picker
    target = R if terminated else R + agent.gamma * judge[S2, argmax(agent, picker, S2)]
    nudge(agent, picker, S, A, target - picker[S, A], 1.0)
    agent.Q[S, A] = (picker[S, A] + judge[S, A]) / 2  # Ranks actions as their sum does.
