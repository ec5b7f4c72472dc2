"""Figure 2.4: upper confidence bounds against ε-greedy"""

from collections.abc import Iterator

from tuiplay.experiments.chart_data import Chart
from tuiplay.experiments.lines import curves, named
from tuiplay.experiments.results import Sweep

RULES = ["ucb", "sample-average"]
SWEEPS = [dict(world="bandit", algo=RULES, c=2, epsilon=0.1, steps=1000, runs=2000)]


def panels(sweep: Sweep) -> Iterator[Chart]:
    lines = {"UCB, c 2": curves(sweep, "return")[:1], "ε-greedy, ε 0.1": curves(sweep, "return")[1:]}
    yield Chart("", "step", "mean reward", named(lines), (-0.1, 1.6))
