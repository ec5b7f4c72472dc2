"""Charts as data. The terminal, the playground and Matplotlib all draw these."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from tuiplay.engine.core.algorithm import setting_named
from tuiplay.engine.storage import Array
from tuiplay.engine.world import Grid
from tuiplay.records import readonly

BY_SYMBOL = ("epsilon", "alpha", "gamma", "lam", "n", "kappa", "temperature")
"""Settings that are known by the first word of their label."""


@readonly
class Series:
    label: str
    x: Array
    y: Array
    colour: int = 0
    dashed: bool = False
    band: tuple[Array, Array] | None = None
    faint: bool = False
    points: bool = False
    joined: bool = True
    """False for samples of something that may leap about between them."""


@readonly
class RouteMap:
    label: str
    grid: Grid
    states: tuple[int, ...]
    colour: int


@readonly
class Chart:
    title: str
    x_label: str
    y_label: str
    series: tuple[Series, ...]
    y_range: tuple[float, float] | None = None
    x_range: tuple[float, float] | None = None
    levels: tuple[tuple[str, float], ...] = ()
    """Horizontal reference lines."""
    marks: tuple[tuple[str, float], ...] = ()
    """Vertical ones."""
    maps: tuple[RouteMap, ...] = ()
    ceiling: float = math.inf
    """What y cannot exceed: 1 or 100 for a share."""
    log_x: bool = False
    x_ticks: tuple[tuple[str, float], ...] = ()
    """In place of round numbers."""
    log_y: bool = False
    """It needs a `y_range` above 0."""

    def __repr__(self) -> str:
        return f"<Chart {self.title!r}: {len(self.series)} series>"

    def numbers(self) -> dict[str, Any]:
        series = [{"label": each.label, "x": each.x, "y": each.y} for each in self.series]
        return {"title": self.title, "series": series}

    @property
    def y_bounds(self) -> tuple[float, float]:
        """What the y-axis stays within. It crosses zero only if something drawn does."""
        levels = np.array([level for _, level in self.levels])
        negative = any((y[np.isfinite(y)] < 0).any() for y in (levels, *(s.y for s in self.series)))
        unknown = not any(np.isfinite(each.y).any() for each in self.series)
        below = negative or (unknown and self.y_range and self.y_range[0] < 0)
        return -math.inf if below else 0.0, self.ceiling

    @property
    def labels(self) -> list[str]:
        """Of the series. Those that are named alike are numbered."""
        names = [each.label for each in self.series]
        counts = Counter(filter(None, names))
        return [
            f"{name} #{names[: k + 1].count(name)}" if counts[name] > 1 else name
            for k, name in enumerate(names)
        ]


def setting_words(name: str, value: Any) -> str:
    shown = "follows ε" if value is None else f"{value:.12g}" if isinstance(value, float) else value
    if name in ("world", "algo", "exploration", "trace"):
        return str(shown)
    label = setting_named(name).label
    if isinstance(value, bool):
        return label if value else f"{'not' if label.endswith('ed') else 'no'} {label}"
    return f"{label.split()[0] if name in BY_SYMBOL else label} {shown}"


def readable_range(curves: Iterable[Array], levels: Iterable[float] = ()) -> tuple[float, float]:
    """A range that shows where learning settles, and lets the first huge losses run off it."""
    settled, everything = list(levels), list(levels)
    for curve in curves:
        values = curve[np.isfinite(curve)]
        if len(values):
            settled += np.quantile(values[len(values) // 4 :], [0.25, 0.75]).tolist()
            everything += values.min(), values.max()
    if not everything:
        return 0.0, 1.0
    low, high = min(settled), max(settled)
    room = max(0.7 * (high - low), 0.7 * max(abs(low), abs(high)))
    return max(min(everything), low - room), min(max(everything), high + room)


def ticks(low: float, high: float, most: int) -> list[float]:
    """Round numbers between low and high, no more than `most` of them."""
    rough = (high - low) / max(1, most)
    if not rough > 0 or not math.isfinite(rough):
        return [low]
    unit = 10.0 ** math.floor(math.log10(rough))
    for step in (unit * factor for factor in (1, 2, 5, 10, 20, 50)):
        found = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
        if len(found) <= most:
            return [k * step for k in found]
    return [low]


def log_ticks(low: float, high: float) -> list[tuple[str, float]]:
    powers = range(math.ceil(math.log10(low) - 1e-9), math.floor(math.log10(high) + 1e-9) + 1)
    return [(f"{10.0**k:,g}" if -4 < k < 5 else f"1e{k}", 10.0**k) for k in powers]


def log_steps(low: float, high: float) -> list[float]:
    """Round numbers for a log axis: the powers of ten, and some between if those are few."""
    factors = (1, 2, 4) if high <= 100 * low else (1,)
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    return [y for k in powers for factor in factors if low <= (y := factor * 10.0**k) <= high]


def smoothed(values: Array, window: int) -> Array:
    """The mean of each value and those just before it, along the last axis."""
    if window <= 1:
        return values
    totals = np.cumsum(values, axis=-1, dtype=float)
    totals[..., window:] -= totals[..., :-window].copy()
    return np.asarray(totals / np.minimum(np.arange(1, values.shape[-1] + 1), window))
