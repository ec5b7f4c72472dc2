"""The readout of a rule that improves its policy: what it predicts, is worth, and earns."""

from tuiplay.render import words
from tuiplay.render.advice import Advice, advice_for, whole_returns
from tuiplay.render.canvas import Canvas
from tuiplay.render.palette import BOLD
from tuiplay.render.readout.rows import (
    ROOMY,
    Row,
    behaviour_words,
    can_fall,
    draw_row,
    draw_three,
    target_words,
)
from tuiplay.rules.fit import has_endings
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.truth import Truth

PATIENCE = 200
"""Episodes after which a policy that has never been good needs a word too."""
WHAT_TO_EXPECT = {
    True: "It learns the value of what it does, so prediction, worth and earnings meet once it "
    "settles. With a large α, noisy targets never let it.",
    False: "It learns the value of a policy that it does not follow, so its prediction need not "
    "match what it earns.",
}
WITH_FEATURES = (
    "States that share features cannot each have their true value, so its prediction need not "
    "meet what it earns, nor its policy be the best."
)
BY_FEATURES = ["best with these features", "features' best"]
STARTS_ELSEWHERE = (
    "Each episode starts at a random state and action, so what it earns is not what its policy "
    "is worth from the world's own start."
)


def draw(inside: Canvas, frame: Frame, truth: Truth) -> None:
    (_draw_fully if inside.height >= ROOMY else _draw_briefly)(inside, frame, truth)


def _advice(frame: Frame, truth: Truth) -> Advice | None:
    """Every policy begins poor. It needs explaining once it has been better, or has had time."""
    if not truth.poor or truth.greedy is None:
        return None
    relapsed = (truth.greedy[truth.greedy[:, 0] >= 20, 1] > 0.99).any()
    lost = frame.truncations and whole_returns(frame.setup.algorithm)
    due = relapsed or lost or frame.curve.episodes >= PATIENCE
    return advice_for(frame.setup, truth.mdp, frame.steps, frame) if due else None


def _three_values(frame: Frame, truth: Truth) -> list[str]:
    values = frame.prediction, truth.worth, frame.earned
    return [words.value(each, 7) for each in values]


def _limit_matters(truth: Truth) -> bool:
    if not truth.best or truth.exploring.value is None or truth.setup.blind:
        return False
    return words.value(truth.best.start_value) != words.value(truth.exploring.value)


def _best_words(truth: Truth) -> str:
    route = truth.best.route if truth.best and not _limit_matters(truth) else None
    plain = (
        not truth.setup.blind
        and route
        and route.end == "arrives"
        and not route.lucky
        and truth.mdp.start.max() == 1
    )
    return words.value(truth.exploring.value, 7) + (f", {route.words}" if route and plain else "")


def _continuous_rows(frame: Frame) -> list[Row]:
    assert frame.features
    predicts, _, earned = _three_values(frame, Truth(frame.phase.mdp, frame.setup))
    steps = frame.curve.recent_mean("steps")
    return [
        (["predicts for the start", "predicts"], predicts),
        (["has earned, last 100", "earns"], earned),
        (["steps, last 100 episodes", "steps, last 100"], words.value(steps, 7)),
        (["features"], words.tally(frame.features.count, 9)),
    ]


