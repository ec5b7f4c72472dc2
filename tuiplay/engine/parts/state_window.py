"""The window of recent steps, for rules that learn V."""

from dataclasses import dataclass

from tuiplay.engine.core.declarations import part, vector
from tuiplay.engine.core.record import Record
from tuiplay.engine.core.sums import given
from tuiplay.engine.parts.prediction import OffPolicyAgent, PredictingAgent, explain_rho, ratio
from tuiplay.engine.parts.ratios import RatioWindow
from tuiplay.engine.parts.window import (
    NStepAgent,
    explain_return,
    note_return,
    remember,
    room,
)
from tuiplay.engine.storage import Vector, array

MOST_RATIOS = 5


@dataclass(slots=True)
class StateWindow(RatioWindow):
    """Here `rho` is that of each step's own action."""

    W: Vector[float] = vector(room, upto="length")
    """The product of ρ from each step to the newest."""


class WaitingAgent(PredictingAgent):
    window: StateWindow = part(StateWindow)

    def pending(self) -> list[int]:
        return list(array(self.window.S)[: self.window.length].tolist())


class NStepPredictingAgent(WaitingAgent, OffPolicyAgent):
    n: int = NStepAgent.n


def remember_with_ratio(agent: WaitingAgent, S: int, A: int, R: float) -> None:
    agent.window.rho[agent.window.length] = ratio(agent, S, A)
    remember(agent.window, S, A, R)


def sum_returns(agent: WaitingAgent, tail: float) -> None:
    """For each step that waits, G = R₁ + γ R₂ + … + γᵏ tail, and its weight W."""
    window, G, W = agent.window, tail, 1.0
    for k in range(window.length - 1, -1, -1):
        G, W = window.R[k] + agent.gamma * G, W * window.rho[k]
        window.G[k], window.W[k] = G, W
    if agent.recording:
        note_return(agent, tail)


def explain_weighted_return(step: Record, waits: str) -> list[str]:
    lines = explain_return(step, waits)
    if not (step.updates and "ratio" in step.notes):
        return [*lines, *explain_rho(step)]
    ratios, W = step.updates[0].notes["rho"], given(step.updates[0].weight)
    product = " × ".join(given(each).text for each in ratios) + " = "
    shown = product * (1 < len(ratios) <= MOST_RATIOS)
    return [*lines[:2], f"ρ = {shown}{W}, from π / b of each action", *lines[2:]]
