"""What a bandit's learner earns, beside what its arms offer now."""

import numpy as np

from tuiplay.engine.envs.bandit import greedy_returns
from tuiplay.render import words
from tuiplay.render.canvas import Canvas
from tuiplay.render.palette import BOLD
from tuiplay.render.readout.rows import Row, draw_row
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.truth import Truth

ABOUT = (
    "A pull is worth its arm's true value, and pays that plus noise. Regret adds up how far each "
    "pull's worth fell short of the best arm's."
)


def draw(inside: Canvas, frame: Frame, truth: Truth) -> None:
    palette, rows = inside.palette, bandit_rows(frame)
    for y, (labels, text) in enumerate(rows[: inside.height]):
        draw_row(inside, y, labels, text, palette.accent | BOLD if y < 3 else None)
    inside.part(0, len(rows) + 1, inside.width, inside.height).whole_paragraph([ABOUT], palette.dim)


def bandit_rows(frame: Frame) -> list[Row]:
    """The most telling come first."""
    true, q, counts = frame.phase.mdp.reward, frame.q[0], frame.visits[0]
    best, world = true == true.max(), frame.setup.world
    worth = float(frame.agent.behaviour(0) @ true) if frame.tells_behaviour else None
    which = f"best arm ({true.argmax()})" if best.sum() == 1 else "best arm"
    rows = [
        ([f"{which} is worth", which], words.value(true.max(), 7)),
        (["its next pull is worth", "next pull"], words.value(worth, 7)),
        (["has earned, last 100", "earned"], words.value(frame.curve.recent_mean("returns"), 7)),
        (["its greedy arm is worth", "greedy arm"], _value(greedy_returns(true, q == q.max()))),
    ]
    if not world.drifts:  # The counts do not tell what the arms were worth at the time.
        pulls = int(counts.sum())
        # A rule whose table means something else starts counting again.
        span, regret = "so far" if pulls == frame.steps else "since switch", true.max() - true
        share = words.percent(counts[best].sum() / pulls) if pulls else "–"
        optimal = (
            ["pulls of the best arm", "optimal"] if pulls == frame.steps else [f"optimal {span}"]
        )
        rows += [([f"regret {span}"], _value(counts @ regret)), (optimal, share)]
    return rows


def _value(amount: np.ndarray) -> str:
    return words.value(float(amount), 7)
