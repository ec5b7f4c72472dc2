"""Example 6.6: SARSA and Q-learning on the cliff"""

from collections.abc import Iterator

from tuiplay.experiments.book.common.lines import curves
from tuiplay.experiments.chart_data import Chart
from tuiplay.experiments.results import Sweep

SWEEPS = [dict(world="cliff", algo=["sarsa", "q-learning"], alpha=0.5, episodes=500, runs=4000)]


def panels(sweep: Sweep) -> Iterator[Chart]:
    yield Chart("", "episode", "return per episode", curves(sweep, "return"), (-100, -10))
