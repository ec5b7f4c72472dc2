"""The readout and the inspector of a rule that follows a given policy and learns its values."""

import numpy as np

from tuiplay.engine.parts.prediction import behaviour_in
from tuiplay.experiments.chart_data import Chart, Series
from tuiplay.render import words
from tuiplay.render.canvas import Canvas, Span
from tuiplay.render.palette import BOLD
from tuiplay.render.plot import plot
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.truth import Truth

Row = tuple[list[str], str]
"""Labels, from the longest, and a figure."""
TABLE_WIDTH = 50
WHAT_TO_EXPECT = {
    True: "It improves nothing, and only learns what its policy is worth. With a constant α, V "
    "keeps wobbling about the truth: a smaller α is slower, and ends closer.",
    False: "It acts by one policy and learns the values of another, by weighting each update "
    "with ρ = π / b. So its prediction need not match what it earns. Where α ρ is above 1, an "
    "update overshoots: lower α.",
}
DIVERGING = (
    "Features, bootstrapping and off-policy updates meet here, and the weights diverge at any α. "
    "A smaller one only slows that. Try TDC, or a table."
)
CORRECTING = (
    "It descends the projected Bellman error, so small enough steps are stable off-policy too. "
    "That error can be nearly 0 while V is still far from true."
)
AVERAGING = (
    "V is a mean of whole returns, each weighted with ρ = π / b. Weighted sampling divides by the "
    "sum of ρ, and is steady but biased at first. Ordinary sampling divides by their number, and "
    "can leap about."
)
FIT_LABELS = {
    "best fit": ["best fit, the features' limit", "features' best fit"],
    "TD fixed point": ["at TD(0)'s fixed point", "TD fixed point"],
}
WITH_FEATURES = {
    True: "No weights beat the best fit: that much error is the features', and the rest is the "
    "method's. With a small α, Monte Carlo nears the best fit, and TD(0) its fixed point.",
    False: "No weights beat the best fit: that much error is the features'. Off-policy, TD(0) may "
    "move away from its fixed point at any α.",
}


def of_stability(frame: Frame) -> str:
    return DIVERGING if frame.setup.diverges else CORRECTING * frame.setup.algorithm.has("guess")


def what_to_expect(frame: Frame, truth: Truth) -> str:
    if text := of_stability(frame):
        return text
    if truth.fits:
        return WITH_FEATURES[frame.on_policy]
    if frame.setup.algorithm.has("alpha"):
        return WHAT_TO_EXPECT[frame.on_policy]
    if frame.setup.algorithm.has("weighted") and not frame.on_policy:
        return AVERAGING
    return "It improves nothing, and only learns what its policy is worth."


def prediction_rows(frame: Frame, truth: Truth) -> tuple[list[Row], list[Row], list[Row]]:
    """The policies, the three values of the start, and the errors."""
    settings, exact = frame.settings, truth.fixed_point
    policies = [(["policy π"], str(settings.policy))]
    policies += [(["behaviour b"], str(behaviour_in(settings)))] * (not frame.on_policy)
    values = frame.prediction, exact and exact.start_value, frame.curve.recent_mean("discounted")
    labels = "predicts for the start", "true value of the start", "has earned, last 100"
    start = [([k], words.value(v, 7)) for k, v in zip(labels, values, strict=True)]
    reachable = frame.phase.mdp.reachable
    errors: list[Row] = [(["true values"], "need a table")]
    if not frame.setup.world.stepped:
        visited = frame.visits[reachable].any(axis=1)
        errors = [
            (["RMS error of V", "RMS error"], words.value(truth.rms_error(frame), 7)),
            (["states visited", "visited"], f"{visited.sum():,} of {visited.size:,}"),
        ]
    if truth.approximation and truth.fits:
        now = truth.approximation.error(frame.values())
        errors = [(["its weighted error √VE", "its error √VE"], words.value(now, 7))]
        errors += [(FIT_LABELS[k], words.value(fit.error, 7)) for k, fit in truth.fits.items()]
    return policies * (frame.phase.mdp.actions > 1), start, errors


def draw_state(
    canvas: Canvas, frame: Frame, truth: Truth | None, state: int, footing: list[Span]
) -> None:
    """Its value and how that moved, and the chance of each action."""
    palette, world = canvas.palette, frame.setup.world
    exact = truth.fixed_point.v[state] if truth and truth.fixed_point else None
    now, count = float(frame.values(state)), int(frame.phase.mdp.action_counts[state])
    title = [
        (f"State {world.state_name(state)}", palette.strong),
        (f"  V {words.value(now)}", palette.text),
        (f"  true V {words.value(exact)}", palette.dim),
    ][: 2 if world.box else 3]
    below = canvas.height >= count + 12
    if below or (canvas.width >= 2 * TABLE_WIDTH and canvas.height >= 8):
        past = {step: v[state, 0] for step, v, _ in frame.past if v.shape == (len(frame.q), 1)}
        steps, values = np.array([*past.items(), (frame.steps, now)]).T
        levels = () if exact is None or not np.isfinite(exact) else (("true V", exact),)
        chart = Chart("V", "step", "", (Series("", steps, values),), levels=levels)
        x, y = (0, count + 3) if below else (TABLE_WIDTH, 0)
        plot(canvas.part(x, y, canvas.width - x, canvas.height - y), chart)
        canvas = canvas.part(0, 0, x or canvas.width, y or canvas.height)
    pi, b, fits = frame.agent.target(state), frame.agent.behaviour(state), max(1, canvas.height - 3)
    more = [(f" · the likeliest {fits} of {count} actions", palette.dim)] * (count > fits)
    inside = canvas.frame(title, footing + more).inset()
    listed = sorted(np.argsort(-pi[:count], kind="stable")[:fits].tolist())
    left = max(6, min(24, inside.width - 30))
    names = words.told_apart([world.action_name(state, A) for A in listed], left)
    end = 22 if world.box else None  # No point is visited twice.
    inside.write(left, 0, f"{'policy π':>9}{'behaviour b':>13}{'visits':>8}"[:end], palette.dim)
    for y, (A, name) in enumerate(zip(listed, names, strict=True), 1):
        ink, visits = palette.text | BOLD * bool(pi[A] == pi.max()), frame.visits[state, A]
        inside.write(0, y, name, ink)
        inside.write(left, y, f"{pi[A]:>9.1%}{b[A]:>13.1%}{words.tally(visits, 6):>8}"[:end], ink)
