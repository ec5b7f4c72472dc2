"""Figure 8.2: planning speeds up learning in a maze"""

from collections.abc import Iterator

from tuiplay.experiments.book.common.lines import curves
from tuiplay.experiments.chart_data import Chart
from tuiplay.experiments.results import Sweep

SWEEPS = [
    dict(world="maze", algo="dyna-q", planning_steps=[0, 5, 50], alpha=0.1, episodes=50, runs=30)
]


def panels(sweep: Sweep) -> Iterator[Chart]:
    # As in the book, without the first: it is a random walk, however much is planned.
    yield Chart("", "episode", "steps per episode", curves(sweep, "length", first=2), (0, 800))
