"""The policies, and what the learner predicts beside what is true and what it earns."""

from tuiplay.render import planning, prediction, rates, words
from tuiplay.render.advice import Advice, advice_for, whole_returns
from tuiplay.render.bandit_readout import ABOUT, bandit_rows
from tuiplay.render.canvas import Canvas, first_that_fits, width_of
from tuiplay.render.palette import BOLD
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


def behaviour_words(frame: Frame) -> str:
    settings = frame.settings
    if frame.own_policy:
        return frame.own_policy
    if settings.exploration == "softmax":
        return f"softmax, τ {words.plain(settings.temperature)}"
    if frame.uniform_epsilon is None:
        return f"ε {words.plain(frame.epsilon)}/visits"
    return _greedy_words(frame.epsilon)


def target_words(frame: Frame) -> str:
    if frame.own_target:
        return "its own"
    epsilon = frame.target_epsilon
    return behaviour_words(frame) if epsilon is None else _greedy_words(epsilon)


def policy_words(frame: Frame) -> str:
    if frame.setup.algorithm.starts_elsewhere:
        return "exploring starts"
    if frame.setup.algorithm.plans:
        return planning.progress_of(frame) or str(
            vars(frame.settings).get("backups", "synchronous")
        )
    return "on-policy" if frame.on_policy else "off-policy"


def _greedy_words(epsilon: float) -> str:
    return f"ε-greedy {epsilon:.3g}" if epsilon else "greedy"


def draw_readout(canvas: Canvas, frame: Frame, truth: Truth | None, stale: bool = False) -> None:
    """A `stale` truth is of another step than the frame."""
    if frame.setup.world.bandit and not (frame.overflowed or frame.setup.algorithm.follows):
        _draw_for_bandit(canvas, frame)
        return
    palette, gamma = canvas.palette, frame.settings.gamma
    # Figures that were solved for other settings must not stand beside these.
    known = truth if truth and truth.setup is frame.setup else Truth(frame.phase.mdp, frame.setup)
    falls = [(words.counted(frame.falls, "fall", 4 if frame.truncations else 9), palette.danger)]
    falls *= _can_fall(frame)
    if frame.truncations and has_endings(frame.setup.world):
        late = words.counted(frame.truncations, "time-out", 4)
        falls.append((", " * bool(falls) + late, palette.dim))
    title = [(policy_words(frame).capitalize(), palette.strong)]
    if frame.setup.algorithm.follows:
        named = not frame.on_policy and canvas.width >= 26 + 10 * (gamma < 1)
        title = [("Off-policy prediction" if named else "Prediction", palette.strong)]
    if frame.setup.algorithm.plans:
        title, falls = [("Planning", palette.strong)], []
    if frame.setup.algorithm.differential:
        title = [("Reward per step", palette.strong)]
    title += [(" · out of date", palette.accent)] * (stale and known is truth)
    title += [(f" · γ {words.plain(gamma)}", palette.dim)] * (gamma < 1)
    inside = canvas.frame(title, falls).inset()
    if frame.overflowed:
        inside.paragraph(0, "The values have overflowed.", palette.danger)
    elif (rule := frame.setup.algorithm).only_v or rule.differential:
        _draw_prediction(inside, frame, known)
    elif inside.height < 14:
        _draw_briefly(inside, frame, known)
    else:
        _draw_fully(inside, frame, known)


def _can_fall(frame: Frame) -> bool:
    """In a world with no table, nobody knows what a fall is."""
    return not frame.setup.world.stepped and bool(frame.falls or frame.phase.mdp.has_falls)


def _draw_for_bandit(canvas: Canvas, frame: Frame) -> None:
    inside, rows = canvas.frame(words.capital(behaviour_words(frame))).inset(), bandit_rows(frame)
    for y, (labels, text) in enumerate(rows[: inside.height]):
        _row(inside, y, labels, text, canvas.palette.accent | BOLD if y < 3 else None)
    inside.part(0, len(rows) + 1, inside.width, inside.height).whole_paragraph(
        [ABOUT], canvas.palette.dim
    )


