"""A bandit's arms side by side: a bar for each estimate, crossed by a line at its true value."""

from dataclasses import dataclass, replace

import numpy as np

from tuiplay.engine.envs.bandit import Undrawn, arms_of, holding
from tuiplay.engine.storage import Array
from tuiplay.engine.world import World
from tuiplay.experiments.chart_data import ticks
from tuiplay.render import words
from tuiplay.render.canvas import Canvas, Span
from tuiplay.render.dots import draw_dots
from tuiplay.render.glyphs import BARS
from tuiplay.render.palette import BOLD, Palette
from tuiplay.render.subject import Drawn, Room, Still, Subject, nowhere
from tuiplay.simulation.frame import Frame

ABOUT = (
    "Each bar is an arm's estimate, and the line across it is that arm's true value, which the "
    "learner is not told. The greedy arm is orange, ● is the latest reward, and N counts pulls. A "
    "rule with preferences has its chance of pulling each arm instead."
)
GUTTER = 6
WIDEST = 11
NOISE = 1.5
"""Room above and below the true values, so that most rewards fit and the scale holds still."""


@dataclass(frozen=True)
class Arms:
    """What there is to show, with a number for each arm."""

    true: Array
    name: str
    learned: Array
    """NaN where an estimate is still the 0 that it began as."""
    greedy: Array
    estimates: bool
    """Whether `learned` can be set beside the true values."""
    counts: Array | None = None
    chances: Array | None = None
    pulled: int | None = None
    reward: float = 0.0


def fits(world: World) -> bool:
    return world.bandit


def room(world: World) -> Room:
    return Room(116, 20, 9)


