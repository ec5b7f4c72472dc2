"""Importance ratios for the steps in a window, each taken when its action was chosen."""

from tuiplay.engine.core.agent import choose
from tuiplay.engine.core.declarations import part, vector
from tuiplay.engine.core.journal import note
from tuiplay.engine.core.record import Record
from tuiplay.engine.parts.policies import behaviour_probability
from tuiplay.engine.parts.prediction import explain_rho
from tuiplay.engine.parts.window import NStepAgent, Window, forget, room
from tuiplay.engine.storage import Vector
from tuiplay.records import mutable


@mutable
class RatioWindow(Window):
    rho: Vector[float] = vector(room, upto="length")
    """π / b of the action that followed each step."""


class RatioAgent(NStepAgent):
    window: RatioWindow = part(RatioWindow)


def choose_with_ratio(agent: RatioAgent, S2: int) -> int:
    """Choose the action that follows the newest step. If b is 0, as a driver's may be, so is ρ."""
    A2 = choose(agent, S2)
    b = behaviour_probability(agent, S2, A2)
    agent.target(S2, agent.chances)
    rho = agent.window.rho[agent.window.length - 1] = agent.chances[A2] / b if b else 0.0
    note(agent, "ratio", (agent.chances[A2], b, rho))
    return A2


def forget_with_ratios(window: RatioWindow, count: int) -> None:
    forget(window, count)
    for k in range(window.length):
        window.rho[k] = window.rho[k + count]


def explain_ratio(step: Record) -> list[str]:
    return explain_rho(step, "the next action")
