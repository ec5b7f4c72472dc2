"""Example 6.5: SARSA in the windy gridworld"""

from collections.abc import Iterator

import numpy as np

from tuiplay.experiments.chart_data import Chart, Series
from tuiplay.experiments.results import Sweep

SWEEPS = [dict(world="windy", algo="sarsa", alpha=0.5, episodes=170, runs=100)]


def panels(sweep: Sweep) -> Iterator[Chart]:
    for result in sweep:
        steps, episodes = result.mean_lengths.cumsum(), np.arange(1.0, result.episodes + 1)
        yield Chart("", "time steps", "episodes", (Series("SARSA", steps, episodes),))
