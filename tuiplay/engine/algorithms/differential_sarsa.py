"""SARSA for the most reward per step, with no discount (Sutton and Barto, 10.3).

δ = R − avg R + Q(S′, A′) − Q(S, A)
Q(S, A) ← Q(S, A) + α δ, and avg R ← avg R + β δ

To this rule nothing ever ends: after an episode's last step comes the start of the next.
"""

from tuiplay.engine.toolkit import (
    BaseAgent,
    Record,
    choose,
    given,
    note,
    nudge,
    number,
    per_episode,
    setting,
)

TITLE = "Differential SARSA"
TARGET_POLICY = "behaviour"
DIFFERENTIAL = True


class DifferentialAgent(BaseAgent):
    beta: float = setting(
        0.01, "β step", "Step size of avg R, the estimate of the reward per step.", high=1
    )
    R_bar: float = 0.0
    """avg R, its estimate of the reward per step. The book writes R with a bar."""
    start_q: float = 0.0
    """A running mean of Q at the first step of an episode."""
    first: bool = per_episode(True)


def learn(
    agent: DifferentialAgent, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> int | None:
    if agent.first:
        agent.start_q += min(agent.alpha, 1.0) * (agent.Q[S, A] - agent.start_q)
        agent.first = False
    A2 = 0 if terminated else choose(agent, S2)
    onward = agent.start_q if terminated else agent.Q[S2, A2]
    delta = R - agent.R_bar + onward - agent.Q[S, A]
    note(agent, "used", (agent.R_bar, onward))
    agent.R_bar += agent.beta * delta
    nudge(agent, agent.Q, S, A, delta, 1.0)
    return A2


def explain(step: Record) -> list[str]:
    own, (R_bar, onward) = step.updates[0], step.notes["used"]
    moved = number(R_bar) + given(step.settings.beta) * number(own.error)
    return [
        step.moved(own, step.R - number(R_bar) + number(onward)),
        f"avg R ← {moved.worked}, by β × δ",
        *[f"The start comes next, and is worth {number(onward)}."] * step.transition.terminated,
    ]
