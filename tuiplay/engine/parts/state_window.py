"""The window of recent steps, for rules that learn V."""

from tuiplay.engine.core.agent import Core
from tuiplay.engine.core.declarations import part, per_state, setting, vector
from tuiplay.engine.core.record import Record
from tuiplay.engine.core.sums import given
from tuiplay.engine.parts.prediction import (
    Following,
    OffPolicyAgent,
    PredictingAgent,
    explain_rho,
    ratio,
)
from tuiplay.engine.parts.ratios import RatioWindow
from tuiplay.engine.parts.window import (
    NStepAgent,
    Windowed,
    explain_return,
    remember,
    room,
    work_back,
)
from tuiplay.engine.storage import Table, Vector
from tuiplay.records import mutable

MOST_RATIOS = 5


@mutable
class StateWindow(RatioWindow):
    """Here `rho` is that of each step's own action."""

    W: Vector[float] = vector(room, upto="length")
    """The product of ρ from each step to the newest."""


class Waiting(Following, Windowed):
    window: StateWindow = part(StateWindow)


class WaitingAgent(Waiting, PredictingAgent):
    pass


class WeighingAgent(Waiting):
    """It has the setting `behaviour`, and no α."""

    b: Table[float] = OffPolicyAgent.b


class ByVisits(Core):
    visit: int = setting(
        "every",
        "visits",
        "Which of an episode's visits to a state count.",
        choices=("every", "first"),
    )
    updated_at: Vector[int] = per_state(0)
    """The step of each state's latest update."""


class NStepPredictingAgent(WaitingAgent, OffPolicyAgent):
    n: int = NStepAgent.n


def remember_with_ratio(agent: Waiting, S: int, A: int, R: float) -> None:
    agent.window.rho[agent.window.length] = ratio(agent, S, A)
    remember(agent.window, S, A, R)


def sum_returns(agent: Waiting, tail: float) -> None:
    """As `work_back`, with the weight W of each return G."""
    window, W = agent.window, 1.0
    for k in range(window.length - 1, -1, -1):
        W = window.W[k] = W * window.rho[k]
    work_back(agent, tail)


def explain_weighted_return(step: Record, waits: str) -> list[str]:
    lines = explain_return(step, waits)
    W = next((each.weight / each.gain for each in step.updates if each.gain), 1.0)
    weight = explain_weight(step, W)
    return [*lines[:2], *weight, *lines[2:]]


def explain_weight(step: Record, W: float = 1.0) -> list[str]:
    """The product of ρ that the oldest step got or, while it waits, the latest action's ρ."""
    if not (step.updates and "ratio" in step.notes):
        return explain_rho(step)
    ratios = step.updates[0].notes["rho"]
    product = " × ".join(given(each).text for each in ratios) + " = "
    shown = product * (1 < len(ratios) <= MOST_RATIOS)
    return [f"ρ = {shown}{given(W)}, from π / b of each action"]
