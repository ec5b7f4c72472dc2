"""Prefers the arms that pay more than the mean reward so far (Sutton and Barto, 2.8).

H(a) ← H(a) + α (R − baseline) (1[a = A] − π(a)) for every arm, where π = softmax H

The baseline includes the latest reward, as in the book's figures.
"""

from tuiplay.engine.toolkit import (
    Core,
    Record,
    Vector,
    action_count,
    given,
    note,
    nudge,
    number,
    per_state,
    setting,
    softmax,
)

TITLE = "Gradient bandit"
TARGET_POLICY = "behaviour"
POLICY = "softmax of H"
TABLE = "H"
NEEDS = ("one step", "lookup")


class GradientAgent(Core):
    """`Q` holds the preferences H."""

    alpha: float = setting(
        0.1,
        "α step",
        "Step size of the preferences H.",
        high=100,
        above_low=True,
        sweep="0.1:1:0.1",
    )
    baseline: bool = setting(True, "baseline", "Whether a reward is compared with the mean so far.")
    mean_reward: Vector[float] = per_state(0.0)
    pulls: Vector[int] = per_state(0)

    def behaviour(self, S: int, chances: Vector[float]) -> None:
        softmax(self, S, 1.0, chances)

    def value(self, S: int) -> float:
        return self.mean_reward[S]

    def step_size(self, S: int, A: int) -> float:
        return self.alpha


def learn(
    agent: GradientAgent, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> None:
    agent.pulls[S] += 1
    agent.mean_reward[S] += (R - agent.mean_reward[S]) / agent.pulls[S]
    baseline, pi = agent.mean_reward[S] if agent.baseline else 0.0, agent.chances
    if not agent.undisturbed:  # Otherwise π is still there from choosing A.
        agent.behaviour(S, pi)
    note(agent, "used", (baseline, pi[A], agent.pulls[S]))
    for a in range(action_count(agent, S)):
        nudge(agent, agent.Q, S, a, R - baseline, (1.0 if a == A else 0.0) - pi[a])


def explain(step: Record) -> list[str]:
    own, (baseline, pi, pulls) = step.updates[step.transition.A], step.notes["used"]
    error = step.R - number(baseline) if step.settings.baseline else step.R
    change = given(step.settings.alpha) * error
    H = (number(own.before) + change * (given(1) - given(pi))).giving(own.after)
    mean = f"The baseline {number(baseline)} is the mean reward up to this pull, number {pulls:,}."
    return [
        f"H ← {H.worked}",
        f"Every other arm's H moves by {number(-change.value)} × its own π.",
        mean if step.settings.baseline else "With no baseline, any reward above 0 counts as good.",
    ]
