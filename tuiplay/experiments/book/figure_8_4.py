"""Figure 8.4: the way is blocked"""

from collections.abc import Iterator

from tuiplay.experiments.book.common.lines import changes, reward_so_far
from tuiplay.experiments.chart_data import Chart
from tuiplay.experiments.results import Sweep

STEPS = 3000
RULES = dict(algo=["dyna-q", "dyna-q-plus"], alpha=1, planning_steps=10, kappa=1e-4)
# No episode is shorter than 10 steps, so these cover the whole axis.
SWEEPS = [dict(RULES, world="blocking-maze", episodes=STEPS // 10, runs=30, keep="runs")]


def panels(sweep: Sweep) -> Iterator[Chart]:
    earned = reward_so_far(sweep, STEPS)
    yield Chart("", "time steps", "cumulative reward", earned, marks=changes(sweep))
