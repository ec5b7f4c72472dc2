"""Drawing a chart in braille dots. Data is binned first, so the cost follows the picture's size."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from tuiplay.engine.storage import Array
from tuiplay.experiments.charts import Chart, Series, ticks
from tuiplay.render import words
from tuiplay.render.canvas import Canvas, Span, width_of
from tuiplay.render.glyphs import BARS, BRAILLE, MARKERS
from tuiplay.render.palette import BOLD, DEFAULT, Palette, blend

DOT_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])
MARKER_DOTS = 26
MAX_LEGEND_ROWS = 4


@dataclass(frozen=True)
class Axes:
    """Where the data went on the canvas."""

    left: int
    top: int
    width: int
    height: int
    x_range: tuple[float, float]
    y_range: tuple[float, float]

    def dot_x(self, x: Array | float) -> Array:
        low, high = self.x_range
        return np.asarray((x - low) / (high - low) * (2 * self.width - 1))

    def dot_y(self, y: Array | float) -> Array:
        low, high = self.y_range
        return np.asarray((high - y) / (high - low) * (4 * self.height - 1))

    def cell(self, x: float, y: float) -> tuple[int, int]:
        """Counted from the corner of the data area."""
        row = np.clip(np.nan_to_num(self.dot_y(y)), -4, 4 * self.height)
        return round(float(self.dot_x(x))) // 2, round(float(row)) // 4

    def x_at(self, column: int) -> float:
        low, high = self.x_range
        return low + (high - low) * min(1, max(0, (column - self.left) / max(1, self.width - 1)))


def plot(
    canvas: Canvas,
    chart: Chart,
    rug: Series | None = None,
    cursor: tuple[float, float] | None = None,
) -> Axes:
    """A framed chart. `rug` is a row of bars under it, and `cursor` picks out one point."""
    palette = canvas.palette
    title = [(chart.title, palette.text | BOLD)]
    legend = _legend(chart, palette)
    if width_of(inline := [*title, *(s for entry in legend for s in entry)]) + 4 <= canvas.width:
        title, legend = inline, []
    inside = canvas.frame(title)
    top = _draw_legend(inside, legend, chart.y_label)
    wanted = _padded(chart.y_range or _extent([s.y for s in chart.series], chart))
    x_range = _padded(chart.x_range or _extent([s.x for s in chart.series]))
    height = max(1, inside.height - top - bool(rug))
    y_range, y_ticks = _fit_rows(*wanted, height)
    labels = [_tick_label(tick) for tick in y_ticks]
    left = max(map(len, [*labels, rug.label if rug else ""])) + 1
    # A narrow plot has room for the first word of a level's name only.
    names = [name if inside.width > 70 else name.split()[0] for name, _ in chart.levels]
    right = max((len(name) + 1 for name in names), default=0) + 1
    axes = Axes(1 + left, 1 + top, max(1, inside.width - left - right), height, x_range, y_range)
    area = inside.part(left, top, axes.width, height)
    if area.width < 4 or area.height < height:
        return axes
    for row in range(height):
        inside.write(left - 1, top + row, "│", palette.border)
    for tick, label in zip(y_ticks, labels, strict=True):
        row = top + axes.cell(0, tick)[1]
        inside.spans(left - 1 - len(label), row, [(label, palette.dim), ("┤", palette.border)])
    _draw_x_ticks(canvas, axes, chart.x_label)
    _draw_guides(area, axes, chart)
    for series in chart.series:
        _draw_band(area, axes, series)
    for series in sorted(chart.series, key=lambda each: not each.faint):
        _draw_line(area, axes, series)
    _label_marks(area, axes, chart)
    gutter = inside.part(left + axes.width + 1, top, right, height)
    row = -1
    for (_, level), name in sorted(
        zip(chart.levels, names, strict=True), key=lambda pair: -pair[0][1]
    ):
        row = max(row + 1, axes.cell(0, level)[1])
        gutter.write(0, row, name, palette.dim)
    if rug:
        inside.write(0, top + height, rug.label, palette.danger)
        _draw_rug(inside.part(left, top + height, axes.width, 1), axes, rug)
    if cursor:
        column, row = axes.cell(*cursor)
        area.write(column, min(max(row, 0), height - 1), "●", palette.paper, palette.text)
    return axes


def _fit_rows(low: float, high: float, rows: int) -> tuple[tuple[float, float], list[float]]:
    """The tightest range around low and high whose round ticks fall evenly on whole rows."""
    unit = 10.0 ** math.floor(math.log10((high - low) / rows))
    gaps = (1,) if rows < 4 else (1, 2) if rows < 7 else (2, 3, 4) if rows < 18 else (3, 4, 5)
    steps = [unit * factor for factor in (1, 2, 2.5, 5, 10, 20, 25, 50, 100, 1000)]
    per_row, gap = min(
        (per_row, gap)
        for gap in gaps
        for per_row in (step / gap for step in steps)
        if (math.ceil(high / per_row - 0.375) - rows + 0.625) * per_row <= low
        or per_row > 4 * (high - low)
    )
    top = math.ceil(high / per_row - 0.375)
    found = [row * per_row for row in range(top, top - rows, -1) if row % gap == 0]
    # A row is four dots tall, so its middle is three eighths of a row from its outer dots.
    return ((top - rows + 0.625) * per_row, (top + 0.375) * per_row), found


def _tick_label(tick: float) -> str:
    return words.plain(tick) if abs(tick) < 1e4 else words.tally(tick, 5).replace("-", "−")


def _extent(arrays: Sequence[Array], chart: Chart | None = None) -> tuple[float, float]:
    values = np.concatenate([*arrays, [level for _, level in chart.levels] if chart else []])
    values = values[np.isfinite(values)]
    return (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)


def _padded(limits: tuple[float, float]) -> tuple[float, float]:
    low, high = limits
    room = max(1.0, abs(low) / 10) if high - low <= 1e-9 * abs(low) else 0.0
    return low - room, high + room


def _ink(series: Series, palette: Palette) -> int:
    return palette.border if series.faint else palette.colour(series.colour)


def _marker(series: Series) -> str:
    return MARKERS[series.colour % len(MARKERS)]


def _legend(chart: Chart, palette: Palette) -> list[list[Span]]:
    def key(series: Series) -> str:
        return "┄" if series.faint else _marker(series) + "┄" * series.dashed

    return [
        [(f"  {key(series)} ", _ink(series, palette)), (series.label, palette.text)]
        for series in chart.series
        if series.label
    ]


def _draw_legend(inside: Canvas, legend: list[list[Span]], y_label: str) -> int:
    """Returns the rows that it took."""
    entries = [[(f" {y_label}", inside.palette.dim)]] * bool(y_label) + legend
    x, y, rows = 0, 0, min(MAX_LEGEND_ROWS, max(1, inside.height // 4))
    for shown, entry in enumerate(entries):
        if x and x + width_of(entry) > inside.width:
            if y + 1 == rows:
                inside.right(y, [(f" and {len(entries) - shown} more", inside.palette.dim)])
                break
            x, y = 0, y + 1
        x = inside.spans(x, y, entry)
    return y + bool(entries)


def _draw_x_ticks(canvas: Canvas, axes: Axes, label: str) -> None:
    y, palette = canvas.height - 1, canvas.palette
    free = 1
    if len(label) + 2 <= axes.left - 1:
        canvas.write(1, y, f" {label} ", palette.dim)
        free, end = len(label) + 3, canvas.width - 1
    else:
        canvas.right(y, [(f" {label} ", palette.dim)], margin=1)
        end = canvas.width - len(label) - 3
    for tick in ticks(*axes.x_range, max(2, axes.width // 7)):
        text = f" {_tick_label(tick)} "
        x = axes.left + axes.cell(tick, 0)[0] - len(text) // 2
        if x >= free and x + len(text) <= end:
            free = canvas.write(x, y, text, palette.dim)


def _draw_guides(area: Canvas, axes: Axes, chart: Chart) -> None:
    for _, level in chart.levels:
        area.write(0, axes.cell(0, level)[1], "┄" * area.width, area.palette.border)
    for _, mark in chart.marks:
        for row in range(area.height):
            area.write(axes.cell(mark, 0)[0], row, "┊", area.palette.dim)


def _label_marks(area: Canvas, axes: Axes, chart: Chart) -> None:
    """A label goes only where it hides no data."""
    for label, mark in reversed(chart.marks):
        column = axes.cell(mark, 0)[0]
        for x, y in product((column + 1, column - len(label)), range(area.height - 1, -1, -1)):
            under = area.part(x, y, len(label), 1).glyph
            if under.size == len(label) and set(under.flat) <= {ord(" "), ord("┄")}:
                area.write(x, y, label, area.palette.glow)
                break


def _resampled(axes: Axes, x: Array, y: Array) -> tuple[Array, Array]:
    """One value for each dot column: a mean where data is dense, interpolated where it is sparse.

    NaN in `y` is no data; an infinity is a gap.
    """
    known = ~np.isnan(y)
    dots, y = np.rint(axes.dot_x(x[known])).astype(int), y[known]
    seen = (dots >= 0) & (dots < 2 * axes.width)
    dots, y = dots[seen], y[seen]
    if not len(dots):
        return dots, y
    finite = np.isfinite(y)
    filled = np.unique(dots)
    counts = np.bincount(dots, finite)[filled]
    means = np.bincount(dots, np.where(finite, y, 0))[filled] / np.where(counts, counts, np.nan)
    columns = np.arange(filled[0], filled[-1] + 1)
    return columns, np.interp(columns, filled, means)


def _draw_band(area: Canvas, axes: Axes, series: Series) -> None:
    if series.band is None or area.palette.paper == DEFAULT:
        return
    (columns, low), (_, high) = (_resampled(axes, series.x, edge) for edge in series.band)
    # A cell is tinted as far as the band covers it, so a thin band does not look a row thick.
    tops, cover = np.arange(area.height)[:, None] * 4 - 0.5, np.zeros(area.glyph.shape)
    overlap = np.minimum(axes.dot_y(low), tops + 4) - np.maximum(axes.dot_y(high), tops)
    cover[:, columns // 2] = np.rint(np.clip(np.nan_to_num(overlap), 0, 4))
    under, colour = area.paper.copy(), area.palette.colour(series.colour)
    for paper in np.unique(under).tolist():
        for dots in range(1, 5):
            area.paper[(cover == dots) & (under == paper)] = blend(paper, colour, 0.045 * dots)


def _draw_line(area: Canvas, axes: Axes, series: Series) -> None:
    columns, values = _resampled(axes, series.x, series.y)
    ink, bottom = _ink(series, area.palette), 4 * area.height - 1
    y = np.rint(np.clip(axes.dot_y(values), -2, bottom + 2))
    # Each column reaches halfway to its neighbours, so that steep parts stay joined.
    before = y + np.trunc(-np.diff(y, prepend=y[:1]) / 2)
    after = y + np.trunc(np.diff(y, append=y[-1:]) / 2)
    top, base = np.fmin(y, np.fmin(before, after)), np.fmax(y, np.fmax(before, after))
    rows, dots = np.arange(bottom + 1)[:, None], np.zeros((bottom + 1, 2 * area.width), bool)
    dots[:, columns] = (rows >= top) & (rows <= base)
    if series.dashed:
        dots[:, 1::2] = False
    bits = (dots.reshape(area.height, 4, area.width, 2) * DOT_BITS[:, None, :]).sum(axis=(1, 3))
    drawn, earlier = bits > 0, np.where(area.glyph >> 8 == BRAILLE >> 8, area.glyph, BRAILLE)
    # Lines that run together take turns at colouring the cells that they share.
    yielding = (
        (earlier > BRAILLE) & (area.ink != area.palette.border) & (np.arange(area.width) % 2 == 0)
    )
    drawn &= ~np.isin(area.glyph, [ord(marker) for marker in MARKERS])
    area.glyph[drawn], area.ink[drawn & ~yielding] = (earlier | bits)[drawn], ink
    if series.faint or not len(y):
        return
    for off, row, glyph in ((y > bottom + 1, area.height - 1, "▾"), (y < -1, 0, "▴")):
        area.glyph[row, columns[off] // 2], area.ink[row, columns[off] // 2] = ord(glyph), ink
    shown = np.flatnonzero((y >= -0.5) & (y <= bottom + 0.5))
    if series.points and len(series.x) * 3 <= area.width:
        marked = shown[np.isin(columns[shown], np.rint(axes.dot_x(series.x)))]
    else:
        # Along the line too, so that lines that cross can be followed without their colours.
        marked = shown[::-1][:: len(y) if series.dashed else MARKER_DOTS + 6 * series.colour]
    for k in marked:
        column, row = columns[k] // 2, round(y[k]) // 4
        taken = chr(area.glyph[row, column]) in MARKERS
        area.write(column - taken, row, _marker(series), ink)


def _draw_rug(row: Canvas, axes: Axes, rug: Series) -> None:
    """A full bar is one fall in every episode. Any fall at all shows."""
    cells = np.rint(axes.dot_x(rug.x)).astype(int) // 2
    seen = (cells >= 0) & (cells < row.width)
    totals = np.bincount(cells[seen], rug.y[seen], row.width)
    means = totals / np.maximum(1, np.bincount(cells[seen], minlength=row.width))
    bars = np.array([ord(bar) for bar in " " + BARS])
    row.glyph[0] = bars[np.ceil(np.minimum(means, 1) * len(BARS)).astype(int)]
    row.ink[0] = row.palette.danger
