"""Figure 9.1: gradient Monte Carlo with ten groups on the 1,000-state walk"""

from collections.abc import Iterator

from tuiplay.experiments.book.common.walks import STATES, staircase
from tuiplay.experiments.chart_data import Chart, Series
from tuiplay.experiments.results import Sweep
from tuiplay.simulation.exact import solve

SWEEPS = [dict(world="long-walk", algo="mc-prediction", alpha=2e-5, episodes=100_000)]


def panels(sweep: Sweep) -> Iterator[Chart]:
    yield staircase(sweep, "best fit")
    mu = 100 * solve("long-walk").mu[STATES]
    title = f"Where time is spent. The start's {mu.max():.2f}% is off the scale"
    yield Chart(title, "state", "μ, %", (Series("", STATES, mu, 3),), (0, 0.25), (1, 1000))
