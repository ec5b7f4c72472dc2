"""Figure 2.4: upper confidence bounds against ε-greedy

UCB tries each arm once, and at step 11 pulls the one that paid most. It then falls behind again
while it tries the others, and leads for good only after some dozens of steps.
"""

from collections.abc import Iterator

from tuiplay.experiments.book.common.lines import close_up, curves, named
from tuiplay.experiments.chart_data import Chart
from tuiplay.experiments.results import Sweep

TESTBED = dict(world="bandit", steps=1000, runs=2000)
SWEEPS = [dict(TESTBED, algo="ucb", c=2), dict(TESTBED, algo="sample-average", epsilon=0.1)]


def panels(ucb: Sweep, greedy: Sweep) -> Iterator[Chart]:
    lines = {"UCB, c 2": curves(ucb, "return"), "ε-greedy, ε 0.1": curves(greedy, "return")}
    yield (whole := Chart("All steps", "step", "mean reward", named(lines), (-0.1, 1.6)))
    yield close_up(whole, 50)
