"""States in a row, with a number for each drawn as its height."""

from dataclasses import dataclass

import numpy as np

from tuiplay.engine.storage import Array
from tuiplay.experiments.chart_data import Chart, Series, ticks
from tuiplay.render import words
from tuiplay.render.axes import Axes, fitted_axes
from tuiplay.render.canvas import Canvas, Span
from tuiplay.render.dots import draw_dots, joined
from tuiplay.render.palette import BOLD, DEFAULT, Palette, blend
from tuiplay.render.subject import Subject

MARGIN = 6
"""Columns for the numbers up the side."""
ROWS_FOR_FITS = 12
"""In fewer, four lines cannot be told apart."""


@dataclass(frozen=True)
class Profile:
    area: Canvas
    axes: Axes
    x: Array
    """Each state's column of dots."""

    @classmethod
    def on(cls, canvas: Canvas, x: Array, spanned: Array) -> "Profile":
        """Draws an axis that spans those numbers."""
        palette, finite = canvas.palette, spanned[np.isfinite(spanned)]
        span = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
        chart = Chart("", "", "", (Series("", finite, finite),), span, (0, 1))
        axes = fitted_axes(chart, 0, canvas.height, canvas.width, 0)
        canvas.cells[:, MARGIN - 1, :2] = ord("│"), palette.border
        for tick, label in zip(axes.y_ticks, words.ticks(axes.y_ticks), strict=True):
            label = label if len(label) < MARGIN else words.value(tick, MARGIN - 1)
            row = canvas.part(0, axes.top + axes.cell(0, tick)[1], MARGIN, 1)
            row.right(0, [(label, palette.dim), ("┤", palette.border)])
        return cls(canvas.part(MARGIN, axes.top, canvas.width, axes.height), axes, x)

    def line(self, values: Array, ink: int, gap: float = 0.7, alone: bool = False) -> None:
        """Broken where there is no value. States that share a column show their whole range."""
        x, y = self.x, self._y(np.where(np.isfinite(values), values, np.nan))
        if len(starts := np.flatnonzero(np.diff(x, prepend=-1))) < len(x):
            ends = np.fmin.reduceat(y, starts), np.fmax.reduceat(y, starts)
            x, y = x[starts].repeat(2), np.ravel(ends, "F")
        if len(known := np.flatnonzero(~np.isnan(y))):
            runs = np.split(known, np.flatnonzero(np.diff(known) > 1) + 1)
            across, down = np.hstack([joined(x[run], y[run], gap) for run in runs])
            draw_dots(self.area, across, down, ink, alone)

    def treads(self, values: Array, ink: int, gap: int) -> None:
        """A level stretch for each state, with nothing between one and the next."""
        across = np.arange(self.x[0], self.x[-1] + 1, gap)
        nearest = np.searchsorted((self.x[:-1] + self.x[1:]) / 2, across)
        draw_dots(self.area, across, self._y(values[nearest]), ink)

    def dots(self, states: Array, values: Array, ink: int) -> None:
        draw_dots(self.area, self.x[states], self._y(values), ink)

    def bars(self, values: Array, ink: int) -> None:
        known = np.flatnonzero(np.isfinite(values))
        top, base = np.rint(self._y(values[known])), np.rint(self._y(np.zeros(1)))
        y = np.arange(4 * self.area.height)[:, None]
        rows, bars = np.nonzero((y >= np.minimum(top, base)) & (y <= np.maximum(top, base)))
        draw_dots(self.area, self.x[known[bars]], rows, ink)

    def markers(self, values: Array, glyph: str, ink: int) -> None:
        known = np.isfinite(values)
        rows = np.rint(self._y(values[known])).astype(int) // 4
        self.area.put(self.x[known] // 2, rows, ord(glyph), ink)

    def _y(self, values: Array) -> Array:
        return np.asarray(np.clip(self.axes.dot_y(values), 0, 4 * self.area.height - 1))


def spread(count: int, width: int) -> Array:
    """A column of dots for each state, evenly over the `width` that a chart has."""
    cells = width - MARGIN
    step = (cells - 2) // (count - 1)
    if step >= 2 or step * count > 0.8 * cells:
        return np.asarray(2 * (np.arange(count) * step + (cells - step * (count - 1)) // 2))
    return np.asarray(np.rint(np.linspace(0, 2 * cells - 1, count)), int)


def draw_estimates(canvas: Canvas, subject: Subject, x: Array, spanned: Array) -> list[Span]:
    """The view's numbers, against the exact ones if it has those. Returns what the lines are."""
    palette, layer, exact = canvas.palette, subject.layer, subject.exact
    values, ink = numbers_of(subject), palette.colour(0)
    if subject.shows == "visits":
        Profile.on(canvas, x, np.append(values, [0, 1])).bars(values, ink)
        return [("visits", palette.dim)]
    true = exact.heat if exact else values * np.nan
    if subject.shows == "error":
        true, spanned = np.where(subject.mdp.reachable, 0.0, np.nan), np.array([-0.01, 0.01])
    fitted = (exact or layer).fits if canvas.height >= ROWS_FOR_FITS else {}
    fits = {k: np.where(subject.mdp.reachable, fit.v, np.nan) for k, fit in fitted.items()}
    profile = Profile.on(canvas, x, np.concatenate([values, true, spanned, *fits.values()]))
    profile.line(true, palette.text, gap=3)
    others = []
    for colour, (name, fit) in enumerate(fits.items(), 1):
        profile.treads(fit, palette.colour(colour), gap=colour)
        others += [(f"  {'─…'[colour - 1]} ", palette.colour(colour)), (name, palette.dim)]
    profile.line(values, ink, alone=bool(fits))
    key = "━"
    if len(x) > 1 and x[1] - x[0] >= 4:
        profile.markers(values, key := "●", ink)
    keys = [(f"{key} ", ink), (layer.caption or "V", palette.dim)]
    return keys + exact_key(subject, palette) + others


def exact_key(subject: Subject, palette: Palette) -> list[Span]:
    if not subject.exact:
        return []
    return [("  ┄ ", palette.text), (f"exact {subject.exact.note}".strip(), palette.dim)]


def numbers_of(subject: Subject) -> Array:
    """A value that has not been learned is still an estimate, and is drawn as one."""
    layer, reachable = subject.layer, subject.mdp.reachable
    values = np.where(reachable, layer.heat if layer.numbers is None else layer.numbers, np.nan)
    untried = reachable & np.isnan(values)
    if subject.frame and subject.shows in ("policy", "values") and untried.any():
        of_q = not layer.by_state  # Then all of an untried state's actions are worth the same.
        values[untried] = layer.q[untried, 0] if of_q else subject.frame.values(untried)
    return values


def draw_track(canvas: Canvas, subject: Subject, x: Array, places: Array) -> None:
    """The states' names along the last row, with the agent, the cursor and what is updated."""
    palette, world, columns = canvas.palette, subject.world, MARGIN + x // 2
    track, last = canvas.part(0, canvas.height - 1, canvas.width, 1), len(x) - 1
    track.write(columns[0], 0, "─" * (columns[-1] - columns[0] + 1), palette.border)
    named = range(len(x)) if len(x) < 10 else map(int, ticks(0, last, canvas.width // 8))
    free, chips = 0, [*subject.scene.path[-1:], *{subject.cursor} - {None}]
    for state in (each for each in named if 0 <= each <= last):
        name = world.state_name(state) if subject.mdp.reachable[state] else ""
        start = columns[state] - len(name) // 2 - 1
        covered = any(abs(columns[state] - columns[each]) < len(name) + 2 for each in chips)
        if name and not covered and free <= start <= columns[-1] - len(name) - 1:
            free = track.write(start, 0, f" {name} ", palette.dim)
    track.put(columns[[0, -1]], np.zeros(2, int), ord("■"), palette.dim)
    states = np.flatnonzero(subject.mdp.reachable)
    halfway = (columns[states[:-1]] + columns[states[1:]]) / 2
    places[:, MARGIN:] = states[np.searchsorted(halfway, np.arange(MARGIN, canvas.width))]
    if palette.paper != DEFAULT:
        for state, strength in subject.scene.credit.items():
            glow = blend(palette.paper, palette.glow_paper, round(0.5 * strength, 1))
            canvas.paper[:, columns[state]] = glow
    if subject.scene.path:
        _draw_chip(track, columns[subject.scene.path[-1]], "@", palette.text)
    if (cursor := subject.cursor) is not None:
        canvas.paper[:, columns[cursor]] = blend(palette.paper, palette.accent, 0.3)
        _draw_chip(track, columns[cursor], world.state_name(cursor), palette.accent)
        places[:, columns[cursor]] = cursor


def _draw_chip(track: Canvas, column: int, text: str, paper: int) -> None:
    start = max(0, min(column - len(text) // 2 - 1, track.width - len(text) - 2))
    track.write(start, 0, f" {text} ", track.palette.paper | BOLD, paper)


def in_a_row(subject: Subject) -> Array:
    return np.flatnonzero(subject.mdp.reachable)[None]
