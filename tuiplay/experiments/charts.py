"""Charts as data. The terminal, the playground and Matplotlib all draw these."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tuiplay.engine.settings import SETTINGS
from tuiplay.engine.storage import Array
from tuiplay.experiments.results import Result
from tuiplay.simulation.setups import Setup, varied

SYMBOLS = {
    "epsilon": "ε",
    "alpha": "α",
    "gamma": "γ",
    "lam": "λ",
    "n": "n",
    "kappa": "κ",
    "temperature": "τ",
}
MEASURE_WORDS = {
    "return": "return per episode",
    "final_return": "return, last 100 episodes",
    "steps": "steps per episode",
    "falls": "falls per episode",
}


@dataclass(frozen=True, eq=False)
class Series:
    label: str
    x: Array
    y: Array
    colour: int = 0
    dashed: bool = False
    band: tuple[Array, Array] | None = None
    faint: bool = False
    points: bool = False


@dataclass(frozen=True, eq=False)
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


def setting_words(name: str, value: Any) -> str:
    shown = "follows ε" if value is None else f"{value:g}" if isinstance(value, float) else value
    if name in ("world", "algo", "exploration", "trace"):
        return str(shown)
    return f"{SYMBOLS.get(name) or SETTINGS[name].label} {shown}"


def label_of(setup: Setup, names: Collection[str]) -> str:
    """The algorithm, and those of the named settings that it uses."""
    used = setup.in_effect
    words = [setting_words(name, used[name]) for name in names if name in used and name != "algo"]
    return ", ".join([setup.algorithm.title, *words])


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


def smoothed(values: Array, window: int) -> Array:
    """The mean of each value and those just before it, along the last axis."""
    if window <= 1:
        return values
    totals = np.cumsum(values, axis=-1, dtype=float)
    totals[..., window:] -= totals[..., :-window].copy()
    return np.asarray(totals / np.minimum(np.arange(1, values.shape[-1] + 1), window))


def swept_setting(setups: Sequence[Setup]) -> str | None:
    """The number that is best put on the x-axis: the one with most values, if it has three."""
    sizes = {}
    for name in varied(setups):
        values = {setup.in_effect[name] for setup in setups if name in setup.in_effect}
        if name != "seed" and all(isinstance(value, int | float) for value in values):
            sizes[name] = len(values)
    return max(sizes, key=sizes.__getitem__) if sizes and max(sizes.values()) > 2 else None


def chart_of(results: Sequence[Result]) -> Chart:
    setting = swept_setting([each.setup for each in results])
    if setting or results[0].plan.keep == "summary":
        return sweep_chart(results, setting or "alpha", results[0].setup.world.curve)
    return curves_chart(results, results[0].setup.world.curve)


def _title(results: Sequence[Result]) -> str:
    worlds = " and ".join(dict.fromkeys(each.setup.world.title for each in results))
    runs = min(each.runs for each in results)
    return f"{worlds}: " + (f"mean of {runs:,} runs, 95% bands" if runs > 1 else "one run")


def curves_chart(results: Sequence[Result], measure: str) -> Chart:
    names, series = varied([each.setup for each in results]), []
    episodes, runs = results[0].episodes, results[0].runs
    window = max(1, episodes // 500, min(episodes // 25, 1000 // runs))
    for colour, result in enumerate(results):
        if result.overflowed_runs:
            continue
        label, curve = label_of(result.setup, names), result.curve(_CURVES[measure])
        kept = slice((episodes - 1) % (stride := max(1, episodes // 2000)), None, stride)
        # The mean of the margins bounds the margin of the mean, so the band errs on the wide side.
        y, margin = smoothed(curve.mean, window)[kept], smoothed(curve.margin, window)[kept]
        band = (y - margin, y + margin) if runs > 1 else None
        series.append(Series(label, np.arange(1, episodes + 1)[kept], y, colour, band=band))
        if result.plan.evaluate_every and measure == "return":
            greedy = result.evaluated_episodes, result.mean_greedy_returns
            series.append(Series(f"{label}, greedy", *greedy, colour, dashed=True))
    y_label = MEASURE_WORDS[measure] + f", mean of {window:,}" * (window > 1)
    y_range = readable_range(each.y for each in series)
    return Chart(_title(results), "episode", y_label, tuple(series), y_range)


def grouped(results: Sequence[Result], setting: str) -> dict[str, list[Result]]:
    """The results that differ in `setting` alone, under their label."""
    names = [name for name in varied([each.setup for each in results]) if name != setting]
    groups: dict[str, list[Result]] = {}
    for result in results:
        groups.setdefault(label_of(result.setup, names), []).append(result)
    return groups


def sweep_chart(results: Sequence[Result], setting: str, measure: str) -> Chart:
    xs = [each.settings[setting] for each in results if each.settings.get(setting) is not None]
    series = []
    for colour, (label, group) in enumerate(grouped(results, setting).items()):
        points = [
            (x, *((math.nan, math.nan) if each.overflowed_runs else each.estimate(measure)))
            for each in group
            # An algorithm that ignores the setting is the same everywhere along it.
            for x in ([each.settings[setting]] if setting in each.settings else sorted(set(xs)))
        ]
        x, y, margin = np.array(sorted(points), float).reshape(-1, 3).T
        series.append(Series(label, x, y, colour, band=(y - margin, y + margin), points=True))
    y_label = MEASURE_WORDS[measure] + f", over {results[0].episodes:,}" * (
        measure != "final_return"
    )
    y_range = _without_outliers([each.y for each in series])
    return Chart(_title(results), SETTINGS[setting].label, y_label, tuple(series), y_range)


def _without_outliers(curves: list[Array]) -> tuple[float, float] | None:
    """Leave out points so far off that they would flatten the rest."""
    values = np.concatenate(curves)
    if len(values := values[np.isfinite(values)]) < 4:
        return None
    low, high = np.quantile(values, [0.25, 0.75])
    room = 3 * max(high - low, abs(np.median(values)))
    inside = (values >= low - room) & (values <= high + room)
    return None if inside.all() else (values[inside].min(), values[inside].max())


_CURVES = {"return": "returns", "steps": "lengths"}
