"""Example 6.2: TD(0) and Monte Carlo on the random walk"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tuiplay.experiments.book.common.lines import curves
from tuiplay.experiments.chart_data import Chart, Series
from tuiplay.experiments.results import Sweep
from tuiplay.simulation.exact import solve

WALK = dict(world="random-walk", initial_q=0.5)
MANY = dict(WALK, episodes=100, runs=100, measures=["error"])
SWEEPS = [
    *(dict(WALK, algo="td", alpha=0.1, episodes=k) for k in (1, 10, 100)),
    dict(MANY, algo="td", alpha=[0.05, 0.1, 0.15]),
    dict(MANY, algo="mc-prediction", alpha=[0.01, 0.02, 0.03, 0.04]),
]
STATES = np.arange(1, 6)


def panels(one: Sweep, ten: Sweep, hundred: Sweep, td: Sweep, mc: Sweep) -> Iterator[Chart]:
    values = {"at the start": np.full(7, 0.5)}
    values |= {f"after {r.episodes}": r.first("v") for r in (*one, *ten, *hundred)}
    lines = [
        Series(k, STATES, v[STATES], c, points=True) for c, (k, v) in enumerate(values.items())
    ]
    true = Series("true values", STATES, solve("random-walk").v[STATES], 6, True, points=True)
    names = tuple(zip("ABCDE", STATES.tolist(), strict=True))
    yield Chart(
        "One run of TD(0), by episodes",
        "state",
        "V",
        (*lines, true),
        (0, 1),
        (0.5, 5.5),
        x_ticks=names,
    )
    errors = (
        replace(line, dashed=sweep is mc, band=None, label=line.label.replace(" prediction", ""))
        for sweep in (td, mc)
        for line in curves(sweep, "error")
    )
    yield Chart("Mean of many runs", "episode", "RMS error", tuple(errors), (0, 0.25))
