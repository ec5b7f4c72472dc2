"""Drawing a chart in braille dots. Data is binned first, so the cost follows the picture's size."""

from itertools import product

import numpy as np

from tuiplay.engine.storage import Array
from tuiplay.experiments.chart_data import Chart, Series, log_ticks, ticks
from tuiplay.render import words
from tuiplay.render.axes import Axes, fitted_axes
from tuiplay.render.canvas import Canvas, Span, width_of
from tuiplay.render.dots import DOT_BITS
from tuiplay.render.glyphs import BARS, BRAILLE, MARKERS
from tuiplay.render.palette import DEFAULT, Palette, blend

MARKER_DOTS = 26
MAX_LEGEND_ROWS = 4


def plot(
    canvas: Canvas,
    chart: Chart,
    rug: Series | None = None,
    cursor: tuple[float, float] | None = None,
) -> Axes:
    """A framed chart. `rug` is a row of bars under it, and `cursor` picks out one point."""
    palette = canvas.palette
    title = [(chart.title, palette.strong)]
    legend = _legend(chart, palette, canvas.width - 2)
    if width_of(inline := [*title, *(s for entry in legend for s in entry)]) + 4 <= canvas.width:
        title, legend = inline, []
    inside = canvas.frame(title)
    top = _draw_legend(inside, legend, chart.y_label)
    below, least = inside.height - bool(rug), len(rug.label) if rug else 0
    axes = fitted_axes(chart, 1 + top, below - top, inside.width, least)
    beside = _level_names(chart, axes)
    if len(beside) < len(chart.levels) or any(
        len(name) > inside.width // 3 for name in beside.values()
    ):
        # A row cannot hold their names, so those go above, and their values beside the lines.
        top += _draw_legend(inside.part(0, top, inside.width, below - top), _levels(chart, palette))
        axes = fitted_axes(chart, 1 + top, below - top, inside.width, least)
        beside = _level_names(chart, axes, by_value=True)
    right = max((len(name) + 1 for name in beside.values()), default=0) + 1
    axes = axes._replace(width=max(1, axes.width - right))
    left, top, height = axes.left - 1, axes.top - 1, axes.height
    area = inside.part(left, top, axes.width, height)
    if area.width < 4 or area.height < height:
        return axes
    for row in range(height):
        inside.write(left - 1, top + row, "│", palette.border)
    scaled = chart.levels or any(np.isfinite(each.y).any() for each in chart.series)
    for tick, label in zip(axes.y_ticks, words.ticks(axes.y_ticks), strict=True) if scaled else ():
        row = top + axes.cell(1, tick)[1]
        inside.spans(left - 1 - len(label), row, [(label, palette.dim), ("┤", palette.border)])
    _draw_x_ticks(canvas, axes, chart)
    _draw_guides(area, axes, chart)
    for series in chart.series:
        _draw_band(area, axes, series)
    for series in sorted(chart.series, key=lambda each: not each.faint):
        _draw_line(area, axes, series)
    _label_marks(area, axes, chart)
    gutter = inside.part(left + axes.width + 1, top, right, height)
    for row, name in beside.items():
        gutter.write(0, row, name, palette.dim)
    if rug:
        inside.write(0, top + height, rug.label, palette.danger)
        _draw_rug(inside.part(left, top + height, axes.width, 1), axes, rug)
    if cursor:
        column, row = axes.cell(*cursor)
        area.write(column, min(max(row, 0), height - 1), "●", palette.paper, palette.text)
    return axes


def _level_names(chart: Chart, axes: Axes, by_value: bool = False) -> dict[int, str]:
    """What goes beside each row that has a reference line."""
    rows: dict[int, list[str]] = {}
    for name, level in sorted(chart.levels, key=lambda each: -each[1]):
        rows.setdefault(axes.cell(1, level)[1], []).append(words.value(level) if by_value else name)
    return {row: " ".join(dict.fromkeys(names)) for row, names in rows.items()}


def _levels(chart: Chart, palette: Palette) -> list[list[Span]]:
    levels = ((name, words.value(y)) for name, y in sorted(chart.levels, key=lambda each: -each[1]))
    return [
        [(" ┄ ", palette.border), (name if y in name else f"{name} {y}", palette.dim)]
        for name, y in levels
    ]


