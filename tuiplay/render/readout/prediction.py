"""The readout of a rule that follows a given policy and learns its values."""

from tuiplay.engine.parts.prediction import behaviour_in
from tuiplay.render import words
from tuiplay.render.canvas import Canvas
from tuiplay.render.readout.rows import Row, draw_groups
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.truth import Truth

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
    "TD(0) fixed point": ["at TD(0)'s fixed point", "TD(0) fixed point"],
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
    values = frame.prediction, exact and exact.start_value, frame.earned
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


def draw(inside: Canvas, frame: Frame, truth: Truth) -> None:
    policies, start, errors = prediction_rows(frame, truth)
    if truth.fits and inside.height < 2 + len(errors):
        errors[1:] = [(["best fit, TD's", "fit, TD"], ", ".join(text for _, text in errors[1:]))]
    three, about = ("predicts", "true", "earns"), what_to_expect(frame, truth)
    draw_groups(inside, truth, [policies, start, errors], three, about)
