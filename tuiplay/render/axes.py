"""Where a chart's numbers go on a canvas."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tuiplay.engine.storage import Array
from tuiplay.experiments.chart_data import Chart, log_steps
from tuiplay.render import words

RIM = 0.375
"""A row is four dots tall, so its middle is three eighths of a row from its outer dots."""


class Axes(NamedTuple):
    left: int
    top: int
    width: int
    height: int
    x_range: tuple[float, float]
    y_range: tuple[float, float]
    y_ticks: Sequence[float] = ()
    log_x: bool = False
    log_y: bool = False

    def contains(self, column: int, row: int) -> bool:
        """Whether a cell of the canvas lies in the data area."""
        return 0 <= column - self.left < self.width and 0 <= row - self.top < self.height

    def dot_x(self, x: Array | float) -> Array:
        low, high = self.x_range
        if self.log_x:
            x, low, high = np.log(x), math.log(low), math.log(high)
        return np.asarray((x - low) / (high - low) * (2 * self.width - 1))

    def dot_y(self, y: Array | float) -> Array:
        low, high = self.y_range
        if self.log_y:
            y, low, high = np.log(np.maximum(y, low / 10)), math.log(low), math.log(high)
        return np.asarray((high - y) / (high - low) * (4 * self.height - 1))

    def cell(self, x: float, y: float) -> tuple[int, int]:
        """Counted from the corner of the data area."""
        row = np.clip(np.nan_to_num(self.dot_y(y)), -4, 4 * self.height)
        return round(float(self.dot_x(x))) // 2, round(float(row)) // 4

    def x_at(self, column: int) -> float:
        low, high = self.x_range
        return low + (high - low) * min(1, max(0, (column - self.left) / max(1, self.width - 1)))


def fitted_axes(chart: Chart, top: int, rows: int, width: int, label_width: int) -> Axes:
    """Axes from row `top` of a frame whose inside is `width` wide, to the right of their labels."""
    if chart.log_y and chart.y_range:
        ticks = log_steps(*chart.y_range)
        label_width = max(label_width, 0, *map(len, words.ticks(ticks)))
        even = replace(chart, log_y=False, y_range=(0, 1), ceiling=math.inf)
        axes = fitted_axes(even, top, rows, width, label_width)
        return axes._replace(y_range=chart.y_range, y_ticks=ticks, log_y=True)
    floor, ceiling = chart.y_bounds
    levels = np.array([level for _, level in chart.levels])
    low, high = chart.y_range or _extent([levels, *(each.y for each in chart.series)])
    low, high = _padded(min(max(low, floor), ceiling), min(max(high, floor), ceiling))
    per_row, gap = _row_size(max(low, floor), high := min(high, ceiling), rows := max(1, rows))
    first = math.ceil(high / per_row - RIM)
    last = first - rows + 1
    if last * per_row < floor:  # Spare rows go above, or are left out if they cannot.
        first, last = rows - 1, 0
    if first * per_row > ceiling:
        first = math.ceil(ceiling / per_row - RIM)
    values = (row * per_row for row in range(first, last - 1, -1) if row % gap == 0)
    ticks = [tick for tick in values if tick <= ceiling * (1 + 1e-9)]
    left, height = max(label_width, 0, *map(len, words.ticks(ticks))) + 1, first - last + 1
    start, end = chart.x_range or _extent([each.x for each in chart.series])
    start = start or float(chart.log_x)
    before, after = _padded(start, end)
    x_range = before if start < 0 else max(0, before), after
    x_range = (start, max(end, 2 * start)) if chart.log_x else x_range
    y_range = (last - RIM) * per_row, (first + RIM) * per_row
    top += rows - height
    return Axes(1 + left, top, width - left, height, x_range, y_range, ticks, chart.log_x)


def _row_size(low: float, high: float, rows: int) -> tuple[float, int]:
    """The least that a row can span, and the rows between ticks, if round ticks fall on rows."""
    unit = 10.0 ** math.floor(math.log10((high - low) / rows))
    gaps = (1,) if rows < 4 else (1, 2) if rows < 7 else (2, 3, 4) if rows < 18 else (3, 4, 5)
    steps = [unit * factor for factor in (1, 2, 2.5, 5, 10, 20, 25, 50, 100, 1000)]
    return min(
        (per_row, gap)
        for gap in gaps
        for per_row in (step / gap for step in steps)
        if (math.ceil(high / per_row - RIM) - rows + 1 - RIM) * per_row <= low
        or per_row > 4 * (high - low)
    )


def _extent(arrays: Sequence[Array]) -> tuple[float, float]:
    values = np.concatenate([[], *arrays])
    values = values[np.isfinite(values)]
    return (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)


def _padded(low: float, high: float) -> tuple[float, float]:
    room = max(1.0, abs(low) / 10) if high - low <= 1e-9 * abs(low) + 1e-300 else 0.0
    return low - room, high + room
