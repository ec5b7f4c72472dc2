"""Figure 12.10: early learning of SARSA(λ) on the mountain car, by α and λ

Traces are replacing. Every setting is run, with episodes cut at 5,000 steps.
"""

from collections.abc import Iterator

from tuiplay.experiments.book.common.car import EARLY, early_steps
from tuiplay.experiments.chart_data import Chart
from tuiplay.experiments.results import Sweep

LAMBDAS = [0, 0.68, 0.84, 0.92, 0.96, 0.98, 0.99]
SWEEPS = [dict(EARLY, algo="sarsa-lambda", lam=LAMBDAS, alpha="0.2:1.8:0.2")]


def panels(sweep: Sweep) -> Iterator[Chart]:
    return early_steps(sweep, (170, 300))