def _advice(frame: Frame, truth: Truth) -> Advice | None:
    """Every policy begins poor. It needs explaining once it has been better, or has had time."""
    if not truth.poor or truth.greedy is None:
        return None
    relapsed = (truth.greedy[truth.greedy[:, 0] >= 20, 1] > 0.99).any()
    lost = frame.truncations and whole_returns(frame.setup.algorithm)
    due = relapsed or lost or frame.curve.episodes >= PATIENCE
    return advice_for(frame.setup, truth.mdp, frame.steps, frame) if due else None


def _three_values(frame: Frame, truth: Truth) -> list[str]:
    values = frame.prediction, truth.worth, frame.curve.recent_mean("discounted")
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


def _row(canvas: Canvas, y: int, labels: list[str], text: str, ink: int | None = None) -> None:
    """With the first of the labels that fits."""
    shown = [(text, canvas.palette.text if ink is None else ink)]
    room, choices = canvas.width - width_of(shown) - 1, [[(x, canvas.palette.dim)] for x in labels]
    canvas.part(0, y, room, 1).spans(0, 0, first_that_fits(choices, room) or choices[-1])
    canvas.right(y, shown)


def _draw_three(inside: Canvas, y: int, labels: tuple[str, ...], texts: list[str]) -> None:
    third = inside.width // 3
    for k, text in enumerate(texts):
        column = inside.part((0, third, 2 * third + 2)[k], y, third + (0, 2, 0)[k], 2)
        column.centre(0, [(labels[k], inside.palette.dim)])
        column.centre(1, [(text, inside.palette.accent | BOLD)])


def _continuous_rows(frame: Frame) -> list[tuple[list[str], str]]:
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
        _row(inside, 0, ["behaviour"], behaviour_words(frame))
        _row(inside, 1, ["target"], target_words(frame))
    earns = "anywhere" if frame.setup.algorithm.starts_elsewhere else "earns"
    if frame.setup.world.box:
        rows = _continuous_rows(frame)
        for y, (labels, text) in enumerate(rows[: inside.height - top]):
            _row(inside, top + y, labels, text, palette.accent | BOLD if y < 2 else None)
        return
    _draw_three(inside, top, ("predicts", "worth", earns), _three_values(frame, truth))
    stepped = frame.setup.world.stepped
    if stepped:
        _row(inside, top + 2, ["best, worth"], "need a table", palette.dim)
    elif not advice:
        limit = f" in {words.tally(frame.setup.settings.max_steps, 4)}" * _limit_matters(truth)
        at = " at ε" * (not frame.own_policy)
        labels = [f"best value{at}", "best value"] if frame.settings.gamma < 1 or not at else []
        best = "best value" if frame.settings.gamma < 1 else "best"
        labels = [f"{best}{at},{limit} steps"] * bool(limit) + (labels or ["best at ε"])
        labels = BY_FEATURES if frame.setup.blind and not at else labels
        _row(inside, top + 2, labels, _best_words(truth))
    labels = ["greedy, sampled" if stepped else "greedy return"]
    if frame.settings.gamma < 1 and not stepped:  # The figures above it are discounted.
        labels = ["greedy return, undiscounted", "greedy, no discount", "greedy at γ 1"]
    _row(inside, top + 3 - bool(advice), labels, words.value(truth.greedy_return, 7))
    if advice:
        inside.paragraph(3, advice.brief, palette.danger)


