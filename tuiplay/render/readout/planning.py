"""The readout of a planner, which has values and a policy, but no earnings."""

from tuiplay.engine.core.algorithm import Algorithm
from tuiplay.engine.parts.planning import UNKNOWN, Planner
from tuiplay.render import words
from tuiplay.render.canvas import Canvas
from tuiplay.render.readout.prediction import of_stability
from tuiplay.render.readout.rows import draw_groups
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.truth import Truth


def what_to_expect(rule: Algorithm) -> str:
    then = "Its policy is often optimal long before its values are exact."
    if rule.predicts:
        then = "The arrows are not π: they are greedy on these values."
    elif rule.improves:
        then = "The error is from the optimal values, so it can grow while a poor π is evaluated."
    return f"It is told the world's transitions, so it never acts. {then}"


def progress_of(frame: Frame) -> str:
    agent = frame.agent.agent
    return agent.progress() if isinstance(agent, Planner) else ""


def draw(inside: Canvas, frame: Frame, truth: Truth) -> None:
    """What it is doing, the three figures that matter most, and the others."""
    agent, exact, predicts = frame.agent.agent, truth.fixed_point, frame.setup.algorithm.predicts
    assert isinstance(agent, Planner)
    doing = [(["policy π"], str(frame.settings.policy))] if predicts else []
    doing += [(["now"], now) for now in [progress_of(frame)] if now]
    figures = frame.prediction, exact and exact.start_value
    aim = "true" if predicts else "optimal"
    labels = "V of the start", f"{aim} value of the start"
    three = [([k], words.value(v, 7)) for k, v in zip(labels, figures, strict=True)]
    three.append((["Δ of the last sweep"], small(None if agent.delta == UNKNOWN else agent.delta)))
    worth = ["greedy policy is worth", "greedy is worth"]
    if frame.setup.algorithm.improves:
        worth = ["policy π is worth"]
    others = [
        (["RMS error of V", "RMS error"], small(truth.rms_error(frame))),
        (worth, words.value(truth.worth, 7)),
    ]
    about = of_stability(frame) or what_to_expect(frame.setup.algorithm)
    draw_groups(inside, truth, [doing, three, others], ("predicts", aim, "Δ"), about)


def small(amount: float | None) -> str:
    """A size that is watched as it shrinks toward 0."""
    tiny = amount is not None and 0 < amount < 0.01
    return (
        f"{amount:.1e}".replace("e-0", "e-").replace("-", "−") if tiny else words.value(amount, 7)
    )
