"""The policies, and what the learner predicts beside what is true and what it earns."""

import math

from tuiplay.render import words
from tuiplay.render.canvas import Canvas, Span, width_of
from tuiplay.render.palette import BOLD
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.truth import Truth

MORALS = {
    True: "It learns the value of what it does, so prediction, worth and earnings meet once it "
    "settles. With a large α, noisy targets never let it.",
    False: "It learns the value of a policy that it does not follow, so its prediction need not "
    "match what it earns.",
}


def behaviour_words(frame: Frame) -> str:
    settings = frame.setup.settings
    if settings.exploration == "softmax":
        return f"softmax, τ {words.plain(settings.temperature)}"
    if frame.uniform_epsilon is None:
        return f"ε {words.plain(frame.epsilon)}/visits"
    return _greedy_words(frame.epsilon)


def target_words(frame: Frame) -> str:
    epsilon = frame.target_epsilon
    return behaviour_words(frame) if epsilon is None else _greedy_words(epsilon)


def policy_words(frame: Frame) -> str:
    return "on-policy" if frame.on_policy else "off-policy"


def _greedy_words(epsilon: float) -> str:
    return f"ε-greedy {epsilon:.3g}" if epsilon else "greedy"


def exact_words(amount: float | None, width: int = 10) -> str:
    """A policy that is nearly stuck has a true value in the millions, whose digits say nothing."""
    if amount is None or abs(amount) < 1e6:
        return words.value(amount, min(width, 7))
    if math.isinf(amount):
        return "never ends" if width >= 10 else "stuck"
    return "< −1M" if amount < 0 else "> 1M"


def draw_readout(canvas: Canvas, frame: Frame, truth: Truth | None) -> None:
    palette, curve = canvas.palette, frame.curve
    known = truth or Truth(frame.phase.mdp)
    falls = [
        (
            words.counted(frame.falls, "fall", 4 if frame.truncations else 9),
            palette.danger,
        )
    ]
    if frame.truncations:
        time_outs = words.counted(frame.truncations, "time-out", 4)
        falls.append((f", {time_outs}", palette.dim))
    title = [(policy_words(frame).capitalize(), palette.text | BOLD)]
    inside = canvas.frame(title, falls).inset()
    if frame.overflowed:
        inside.paragraph(0, "The Q-values have overflowed.", palette.danger)
        return
    best = exact_words(known.best_value)
    route = known.best.route.words if known.best and not frame.phase.mdp.branching else ""
    cost = words.value(known.exploration_cost, 5)
    honesty = {
        "predicts": words.value(frame.prediction, 7),
        "worth": exact_words(known.worth),
        "earns": words.value(curve.recent_mean("discounted"), 7),
    }
    policies = [("behaviour", behaviour_words(frame)), ("target", target_words(frame))]

    def row(y: int, label: str, text: str, ink: int = palette.text) -> None:
        shown: list[Span] = [(text, ink)]
        inside.part(0, y, inside.width - width_of(shown) - 1, 1).spans(0, 0, [(label, palette.dim)])
        inside.right(y, shown)

    if inside.height < 11:
        for y, (label, text) in enumerate(policies):
            row(y, label, text)
        third = inside.width // 3
        for k, (label, text) in enumerate(honesty.items()):
            column = inside.part((0, third, 2 * third + 2)[k], 2, third + (0, 2, 0)[k], 2)
            column.centre(0, [(label, palette.dim)])
            column.centre(1, [(text, palette.accent | BOLD)])
        row(4, "best at ε", f"{best}, {route}" if route else best)
        row(5, f"ε costs {cost}", f"greedy {exact_words(known.greedy, 5)}")
        return
    explained = ("predicts for the start", "its behaviour is worth", "has earned, last 100")
    groups = [
        [(f"{label} policy", text) for label, text in policies],
        list(zip(explained, honesty.values(), strict=True)),
        [
            ("greedy policy is worth", exact_words(known.greedy)),
            ("optimal value", exact_words(known.optimal_value)),
            ("best at this ε", f"{best}, {route}" if route else best),
            ("cost of exploring", cost),
        ],
        [("falls per episode, last 100", words.number(curve.recent_mean("falls"), 2))],
    ]
    y = 0
    for k, group in enumerate(groups):
        for label, text in group:
            row(y, label, text, palette.accent | BOLD if k == 1 else palette.text)
            y += 1
        y += 1
    moral = MORALS[frame.on_policy] if inside.height - y >= 5 else ""
    inside.paragraph(y, known.note or moral, palette.dim)
