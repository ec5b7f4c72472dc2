"""Figure 10.4: early learning of n-step SARSA on the mountain car, by α and n

Every setting is run, with episodes cut at 5,000 steps. Long returns diverge at large α, and their
lines leave the top.
"""

from collections.abc import Iterator

from tuiplay.experiments.book.common.car import EARLY, early_steps
from tuiplay.experiments.chart_data import Chart
from tuiplay.experiments.results import Sweep

SWEEPS = [dict(EARLY, algo="n-step-sarsa", n=[1, 2, 4, 8, 16], alpha="0.1:1.6:0.1")]


def panels(sweep: Sweep) -> Iterator[Chart]:
    return early_steps(sweep, (210, 300))
