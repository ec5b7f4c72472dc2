"""Figure 6.3: early and long-run return on the cliff, by step size"""

from collections.abc import Iterator
from dataclasses import replace

from tuiplay.experiments.book.common.lines import along
from tuiplay.experiments.chart_data import Chart
from tuiplay.experiments.results import Sweep

RULES = dict(world="cliff", algo=["sarsa", "q-learning", "expected-sarsa"], alpha="0.1:1:0.05")
SWEEPS = [
    dict(RULES, episodes=100, runs=50_000),
    dict(RULES, episodes=100_000, runs=10, keep="summary"),
]


def panels(early: Sweep, late: Sweep) -> Iterator[Chart]:
    lines = (
        replace(line, label=f"{line.label}, {sweep[0].episodes:,} episodes", dashed=sweep is early)
        for sweep in (early, late)
        for line in along(sweep, "alpha", "return")
    )
    yield Chart("", "α", "return per episode", tuple(lines), (-160, 0))
