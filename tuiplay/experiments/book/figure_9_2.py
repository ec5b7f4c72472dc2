"""Figure 9.2: bootstrapping with groups of states on the 1,000-state walk"""

from collections.abc import Iterator
from dataclasses import replace

from tuiplay.experiments.book.common.walks import WALKS, early_error, staircase
from tuiplay.experiments.chart_data import Chart
from tuiplay.experiments.results import Sweep

SWEEPS = [
    dict(world="long-walk", algo="td", alpha=2e-4, episodes=100_000),
    dict(WALKS, world="long-walk", algo="n-step-td", groups=20, n=[2**k for k in range(10)]),
]


def panels(td: Sweep, n_step: Sweep) -> Iterator[Chart]:
    yield replace(staircase(td, "TD(0) fixed point"), title="TD(0), 10 groups")
    yield replace(next(early_error(n_step)), title="n-step TD, 20 groups")
