"""Figure 2.5: the gradient bandit, with and without a baseline

The arms' true values are near +4. As in the book's plot, and unlike its equation 2.12, the baseline
includes the latest reward.
"""

from collections.abc import Iterator
from dataclasses import replace

from tuiplay.experiments.book.common.lines import curves, percent
from tuiplay.experiments.chart_data import Chart
from tuiplay.experiments.results import Sweep

TESTBED = dict(world="bandit,mean=4", steps=1000, runs=2000, measures=["optimal"])
SWEEPS = [dict(TESTBED, algo="gradient-bandit", baseline=[True, False], alpha=[0.1, 0.4])]


def panels(sweep: Sweep) -> Iterator[Chart]:
    lines = (
        replace(line, label=f"α {used.alpha:g}, {'with' if used.baseline else 'no'} baseline")
        for line, result in zip(curves(sweep, "optimal", percent), sweep, strict=True)
        for used in [result.setup.settings]
    )
    yield Chart("", "step", "% optimal", tuple(lines), (0, 100), ceiling=100)
