"""The readout of a rule that seeks the most reward per step."""

from tuiplay.render import words
from tuiplay.render.canvas import Canvas
from tuiplay.render.readout.rows import behaviour_words, draw_groups
from tuiplay.rules.fit import has_endings
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.truth import Truth

WHAT_TO_EXPECT = (
    "A rate is the reward per step in the long run. avg R wobbles about that of its behaviour, "
    "and more so with a large β. Only differences between its values mean anything."
)
IN_EPISODES = (
    "A rate is the reward per step in the long run. To this rule an ending only leads back to the "
    "start, so it need not hurry there."
)


def draw(inside: Canvas, frame: Frame, truth: Truth) -> None:
    """What it estimates, has and earns, and then what other policies have."""
    earned, steps = map(frame.curve.recent_mean, ("returns", "steps"))
    own = {
        "its estimate avg R": getattr(frame.agent.agent, "R_bar", None),
        "its behaviour's rate": truth.worth,
        "per step, last 100 episodes": earned / steps if earned is not None and steps else None,
    }
    others = zip(("best rate at ε", "best rate", "greedy rate"), truth.rates, strict=False)
    policies = [(["behaviour policy", "behaviour"], behaviour_words(frame))]
    rates = ([([k], words.number(v, 3, 7)) for k, v in each] for each in (own.items(), others))
    about = IN_EPISODES if has_endings(frame.setup.world) else WHAT_TO_EXPECT
    draw_groups(inside, truth, [policies, *rates], ("avg R", "its rate", "earns"), about)
