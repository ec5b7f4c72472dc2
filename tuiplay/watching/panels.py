"""The panels of a watched loop, drawn with the playground's own pieces."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from tuiplay.experiments.chart_data import Chart, Series, readable_range, smoothed
from tuiplay.render import words
from tuiplay.render.canvas import Canvas, Span, first_that_fits, width_of
from tuiplay.render.equation import highlighted
from tuiplay.render.layer import Layer
from tuiplay.render.legend import route_words
from tuiplay.render.palette import BOLD
from tuiplay.render.pictures import room_for
from tuiplay.render.plot import plot
from tuiplay.render.stage import draw_layer
from tuiplay.render.subject import Subject
from tuiplay.watching.sight import Answers, Sight

if TYPE_CHECKING:
    from tuiplay.simulation.exact import Solution

VIEWS = {
    "arrows": "Each state's greedy action in the script's table, tinted by its highest value",
    "Q-values": "Every number in the table",
    "max Q": "The highest value in each state",
    "visits": "How many actions it has taken in each state",
    "optimal values": "From the solver: the best policy and its values, at the script's γ",
    "best at this ε": "From the solver: the best for one who explores as the script's ε says",
    "error": "max Q less the optimal value; the tint is the size of the difference",
}
NO_TABLE = "No table of action values has been found yet."
NO_GAMMA = "its γ is not known yet"


def layer_of(view: str, sight: Sight, answers: Answers) -> Layer | str:
    """The layer, or why there is none."""
    q, tried, route = sight.q, sight.tried, sight.route
    if not sight.world:
        return NO_TABLE
    if np.isnan(q).any() or np.isposinf(q).any():
        return "The table's values have overflowed."
    v = np.where(tried.any(axis=1), q.max(axis=1), np.nan)
    if view in ("arrows", "Q-values", "max Q"):
        layer = Layer(v, "max Q", q, tried, route=route, listed=view == "Q-values")
        # A list of states is then laid out like the exact answer beside it.
        numbered = view == "max Q" or not (
            sight.world.grid or sight.doubt or room_for(sight.world, view)
        )
        return replace(layer, numbers=v, headings=("max Q", "Q")) if numbered else layer
    if view == "visits":
        if (visits := sight.visits) is None:
            return (
                "The script makes its own states from the observations, so visits are not counted."
            )
        counts = np.where(visits.any(axis=1), visits.sum(axis=1), np.nan)
        layer = Layer(np.log(counts), "visits", q, visits, counts, route, whole=True)
        return replace(layer, by_action=lambda: visits, headings=("in all", "visits"))
    answer = answers.exploring if view == "best at this ε" else answers.optimal
    if not answer:
        why = sight.doubt or NO_GAMMA * ("γ" not in sight.settings)
        why = why or "it has no variable for an ε above 0" * bool(answers.optimal)
        return f"There is no exact answer: {why}." if why else "No exact answer yet."
    if view != "error":
        return _exact(answer, sight)
    caption, errors = f"max Q − V* at γ {words.plain(answer.gamma)}", v - answer.v
    layer = Layer(np.abs(errors), caption, q, tried, errors, route, by_size=True)
    return replace(layer, by_action=lambda: q - answer.q, headings=("max Q − V*", "Q − Q*"))


def _exact(answer: "Solution", sight: Sight) -> Layer:
    from tuiplay.render.views import exact_layer

    at = f"γ {words.plain(answer.gamma)}" + f", ε {answer.epsilon:.3g}" * bool(answer.epsilon)
    return exact_layer(answer, sight.phase.mdp.reachable, f"V at {at}", "best")


def draw_board(
    canvas: Canvas,
    sight: Sight,
    answers: Answers,
    view: str,
    steady: bool = False,
    cursor: int | None = None,
) -> None:
    palette, layer = canvas.palette, layer_of(view, sight, answers)
    name = [(sight.table or "no table found", palette.strong), (" · ", palette.dim)]
    title = [*name, (view, palette.accent)]
    episode = (f" · {words.counted(sight.curve.episodes, 'episode', 7)}", palette.dim)
    world = (f" · {sight.title}", palette.dim)
    titles = [[*title, episode, world], [*title, episode], title]
    inside = canvas.frame(first_that_fits(titles, canvas.width - 4) or title)
    if isinstance(layer, str):
        inside.inset().paragraph(max(0, inside.height // 2 - 1), layer, palette.text)
    elif sight.world:
        route = route_words(layer, sight, None, palette)
        focus = _focus(sight, view, steady, cursor)
        draw_layer(canvas, Subject(sight.world, sight, layer, None, focus, route))


def _focus(sight: Sight, view: str, steady: bool, cursor: int | None) -> int | None:
    """A table that followed a fast agent could not be read, so it stays where most is learned."""
    if sight.phase.grid:
        return None
    if cursor is not None and cursor < len(sight.q):
        return cursor
    return (
        int(sight.tried.sum(axis=1).argmax())
        if steady and not room_for(sight.world, view)
        else None
    )


def draw_answer(
    canvas: Canvas, sight: Sight, answers: Answers, steady: bool, cursor: int | None
) -> None:
    """The optimal policy, to stand beside the learned one."""
    palette, layer = canvas.palette, layer_of("optimal values", sight, answers)
    inside = canvas.frame([("Exact answer", palette.strong), (" · optimal policy", palette.accent)])
    if isinstance(layer, str):
        inside.inset().paragraph(max(0, inside.height // 2 - 1), layer, palette.text)
    elif sight.world:
        still = replace(sight, path=() if sight.world.grid else sight.path, credit={}, fall=None)
        route = route_words(layer, still, None, palette)
        focus = _focus(sight, "", steady, cursor)
        draw_layer(canvas, Subject(sight.world, still, layer, None, focus, route))


def draw_update(canvas: Canvas, sight: Sight) -> None:
    palette, last = canvas.palette, sight.last
    if not last:
        canvas.frame("Last update").inset().paragraph(0, "None has been seen yet.", palette.dim)
        return
    when = "Last update" if last.step == sight.steps else f"Update at step {last.step:,}"
    title = [(when, palette.strong), (f"  {last.move}", palette.text)]
    title.append((f" · reward {words.plain(last.reward)}", palette.dim))
    title += [(f" · {last.ending}", palette.good)] * bool(last.ending)
    inside = canvas.frame(title).inset()
    first, *others = last.lines or [NO_TABLE]
    inside.spans(0, 0, highlighted(first, palette))
    parts, lines = last.next_values.split("  "), [""]
    for part in parts:  # An action stays on a line with its value.
        fits = len(lines[-1]) + len(part) <= inside.width or len(others + lines) + 2 > inside.height
        lines[-1:] = [f"{lines[-1]}{part}  "] if fits else [lines[-1], f"{part}  "]
    for y, line in enumerate([*others, *lines], 1):
        inside.spans(0, y, [(line.rstrip(), palette.dim)])


def draw_curve(canvas: Canvas, sight: Sight, answers: Answers, column: str = "returns") -> None:
    curve, best = sight.curve, answers.best_return if column == "returns" else None
    x, y = curve.series(column)
    window = max(1, min(50, len(y) // 16))
    y = smoothed(y, window)
    name = "best" if canvas.width < 76 else "best return"
    levels = () if best is None else ((f"{name} {words.value(best)}", best),)
    title = "Return" if column == "returns" else "Steps"
    title += f", mean of {words.tally(window * curve.stride, 5)}" * (window * curve.stride > 1)
    chart = Chart(
        title if curve.episodes else "The first episode is under way",
        "episode",
        "",
        (Series("", x, y),) * bool(curve.episodes),
        readable_range([y], [level for _, level in levels]),
        (0, max(20, curve.episodes)),
        levels,
        sight.marks,
    )
    plot(canvas, chart)


def draw_readout(
    canvas: Canvas, sight: Sight, answers: Answers, unsolved: str = "not solved yet"
) -> None:
    palette, optimal = canvas.palette, answers.optimal
    latest = min(100, sight.curve.episodes) or 100
    rows = [(f"earns, last {latest}", sight.curve.recent_mean("returns"))]
    title = [("No exact answer" + " yet" * (not sight.doubt), palette.strong)]
    if optimal:
        title = [(f"From the start, at γ {words.plain(optimal.gamma)}", palette.strong)]
        start = sight.phase.mdp.start
        believed = float(sight.q.max(axis=1)[start > 0] @ start[start > 0]) if sight.table else None
        values = [("its max Q", believed), ("its greedy policy", answers.greedy_worth)]
        values.append(("optimal policy", optimal.start_value))
        if best := answers.exploring:
            values.append((f"best at ε {best.epsilon:.3g}", best.start_value))
        rows = values
    mean = (words.value(sight.curve.recent_mean("returns"), 5), palette.text)
    labels = (f"undiscounted, last {latest}: ", "earns, undiscounted ")
    footing = first_that_fits(([(each, palette.dim), mean] for each in labels), canvas.width - 4)
    inside = canvas.frame(title, footing if optimal else ()).inset()
    for y, (label, value) in enumerate(rows):
        draw_row(inside, y, label, [(words.value(value, 7), palette.accent | BOLD)])
    if not optimal:
        why = sight.doubt or (NO_GAMMA if "γ" not in sight.settings else unsolved)
        inside.paragraph(1 + (inside.height > 4), f"{words.capital(why)}.", palette.dim)


def setting_rows(canvas: Canvas, sight: Sight) -> list[tuple[str, list[Span]]]:
    """α, γ and ε, each with how it is known."""
    known = [(symbol, *sight.settings[symbol]) for symbol in "αγε" if symbol in sight.settings]
    ink = canvas.palette.text
    return [(f"{symbol}  {source}", [(words.plain(x), ink)]) for symbol, x, source in known]


def draw_row(canvas: Canvas, y: int, label: str, value: list[Span]) -> None:
    room = canvas.part(0, y, canvas.width - width_of(value) - 1, 1)
    room.spans(0, 0, [(label, canvas.palette.dim)])
    canvas.right(y, value)


def draw_all(canvas: Canvas, sight: Sight, answers: Answers, view: str) -> None:
    """One picture, for a terminal or a notebook that is not ours."""
    left, top = canvas.width - 30, canvas.height - 3 - max(6, canvas.height // 3)
    draw_board(canvas.part(0, 0, left, top), sight, answers, view, steady=True)
    draw_update(canvas.part(0, top, canvas.width, 3), sight)
    draw_curve(canvas.part(0, top + 3, left, canvas.height), sight, answers)
    unsolved = "give watch a gamma to have so short a run solved"
    draw_readout(canvas.part(left, top + 3, 30, canvas.height), sight, answers, unsolved)
    inside = canvas.part(left, 0, 30, top).frame("Your loop").inset()
    steps = ("steps", [(words.tally(sight.steps), canvas.palette.text)])
    for y, (label, value) in enumerate([steps, *setting_rows(canvas, sight)]):
        draw_row(inside, y, label, value)