def _draw_briefly(inside: Canvas, frame: Frame, truth: Truth) -> None:
    palette, advice = inside.palette, _advice(frame, truth)
    top = 0 if advice or inside.height < 6 else 2
    if top:
        draw_row(inside, 0, ["behaviour"], behaviour_words(frame))
        draw_row(inside, 1, ["target"], target_words(frame))
    earns = "anywhere" if frame.setup.algorithm.starts_elsewhere else "earns"
    if frame.setup.world.box:
        rows = _continuous_rows(frame)
        for y, (labels, text) in enumerate(rows[: inside.height - top]):
            draw_row(inside, top + y, labels, text, palette.accent | BOLD if y < 2 else None)
        return
    draw_three(inside, top, ("predicts", "worth", earns), _three_values(frame, truth))
    stepped = frame.setup.world.stepped
    if stepped:
        draw_row(inside, top + 2, ["best, worth"], "need a table", palette.dim)
    elif not advice:
        limit = f" in {words.tally(frame.setup.settings.max_steps, 4)}" * _limit_matters(truth)
        at = " at ε" * (frame.uniform_epsilon is not None)
        best = "best value" if frame.settings.gamma < 1 else "best"
        # The route gives way before the label does: without its terms, that would not be true.
        text, labels = _best_words(truth), [best + at if at else "best value"]
        text = text if len(labels[0] + text) < inside.width else text.partition(", ")[0]
        labels = [f"{best}{at},{limit} steps"] * bool(limit) + labels
        labels = BY_FEATURES if frame.setup.blind and not at else labels
        draw_row(inside, top + 2, labels, text)
    labels = ["greedy, sampled" if stepped else "greedy return"]
    if frame.settings.gamma < 1 and not stepped:  # The figures above it are discounted.
        labels = ["greedy return, undiscounted", "greedy, no discount", "greedy at γ 1"]
    draw_row(inside, top + 3 - bool(advice), labels, words.value(truth.greedy_return, 7))
    if advice:
        inside.paragraph(3, advice.brief, palette.danger)


def _groups(frame: Frame, truth: Truth) -> list[list[tuple[str, str]]]:
    """What the start is worth, then the best that it could be, then the greedy policy."""
    setup, world = frame.setup, frame.setup.world
    predicts, worth, earned = _three_values(frame, truth)
    start = [("predicts for the start", predicts)]
    if _limit_matters(truth):
        steps = words.counted(setup.settings.max_steps, "step", 6)
        start = [("predicts, with no step limit", predicts), (f"within {steps}:", "")]
    start += [("its behaviour is worth", worth)] * (not world.stepped)
    start += [
        (f"has earned, {'any start' if setup.algorithm.starts_elsewhere else 'last 100'}", earned)
    ]
    greedy_return = words.value(truth.greedy_return, 7)
    if world.box:
        return [start, [(labels[0], text) for labels, text in _continuous_rows(frame)[2:]]]
    if world.stepped:
        return [start, [("greedy return, sampled", greedy_return)]]
    best = [("best value at ε", _best_words(truth))] * (frame.uniform_epsilon is not None)
    if setup.blind:
        best.append((BY_FEATURES[0], words.value(truth.optimum.value)))
    elif frame.uniform_epsilon is None:
        best.append(("best value", _best_words(truth)))
    else:
        best.append(("best value, not exploring", words.value(truth.optimum.value, 7)))
        best.append(("cost of exploring", words.value(truth.exploration_cost, 7)))
    if frame.phase.mdp.always_arrives or not has_endings(world):
        return [start, best, [("greedy return, undiscounted", greedy_return)]]
    arrives = "–" if truth.greedy_success is None else words.percent(truth.greedy_success)
    greedy = [("greedy policy arrives", arrives), ("its return, undiscounted", greedy_return)]
    return [start, best, greedy]


def _draw_fully(inside: Canvas, frame: Frame, truth: Truth) -> None:
    palette, advice, groups = inside.palette, _advice(frame, truth), _groups(frame, truth)
    start = groups[0]
    if not advice:  # That needs the room.
        policies = (
            ("behaviour policy", behaviour_words(frame)),
            ("target policy", target_words(frame)),
        )
        falls = "falls per episode, last 100", words.number(frame.curve.recent_mean("falls"), 2)
        groups = [[*policies], *groups, *[[falls]] * can_fall(frame)]
    y, roomy = 0, inside.height >= sum(map(len, groups)) + len(groups) - 1
    for group in groups:
        for label, text in group:
            draw_row(inside, y, [label], text, palette.accent | BOLD if group is start else None)
            y += 1
        y += roomy
    expected = WITH_FEATURES if frame.features else WHAT_TO_EXPECT[frame.on_policy]
    expected = STARTS_ELSEWHERE if frame.setup.algorithm.starts_elsewhere else expected
    texts = advice[::-1] if advice else [words.capital(truth.note) or expected]
    rest = inside.part(0, y, inside.width, inside.height)
    rest.whole_paragraph(texts, palette.danger if advice else palette.dim)
