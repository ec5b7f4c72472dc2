"""Figure 11.2: instability on Baird's counterexample"""

from collections.abc import Iterator

from tuiplay.experiments.book.common.baird import weights_over_time
from tuiplay.experiments.chart_data import Chart
from tuiplay.experiments.results import Sweep

BAIRD = dict(world="baird", alpha=0.01, max_steps=1000)
SWEEPS = [dict(BAIRD, algo="td", steps=1000), dict(BAIRD, algo="expected-td", episodes=1000)]


def panels(sampled: Sweep, expected: Sweep) -> Iterator[Chart]:
    for title, unit, sweep in (
        ("Semi-gradient off-policy TD", "step", sampled),
        ("Semi-gradient DP", "sweep", expected),
    ):
        lines = tuple(line for result in sweep for line in weights_over_time(result))
        yield Chart(title, unit, "weight", lines, (0, max([350, *(s.y.max() for s in lines)])))
