"""Figure 8.5: a shortcut opens"""

from collections.abc import Iterator

from tuiplay.experiments.book.common.lines import changes, reward_so_far
from tuiplay.experiments.chart_data import Chart
from tuiplay.experiments.results import Sweep

STEPS = 6000
RULES = dict(algo=["dyna-q", "dyna-q-plus"], alpha=1, planning_steps=50, kappa=1e-3)
# No episode is shorter than 10 steps, so these cover the whole axis.
SWEEPS = [dict(RULES, world="shortcut-maze", episodes=STEPS // 10, runs=30, keep="runs")]


def panels(sweep: Sweep) -> Iterator[Chart]:
    earned = reward_so_far(sweep, STEPS)
    yield Chart("", "time steps", "cumulative reward", earned, marks=changes(sweep))
