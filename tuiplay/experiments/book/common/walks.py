"""What the figures on the random walks share."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tuiplay.experiments.book.common.lines import along
from tuiplay.experiments.chart_data import Chart, Series
from tuiplay.experiments.results import Sweep
from tuiplay.simulation.exact import solve

WALKS: dict[str, object] = {
    "world": "random-walk,states=19,left=-1",
    "alpha": ["0.002:0.008:0.002", "0.01:0.1:0.01", "0.125:1:0.025"],
    "episodes": 10,
    "runs": 100,
    "measures": ["error"],
    "keep": "summary",
}
LAMBDAS = [0, 0.4, 0.8, 0.9, 0.95, 0.975, 0.99, 1]
STATES = np.arange(1, 1001)
LONG_RUNS = {
    "world": "long-walk",
    "algo": "mc-prediction",
    "episodes": 5000,
    "runs": 30,
    "measures": ["weighted_error"],
    "keep": "curves",
}


def early_error(sweep: Sweep) -> Iterator[Chart]:
    lines = (
        replace(line, label=line.label.rpartition(", ")[2], points=False, band=None)
        for line in along(sweep, "alpha", "error")
    )
    yield Chart("", "α", "RMS error, first 10 episodes", tuple(lines), (0.25, 0.55), (0, 1))


def staircase(sweep: Sweep, heading_for: str) -> Chart:
    """What one run learned in the long walk, with the truth and one of the exact fits."""
    exact = solve("long-walk")
    lines = [Series("true values", STATES, exact.v[STATES], 1)]
    lines += [Series(r.setup.algorithm.title, STATES, r.first("v")[STATES]) for r in sweep]
    fit = exact.approximation.fits[heading_for]
    lines += [Series(f"{heading_for}, √VE {fit.error:.3f}", STATES, fit.v[STATES], 2, dashed=True)]
    return Chart("", "state", "value", tuple(lines), (-1, 1), (1, 1000))
