"""What is shown of a planner, which has values and a policy, but no path and no earnings."""

from dataclasses import replace

import numpy as np

from tuiplay.engine.core.algorithm import Algorithm
from tuiplay.engine.parts.planning import UNKNOWN, Planner
from tuiplay.engine.routes import over_actions
from tuiplay.engine.storage import Array
from tuiplay.render import words
from tuiplay.render.layer import Layer
from tuiplay.render.prediction import Row
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.truth import Truth

FEW_ROWS = 5
"""A map no taller than this has room for a number beside each arrow."""


def what_to_expect(rule: Algorithm) -> str:
    then = "Its policy is often optimal long before its values are exact."
    if rule.predicts:
        then = "The arrows are not π: they are the best actions at each state's last backup."
    elif rule.improves:
        then = "The error is from the optimal values, so it can grow while a poor π is evaluated."
    return f"It is told the world's transitions, so it never acts. {then}"


def progress_of(frame: Frame) -> str:
    agent = frame.agent.agent
    return agent.progress() if isinstance(agent, Planner) else ""


def planned_layer(view: str, frame: Frame) -> Layer:
    """Arrows are those of its own policy if it keeps one, and else greedy on its last backups."""
    tried = np.broadcast_to(over_actions(np.add, frame.visits)[:, None], frame.q.shape)
    v: Array = np.where(frame.setup.world.deciding, frame.values(), np.nan)
    grid = frame.phase.grid
    numbered = view == "state values" or (view == "arrows" and grid and grid.height <= FEW_ROWS)
    layer = Layer(v, "V", frame.q, tried, v if numbered else None, frame.route, by_state=True)
    if view != "Q-values" and frame.setup.algorithm.improves:
        layer = replace(layer, q=frame.policy, by_action=frame.q, route_name="π")
    if not frame.phase.mdp.has_endings:  # With nowhere to arrive, one route says little.
        layer = replace(layer, route=None)
    return replace(layer, listed=view == "Q-values")


def planning_rows(frame: Frame, truth: Truth) -> tuple[list[Row], list[Row], list[Row]]:
    """What it is doing, the three figures that matter most, and the others."""
    agent, exact, predicts = frame.agent.agent, truth.fixed_point, frame.setup.algorithm.predicts
    assert isinstance(agent, Planner)
    doing = [(["policy π"], str(frame.settings.policy))] if predicts else []
    doing += [(["now"], now) for now in [progress_of(frame)] if now]
    figures = frame.prediction, exact and exact.start_value
    labels = "V of the start", f"{'true' if predicts else 'optimal'} value of the start"
    three = [([k], words.value(v, 7)) for k, v in zip(labels, figures, strict=True)]
    three.append((["Δ of the last sweep"], small(None if agent.delta == UNKNOWN else agent.delta)))
    others = [
        (["RMS error of V", "RMS error"], small(truth.rms_error(frame))),
        (["greedy policy is worth", "greedy is worth"], words.value(truth.worth, 7)),
    ]
    return doing, three, others


def small(amount: float | None) -> str:
    """A size that is watched as it shrinks toward 0."""
    tiny = amount is not None and 0 < amount < 0.01
    return (
        f"{amount:.1e}".replace("e-0", "e-").replace("-", "−") if tiny else words.value(amount, 7)
    )
