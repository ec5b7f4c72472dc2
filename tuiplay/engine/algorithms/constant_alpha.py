"""Weights recent rewards most, so it can track arms that drift (Sutton and Barto, 2.5).

Q(A) ← Q(A) + α [R − Q(A)]
"""

from tuiplay.engine.toolkit import BaseAgent, Record, given, update

TITLE = "Constant α"
TARGET_POLICY = "behaviour"
NEEDS = ("one step", "lookup")


def learn(
    agent: BaseAgent, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> None:
    update(agent, S, A, R)


def explain(step: Record) -> list[str]:
    own = step.updates[0]
    weights = given(own.step_size), given(1 - own.step_size)
    why = "This reward has the weight {} in Q, and all that came before it {}."
    return [step.moved(own, step.R), why.format(*weights)]
