"""Takes each arm to be worth the mean of its rewards (Sutton and Barto, 2.4).

Q(A) ← Q(A) + 1/N(A) [R − Q(A)]
"""

from tuiplay.engine.toolkit import Exploring, Record, given, update

TITLE = "Sample average"
TARGET_POLICY = "behaviour"
NEEDS = ("one step",)


class AveragingAgent(Exploring):
    def step_size(self, S: int, A: int) -> float:
        return 1.0 / max(1, self.visits[S, A])  # N(A), which includes this pull.


def learn(
    agent: AveragingAgent, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> None:
    update(agent, S, A, R)


def explain(step: Record) -> list[str]:
    own = step.updates[0]
    N = round(1 / own.step_size)
    why = f"This was pull {N:,} of the arm, so Q is the mean of its rewards."
    first = "This was the arm's first pull, so its reward replaces the initial Q."
    size = given(1) / given(N)
    return [step.moved(own, step.R, size=size), why if N > 1 else first]
