"""Baird's counterexample: each state with its features and value, over the weights through time."""

import numpy as np

from tuiplay.engine.features.linear import weights_of
from tuiplay.engine.storage import Array
from tuiplay.engine.world import World
from tuiplay.experiments.book.common.baird import NAMES, weight_lines
from tuiplay.experiments.chart_data import Chart
from tuiplay.render import words
from tuiplay.render.canvas import Canvas
from tuiplay.render.live_charts import marks_of
from tuiplay.render.palette import BOLD
from tuiplay.render.plot import plot
from tuiplay.render.profile import in_a_row, numbers_of
from tuiplay.render.subject import Drawn, Room, Subject, nowhere
from tuiplay.simulation.frame import Frame
from tuiplay.worlds.loading import load_world

ABOUT = (
    "Each column is a state: its value as a sum of weights, and what that comes to. Every true "
    "value is 0. The chart below follows the weights or, with other features, the values."
)
SUMS = *(f"2w{k}+w₈" for k in "₁₂₃₄₅₆"), "w₇+2w₈"
DIAGRAM_WIDTH, DIAGRAM_ROWS, CHART_ROWS = 66, 9, 7
LARGEST = 1e300
"""An axis needs room beyond what it shows."""


def fits(world: World) -> bool:
    book = load_world("baird")
    same = world.spec.get("transitions") == book.spec["transitions"]
    return same and np.array_equal(world.features, book.features)


def room(world: World) -> Room:
    return Room(116, 25, least_height=13)


def draw(canvas: Canvas, subject: Subject) -> Drawn | None:
    if canvas.width < 21 or canvas.height < 2:
        return None
    frame, places, palette = subject.frame, nowhere(canvas), canvas.palette
    heads = _heads(subject)
    if canvas.width >= DIAGRAM_WIDTH and canvas.height >= DIAGRAM_ROWS + 10 * bool(frame):
        top = _draw_diagram(canvas, subject, places, heads)
    else:
        top = _draw_row(canvas, subject, places, heads * (canvas.width >= 48 and canvas.height > 2))
    if frame and canvas.height - top >= CHART_ROWS:
        plot(canvas.part(0, top, canvas.width, canvas.height - top), _history(frame))
    diverges = frame and frame.setup.diverges
    zero = subject.exact and not subject.exact.heat.any()
    keys = [((subject.layer.caption or "V") + ", truly 0" * bool(zero), palette.dim)]
    lesson = [*keys, ("  diverges at any α", palette.danger)] if diverges else keys
    return Drawn(places, in_a_row(subject), [[*lesson, *subject.marks("@", palette)], lesson, keys])


def _heads(subject: Subject) -> list[str]:
    """Above each value: the sum that it is, or else the greedy action."""
    frame, layer = subject.frame, subject.layer
    if subject.shows not in ("policy", "values"):
        return []
    if frame and frame.setup.features.get("features") == "given" and frame.agent.agent.only_v:
        return list(SUMS) * (layer.tried is not None)  # An exact value is not their sum.
    best = (("dashed", "solid")[int(q[1] > q[0])] if q[0] != q[1] else "either" for q in layer.q)
    return [] if layer.given else list(best)


def _draw_state(cell: Canvas, subject: Subject, state: int, heads: list[str]) -> None:
    palette, value = cell.palette, float(numbers_of(subject)[state])
    lines = [(heads[state], palette.dim)] if heads else []
    lines += [(subject.layer.text(value, min(7, max(3, cell.width - 1))), palette.strong)]
    if state == subject.cursor:
        cell.paper[:] = palette.surface
    elif state in subject.scene.credit and not subject.steady:
        cell.paper[:] = palette.glow_paper
    for y, line in enumerate(lines):
        cell.centre(y, [line])


def _name(subject: Subject, state: int, canvas: Canvas) -> list[tuple[str, int]]:
    chosen, here = state == subject.cursor, state == subject.position
    name = subject.world.state_name(state)
    ink = canvas.palette.accent | BOLD if chosen or here else canvas.palette.dim
    return [("▸" * chosen + name + "@" * here, ink)]


def _draw_row(canvas: Canvas, subject: Subject, places: Array, heads: list[str]) -> int:
    """Returns the rows that it took."""
    extra = bool(heads)
    for state in range(7):
        left, right = ((canvas.width + 1) * k // 7 for k in (state, state + 1))
        cell = canvas.part(left, 0, right - left - extra, 2 + extra)
        cell.centre(0, _name(subject, state, canvas))
        _draw_state(cell.part(0, 1, cell.width, 1 + extra), subject, state, heads)
        places[: 2 + extra, left:right] = state
    return 2 + extra


def _draw_diagram(canvas: Canvas, subject: Subject, places: Array, heads: list[str]) -> int:
    """Six states above and one below, as in the book. Returns the rows that it took."""
    palette, step, tall = canvas.palette, min(14, canvas.width // 6), 3 + bool(heads)
    left, wide = (canvas.width - 6 * step + 2) // 2, min(11, step - 1)
    corners = [(left + k * step, 0) for k in range(6)] + [(left + 5 * step // 2, tall + 1)]
    stems = [x + wide // 2 for x, _ in corners]
    canvas.write(stems[0], tall, "╰" + "─" * (stems[5] - stems[0] - 1) + "╯", palette.border)
    for x, joint in zip(stems[1:], "┴┴┴┴╯┬", strict=True):
        canvas.write(x, tall, joint, palette.border)
    for state, (x, y) in enumerate(corners):
        inside = canvas.part(x, y, wide, tall).frame(_name(subject, state, canvas))
        _draw_state(inside, subject, state, heads)
        canvas.write(stems[state], y or tall - 1, "▾" if y else "┬", palette.border)
        places[y : y + tall, x : x + wide] = state
    (x, y), ink = corners[6], palette.dim
    canvas.part(0, y + 1, x - 2, 1).right(0, [("solid leads to 7", ink)])
    canvas.write(x + wide + 2, y + 1, "dashed to any of 1–6", ink)
    return 2 * tall + 1


def _history(frame: Frame) -> Chart:
    """Of the weights if they are the book's, and otherwise of the values."""
    linear, features = weights_of(frame.agent.agent), frame.features
    rule = frame.setup.algorithm
    now = frame.values()[:, None] if rule.follows or (rule.plans and linear) else frame.q
    past = {step: table for step, table, _ in frame.past if table.shape == now.shape}
    steps, y = np.array([*past, frame.steps]), np.array([*past.values(), now])
    title, y = "V" if now.shape[1] == 1 else f"{rule.table} of solid", y[..., -1]
    names: tuple[str, ...] = "states 1–6", "state 7"
    if linear and features and features.kind == "given":
        # Updates add only multiples of the states' features, so the values tell the weights.
        X, first = features.world.features, features.first_weights(frame.settings.initial_q)[:-1]
        with np.errstate(all="ignore"):
            y = first + (y - X @ first) @ np.linalg.pinv(X).T
        y[-1] = linear.weights.reshape(8, -1)[:, -1]
        lasts = (f"{NAMES[k]} {words.value(y[-1, k + 5], 6)}" for k in (1, 2))
        title, names = "Weights" + " of solid" * (now.shape[1] > 1), (NAMES[0], *lasts)
    lines = weight_lines(steps, np.where(abs(y) < LARGEST, y, np.nan), names)
    end, marks = max(100, frame.furthest), marks_of([frame], True)
    return Chart(title, "step", "", lines, x_range=(0, end), marks=marks)
