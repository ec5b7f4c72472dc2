"""Figure 2.6: a parameter study of four bandit algorithms"""

from collections.abc import Iterator

from tuiplay.experiments.book.common.lines import along, named
from tuiplay.experiments.chart_data import Chart
from tuiplay.experiments.results import Sweep


def powers(first: int, last: int) -> list[float]:
    return [2.0**k for k in range(first, last + 1)]


TESTBED = dict(world="bandit", steps=1000, runs=2000, keep="summary")
SWEEPS = [
    dict(TESTBED, algo="sample-average", epsilon=powers(-7, -2)),
    dict(TESTBED, algo="gradient-bandit", alpha=powers(-5, 1)),
    dict(TESTBED, algo="ucb", c=powers(-4, 2)),
    dict(TESTBED, algo="constant-alpha", alpha=0.1, epsilon=0, initial_q=powers(-2, 2)),
]


def panels(greedy: Sweep, gradient: Sweep, ucb: Sweep, optimist: Sweep) -> Iterator[Chart]:
    lines = {
        "ε-greedy, by ε": along(greedy, "epsilon", "return"),
        "gradient, by α": along(gradient, "alpha", "return"),
        "UCB, by c": along(ucb, "c", "return"),
        "optimistic greedy, by Q₀": along(optimist, "initial_q", "return"),
    }
    ticks = tuple((f"1/{1 / x:g}" if x < 1 else f"{x:g}", x) for x in powers(-7, 2))
    y_label = "mean reward over the first 1,000 steps"
    yield Chart("", "setting", y_label, named(lines), (1, 1.55), log_x=True, x_ticks=ticks)