def draw(canvas: Canvas, subject: Subject) -> Drawn | None:
    if canvas.height < 3 or canvas.width < GUTTER + 8:
        return None
    places, order = nowhere(canvas) * 0, np.zeros((1, 1), int)
    if isinstance(subject.mdp, Undrawn):  # A preview shows the arms of the first run.
        first = arms_of(subject.world, 0, 0).true_values
        subject = replace(subject, scene=Still(holding(subject.world, first)))
    arms = _arms(subject)
    count, room = len(arms.true), canvas.width - GUTTER
    if (pitch := min(WIDEST, room // count)) >= 3:
        left = GUTTER + pitch * np.arange(count)
    else:  # Too many to name. In order of value, they at least make a shape.
        left = GUTTER + np.argsort(np.argsort(arms.true, kind="stable")) * room / count
    width = pitch - 1 if pitch >= 3 else room / count
    rows = _rows(arms, pitch, canvas.height)
    height = canvas.height - max(len(rows), 1 + (arms.counts is not None and canvas.height > 4))
    if arms.estimates or subject.shows in ("visits", "error"):
        panels = [(height, arms.learned, arms.estimates, "")]
    else:
        bars = arms.learned if arms.chances is None else arms.chances
        name, lower = arms.name if arms.chances is None else "π", height * 2 // 5
        panels = [(height - lower, arms.true * np.nan, True, ""), (lower, bars, False, name)]
    top = 0
    for tall, bars, valued, name in panels:
        if tall:
            _draw_panel(
                canvas.part(0, top, canvas.width, tall), arms, left, width, bars, valued, name
            )
        top += tall
    below = canvas.part(0, height, canvas.width, canvas.height)
    if rows:
        _draw_rows(below, arms, rows, left + pitch // 2 - 1, pitch - 1)
    else:
        _draw_crowd(below, arms, left)
    return Drawn(
        places,
        order,
        _legends(arms, subject, canvas.palette, "•" if arms.estimates and not rows else "⣿"),
    )


def _arms(subject: Subject) -> Arms:
    layer, frame, true = subject.layer, subject.scene, subject.mdp.reward
    q, name = layer.q[0], layer.headings[1]
    learned = layer.listing[0].astype(float)
    estimates = layer.by_action is None and not layer.by_state
    if layer.tried is not None and not layer.whole:
        learned[(layer.tried[0] == 0) & (q == 0)] = np.nan
    arms = Arms(true, name, learned, (q == q.max()) & (q.min() < q.max()), estimates)
    if not isinstance(frame, Frame):
        return arms
    if frame.tells_behaviour and layer.by_state and layer.by_action is None:
        arms = replace(arms, chances=frame.agent.behaviour(0))
    if frame.steps:
        arms = replace(arms, pulled=frame.latest[0], reward=frame.latest[1])
    return replace(arms, counts=frame.visits[0])


def _rows(arms: Arms, pitch: int, height: int) -> dict[str, Array]:
    """The numbers under the arms: as many of the most telling as fit."""
    if pitch < 3:
        return {}
    every = {"arm": np.arange(len(arms.true)), "N": arms.counts}
    if pitch >= 5 or not arms.estimates:
        every |= {arms.name: None if arms.name == "visits" else arms.learned}
    if pitch >= 5:
        every |= {"true": arms.true, "π": arms.chances}
    rows = [(name, values) for name, values in every.items() if values is not None]
    return dict(rows[: max(1, height // 2 - 1, 2 * (height > 4))])


def _draw_panel(
    canvas: Canvas, arms: Arms, left: Array, width: float, bars: Array, valued: bool, name: str
) -> None:
    """If it is `valued`, its scale is that of rewards, and it has the true values."""
    palette, known = canvas.palette, np.flatnonzero(np.isfinite(bars))
    ends = [arms.true.min() - NOISE, arms.true.max() + NOISE] if valued else [0, name == "π"]
    low, high = min([*ends, *bars[known]]), max([*ends, *bars[known]])
    high = bars.max() if name == "π" and width < 2 else high

    def down(value: Array | float) -> Array:
        share = (high - np.clip(value, low, high)) / (high - low or 1)
        return np.asarray(np.rint(share * (4 * canvas.height - 1)), int)

    canvas.glyph[:, GUTTER - 1], canvas.ink[:, GUTTER - 1] = ord("│"), palette.border
    marks = (
        []
        if name == "π"
        else ticks(low, high, max(4 - (canvas.height < 5), canvas.height // 2 - 1))
    )
    for mark, text in zip(marks, words.ticks(marks), strict=True):
        text = text if len(text) < GUTTER else ""
        canvas.write(0, int(down(mark)) // 4, text.rjust(GUTTER - 1) + "┤", palette.dim)
    if name:
        canvas.write(0, 0, name.rjust(GUTTER - 1), palette.text)
    if valued:
        across = np.arange(max(1, 2 * width))
        draw_dots(canvas, *_level(2 * left, across, down(arms.true)), palette.good)
    tips, floor = down(np.nan_to_num(bars)), int(down(0.0))
    inset = 2 * max(1, (width + 1) // 4) if valued or width > 4 else 0  # The line's ends show.
    across = np.arange(
        inset, max(2 * width - inset, inset + 2) if width >= 2 else max(1, 2 * width)
    )
    for ink, chosen in ((palette.accent, ~arms.greedy), (palette.route, arms.greedy)):
        shown = known[chosen[known]]
        if valued and width < 2:  # Bars would hide the line, so only their tips are drawn.
            canvas.put(left[shown].astype(int), tips[shown] // 4, ord("•"), ink)
            continue
        y = np.arange(4 * canvas.height)
        arm, y = np.nonzero((y - floor) * (y - tips[shown, None]) <= 0)
        draw_dots(canvas, *_level(2 * left[shown[arm]], across, y), ink)
    if valued and arms.pulled is not None:
        glyph = "▴" if arms.reward > high else "▾" if arms.reward < low else "●"
        beside = width * (width >= 2) - (width > 4)
        row = int(down(arms.reward)) // 4
        canvas.write(int(left[arms.pulled] + beside), row, glyph, palette.glow | BOLD)


def _level(x: Array, across: Array, y: Array) -> tuple[Array, Array]:
    """A level line of dots from each point."""
    return np.floor(x[:, None] + across).ravel(), y.repeat(len(across))


def _draw_rows(canvas: Canvas, arms: Arms, rows: dict[str, Array], x: Array, width: int) -> None:
    palette = canvas.palette
    for y, (name, values) in enumerate(rows.items()):
        if name == "N" and width < 3 and values.max() > 99:  # The numbers would run together.
            counts = np.zeros(canvas.width)
            counts[x] = counts[x + 1] = values
            _draw_counts(canvas, y, counts)
            continue
        canvas.write(
            0, y, ("error" if "−" in name else name.split()[-1]).rjust(GUTTER - 1), palette.dim
        )
        for arm, value in enumerate(values.tolist()):
            if name in ("arm", "N"):
                text = words.tally(value, width)
            else:
                text = words.percent(value) if name == "π" else words.number(value, 2, width)
            ink = palette.route if arms.greedy[arm] else palette.text
            ink = {"true": palette.good, "N": palette.dim}.get(name, ink)
            best = name == "true" and value == arms.true.max()
            canvas.write(x[arm] - (len(text) - 1) // 2, y, text, ink | BOLD * best)
    if arms.pulled is not None:
        start = x[arms.pulled] - (width - 1) // 2
        canvas.paper[0, start : start + width] = palette.glow_paper


def _draw_crowd(canvas: Canvas, arms: Arms, left: Array) -> None:
    """In place of rows of numbers."""
    palette, row = canvas.palette, canvas.height - 1
    about = f"{len(arms.true):,} arms, from the worst to the best", "worst to best"
    canvas.write(GUTTER, row, about[GUTTER + len(about[0]) > canvas.width], palette.dim)
    if arms.counts is not None and row:
        most = np.zeros(canvas.width)
        np.maximum.at(most, left.astype(int), arms.counts)
        _draw_counts(canvas, 0, most)


def _draw_counts(canvas: Canvas, y: int, counts: Array) -> None:
    """A bar for each column."""
    levels = np.ceil(np.log1p(counts) / np.log1p(max(1, counts.max())) * len(BARS)).astype(int)
    canvas.write(0, y, "".join((" " + BARS)[k] for k in levels), canvas.palette.dim)
    canvas.write(0, y, "log N", canvas.palette.dim)


def _legends(arms: Arms, subject: Subject, palette: Palette, mark: str) -> list[list[Span]]:
    name = arms.name if arms.chances is None else "π"
    bar = [(mark, palette.accent), (f" {name}  ", palette.dim)]
    greedy = [(mark, palette.route), (" greedy  ", palette.dim)]
    true = [("⠒", palette.good), (" true  ", palette.dim)] * (subject.shows in ("policy", "values"))
    pull = list[Span]()
    if arms.pulled is not None:
        paid = f" arm {arms.pulled} paid {words.number(arms.reward, 2)}"
        pull = [("●", palette.glow | BOLD), (paid, palette.text)]
    return [[*bar, *greedy, *true, *pull], [*bar, *true, *pull], [*bar, *true], bar]
