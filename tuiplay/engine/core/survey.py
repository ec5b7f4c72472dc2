"""Asking an agent about many states at once, by the same hooks that it acts and learns by."""

from tuiplay.engine.core.agent import Core, action_count
from tuiplay.engine.storage import Vector
from tuiplay.records import mutable

BEHAVIOUR, TARGET, VALUE = range(3)


@mutable
class Survey:
    agent: Core
    question: int
    states: Vector[int]
    answers: Vector[float]
    """For each of the states: its value, or a row of probabilities."""


def ask(survey: Survey, _: object) -> None:
    agent = survey.agent
    for k in range(len(survey.states)):
        S = survey.states[k]
        if survey.question == VALUE:
            survey.answers[k] = agent.value(S)
            continue
        if survey.question == TARGET:
            agent.target(S, agent.chances)
        else:
            agent.behaviour(S, agent.chances)
        for A in range(action_count(agent, S)):
            survey.answers[k * agent.actions + A] = agent.chances[A]
