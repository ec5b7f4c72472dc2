"""Figure 9.10: one tiling and fifty on the 1,000-state walk"""

from collections.abc import Iterator
from dataclasses import replace

from tuiplay.experiments.book.common.lines import curves
from tuiplay.experiments.book.common.walks import LONG_RUNS
from tuiplay.experiments.chart_data import Chart
from tuiplay.experiments.results import Sweep
from tuiplay.simulation.exact import solve

NAMES = {1: "one tiling", 50: "50 tilings"}
SWEEPS = [dict(LONG_RUNS, features="tiles", tiles=5, tilings=list(NAMES), alpha=1e-4)]


def panels(sweep: Sweep) -> Iterator[Chart]:
    pairs = zip(curves(sweep, "weighted_error"), sweep, strict=True)
    lines = (replace(line, label=NAMES[r.settings["tilings"]]) for line, r in pairs)
    least = solve("long-walk", features="tiles", tiles=5, tilings=1).best_fit.error
    levels = (("best fit of one tiling", least),)
    yield Chart("", "episode", "√VE", tuple(lines), (0, 0.42), levels=levels)
