"""What readouts are made of: labelled figures, and the policies in words."""

from collections.abc import Sequence

from tuiplay.render import words
from tuiplay.render.canvas import Canvas, first_that_fits, width_of
from tuiplay.render.palette import BOLD
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.truth import Truth

Row = tuple[list[str], str]
"""Labels, from the longest, and a figure."""
ROOMY = 14
"""From this height, every figure has a row to itself."""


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


def _greedy_words(epsilon: float) -> str:
    return f"ε-greedy {epsilon:.3g}" if epsilon else "greedy"


def can_fall(frame: Frame) -> bool:
    """A world with no table shows that only by a fall."""
    return bool(frame.falls or frame.phase.mdp.has_falls)


def draw_row(canvas: Canvas, y: int, labels: list[str], text: str, ink: int | None = None) -> None:
    """With the first of the labels that fits."""
    shown = [(text, canvas.palette.text if ink is None else ink)]
    room, choices = canvas.width - width_of(shown) - 1, [[(x, canvas.palette.dim)] for x in labels]
    canvas.part(0, y, room, 1).spans(0, 0, first_that_fits(choices, room) or choices[-1])
    canvas.right(y, shown)


def draw_three(inside: Canvas, y: int, labels: tuple[str, ...], texts: list[str]) -> None:
    third = inside.width // 3
    for k, text in enumerate(texts):
        column = inside.part((0, third, 2 * third + 2)[k], y, third + (0, 2, 0)[k], 2)
        column.centre(0, [(labels[k], inside.palette.dim)])
        column.centre(1, [(text, inside.palette.accent | BOLD)])


def draw_groups(
    inside: Canvas, truth: Truth, groups: Sequence[list[Row]], three: tuple[str, ...], about: str
) -> None:
    """The policies, the three figures that matter most, and the others. Where rows are few, those
    three stand side by side under the short labels `three`."""
    (policies, chief, others), palette = groups, inside.palette
    y, roomy = 0, inside.height >= ROOMY
    if inside.height < 2 + max(2, len(others)) + len(policies):
        policies = []
    for rows in filter(None, (policies, chief, others)):
        if rows is chief and not roomy:
            draw_three(inside, y, three, [text for _, text in chief])
            y += 2
            continue
        for labels, text in rows:
            draw_row(inside, y, labels, text, palette.accent | BOLD if rows is chief else None)
            y += 1
        y += roomy
    rest = inside.part(0, y, inside.width, inside.height)
    rest.whole_paragraph([words.capital(truth.note) or about], palette.dim)
