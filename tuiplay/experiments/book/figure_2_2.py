"""Figure 2.2: greedy and ε-greedy choices on the 10-armed testbed"""

from collections.abc import Iterator

from tuiplay.experiments.book.common.lines import curves, percent
from tuiplay.experiments.chart_data import Chart
from tuiplay.experiments.results import Sweep

TESTBED = dict(world="bandit", steps=1000, runs=2000, measures=["optimal"])
SWEEPS = [dict(TESTBED, algo="sample-average", epsilon=[0.1, 0.01, 0])]
BEST_OF_TEN = 1.5388
"""The mean of the greatest of ten draws from N(0, 1)."""


def panels(sweep: Sweep) -> Iterator[Chart]:
    best = (("best arm", BEST_OF_TEN),)
    yield Chart("Reward", "step", "mean reward", curves(sweep, "return"), (0, 1.6), levels=best)
    optimal = curves(sweep, "optimal", percent)
    yield Chart("Optimal actions", "step", "% optimal", optimal, (0, 100), ceiling=100)
