"""Figure 2.3: optimistic initial values"""

from collections.abc import Iterator

from tuiplay.experiments.book.common.lines import close_up, curves, named, percent
from tuiplay.experiments.chart_data import Chart
from tuiplay.experiments.results import Sweep

TESTBED = dict(world="bandit", steps=1000, runs=2000, measures=["optimal"])
SWEEPS = [
    dict(TESTBED, algo="constant-alpha", alpha=0.1, initial_q=5, epsilon=0),
    dict(TESTBED, algo="constant-alpha", alpha=0.1, initial_q=0, epsilon=0.1),
]


def panels(optimist: Sweep, realist: Sweep) -> Iterator[Chart]:
    lines = {
        "optimistic: Q₁ 5, ε 0": curves(optimist, "optimal", percent),
        "realistic: Q₁ 0, ε 0.1": curves(realist, "optimal", percent),
    }
    yield (whole := Chart("All steps", "step", "% optimal", named(lines), (0, 100), ceiling=100))
    yield close_up(whole, 50)