def _draw_prediction(inside: Canvas, frame: Frame, truth: Truth) -> None:
    palette, y = inside.palette, 0
    if (rule := frame.setup.algorithm).plans:
        policies, start, errors = planning.planning_rows(frame, truth)
        three, expected = ("predicts", "true", "Δ"), planning.what_to_expect(rule)
        expected = prediction.of_stability(frame) or expected
    elif rule.differential:
        policies = [(["behaviour policy", "behaviour"], behaviour_words(frame))]
        (start, errors), three = rates.rate_rows(frame, truth), ("avg R", "its rate", "earns")
        expected = rates.IN_EPISODES if has_endings(frame.setup.world) else rates.WHAT_TO_EXPECT
    else:
        policies, start, errors = prediction.prediction_rows(frame, truth)
        three, expected = ("predicts", "true", "earns"), prediction.what_to_expect(frame, truth)
    roomy = inside.height >= 14
    if truth.fits and inside.height < 2 + len(errors):
        errors[1:] = [(["best fit, TD's", "fit, TD"], ", ".join(text for _, text in errors[1:]))]
    policies *= inside.height >= 2 + max(2, len(errors)) + len(policies)
    for rows in filter(None, (policies, start, errors)):
        if rows is start and not roomy:
            _draw_three(inside, y, three, [text for _, text in start])
            y += 2
            continue
        for labels, text in rows:
            _row(inside, y, labels, text, palette.accent | BOLD if rows is start else None)
            y += 1
        y += roomy
    text = words.capital(truth.note) or expected
    inside.part(0, y, inside.width, inside.height).whole_paragraph([text], palette.dim)


def _draw_fully(inside: Canvas, frame: Frame, truth: Truth) -> None:
    palette, advice, success = inside.palette, _advice(frame, truth), truth.greedy_success
    predicts, worth, earned = _three_values(frame, truth)
    steps = words.counted(frame.setup.settings.max_steps, "step", 6)
    within = [(f"within {steps}:", "")] * _limit_matters(truth)
    groups = [
        [("behaviour policy", behaviour_words(frame)), ("target policy", target_words(frame))],
        [
            ("predicts, with no step limit" if within else "predicts for the start", predicts),
            *within,
            ("its behaviour is worth", worth),
            ("has earned, last 100", earned),
        ],
        [
            ("best value at ε", _best_words(truth)),
            ("best value, not exploring", words.value(truth.optimum.value, 7)),
            ("cost of exploring", words.value(truth.exploration_cost, 7)),
        ],
        [
            ("greedy policy arrives", "–" if success is None else words.percent(success)),
            ("its return, undiscounted", words.value(truth.greedy_return, 7)),
        ],
        [("falls per episode, last 100", words.number(frame.curve.recent_mean("falls"), 2))],
    ]
    if frame.own_policy:
        groups[2] = [("best value", _best_words(truth))]
    if frame.setup.blind:
        groups[2][int(not frame.own_policy) :] = [
            (BY_FEATURES[0], words.value(truth.optimum.value))
        ]
    if elsewhere := frame.setup.algorithm.starts_elsewhere:
        groups[1][-1] = "has earned, any start", earned
    if not _can_fall(frame):
        del groups[4]
    world = frame.setup.world
    if not world.stepped and (frame.phase.mdp.always_arrives or not has_endings(world)):
        groups[3] = [("greedy return, undiscounted", groups[3][1][1])]
    if frame.setup.world.stepped:
        del groups[1][1]
        groups[2:] = [[("greedy return, sampled", words.value(truth.greedy_return, 7))]]
    if world.box:
        groups[2] = [(labels[0], text) for labels, text in _continuous_rows(frame)[2:]]
    if advice:
        del groups[4:], groups[0]
    y, roomy = 0, inside.height >= sum(map(len, groups)) + len(groups) - 1
    for group in groups:
        for label, text in group:
            three = label.startswith(("predicts", "its behaviour", "has earned"))
            _row(inside, y, [label], text, palette.accent | BOLD if three else None)
            y += 1
        y += roomy
    rest = inside.part(0, y, inside.width, inside.height)
    expected = STARTS_ELSEWHERE if elsewhere else WHAT_TO_EXPECT[frame.on_policy]
    expected = WITH_FEATURES if frame.features and not elsewhere else expected
    texts = advice[::-1] if advice else [words.capital(truth.note) or expected]
    rest.whole_paragraph(texts, palette.danger if advice else palette.dim)