def _ink(series: Series, palette: Palette) -> int:
    return palette.border if series.faint else palette.colour(series.colour)


def _marker(series: Series) -> str:
    """Once the colours have run out, each comes again with another marker."""
    return MARKERS[sum(divmod(series.colour, len(MARKERS))) % len(MARKERS)]


def _legend(chart: Chart, palette: Palette, width: int) -> list[list[Span]]:
    def key(series: Series) -> str:
        return "┄" if series.faint else _marker(series) + "┄" * series.dashed

    return [
        [(f"  {key(series)} ", _ink(series, palette)), (label, palette.text)]
        for series, label in zip(
            chart.series, words.told_apart(chart.labels, width - 5), strict=True
        )
        if label
    ]


def _draw_legend(inside: Canvas, legend: list[list[Span]], y_label: str = "") -> int:
    """Returns the rows that it took."""
    entries = [[(f" {y_label}", inside.palette.dim)]] * bool(y_label) + legend
    x, y, rows = 0, 0, min(MAX_LEGEND_ROWS, max(1, inside.height // 4))
    for shown, entry in enumerate(entries):
        if x and x + width_of(entry) > inside.width and y + 1 < rows:
            x, y = 0, y + 1
        more = f" and {len(entries) - shown} more"
        # On the last row, an entry leaves room to count those that would not fit after it.
        last = y + 1 == rows and x + sum(map(width_of, entries[shown:])) > inside.width
        if x and last and x + width_of(entry) + len(more) > inside.width:
            inside.right(y, [(more, inside.palette.dim)])
            break
        room = inside.width - len(more) * (last and shown + 1 < len(entries))
        x = min(room, inside.part(0, y, room, 1).spans(x, 0, entry))
    return y + bool(entries)


def _draw_x_ticks(canvas: Canvas, axes: Axes, chart: Chart) -> None:
    y, palette, label = canvas.height - 1, canvas.palette, chart.x_label
    free = 1
    if len(label) + 2 <= axes.left - 1:
        canvas.write(1, y, f" {label} ", palette.dim)
        free, end = len(label) + 3, canvas.width - 1
    else:
        canvas.right(y, [(f" {label} ", palette.dim)], margin=1)
        end = canvas.width - len(label) - 3
    longest = max(map(len, words.ticks(ticks(*axes.x_range, 5))), default=0)
    found = ticks(*axes.x_range, max(3, axes.width // max(7, longest + 2)))
    usual = log_ticks(*axes.x_range) if chart.log_x else zip(words.ticks(found), found, strict=True)
    for number, tick in chart.x_ticks or usual:
        text = f" {number} "
        column = axes.left + axes.cell(tick, 0)[0]
        # A label may slide along, as long as it stays under its tick.
        x = min(max(column - len(text) // 2, free), end - len(text))
        if free <= x <= column < x + len(text):
            free = canvas.write(x, y, text, palette.dim)


def _draw_guides(area: Canvas, axes: Axes, chart: Chart) -> None:
    for _, level in chart.levels:
        area.write(0, axes.cell(1, level)[1], "┄" * area.width, area.palette.border)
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
    if not series.joined:
        sampled = np.isin(columns, np.rint(axes.dot_x(series.x)))
        columns, values = columns[sampled], values[sampled]
    ink, bottom = _ink(series, area.palette), 4 * area.height - 1
    y = np.rint(np.clip(axes.dot_y(values), -2, bottom + 2))
    # Each column reaches halfway to its neighbours, so that steep parts stay joined.
    before = y + np.trunc(-np.diff(y, prepend=y[:1]) / 2) * series.joined
    after = y + np.trunc(np.diff(y, append=y[-1:]) / 2) * series.joined
    top, base = np.fmin(y, np.fmin(before, after)), np.fmax(y, np.fmax(before, after))
    rows, dots = np.arange(bottom + 1)[:, None], np.zeros((bottom + 1, 2 * area.width), bool)
    dots[:, columns] = (rows >= top) & (rows <= base)
    if series.dashed and series.joined:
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
