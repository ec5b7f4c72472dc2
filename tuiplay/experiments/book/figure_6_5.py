"""Figure 6.5: maximization bias"""

from collections.abc import Iterator

from tuiplay.experiments.book.common.lines import curves
from tuiplay.experiments.chart_data import Chart
from tuiplay.experiments.results import Sweep

RULES = ["q-learning", "double-q"]
SWEEPS = [dict(world="max-bias", algo=RULES, alpha=0.1, episodes=300, runs=10_000)]


def panels(sweep: Sweep) -> Iterator[Chart]:
    # Going left takes two steps, and going right one.
    left = curves(sweep, "length", lambda steps: 100 * (steps - 1))
    best = (("best at this ε", 5),)
    yield Chart(
        "", "episode", "% of episodes that go left", left, (0, 100), levels=best, ceiling=100
    )
