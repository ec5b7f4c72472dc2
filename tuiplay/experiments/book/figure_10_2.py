"""Figure 10.2: semi-gradient SARSA on the mountain car, at three step sizes"""

from collections.abc import Iterator

from tuiplay.experiments.book.common.car import CAR, learning, steps_taken
from tuiplay.experiments.chart_data import Chart
from tuiplay.experiments.results import Sweep

SWEEPS = [dict(CAR, algo="sarsa", alpha=[0.1, 0.2, 0.5], episodes=500, keep="curves")]


def panels(sweep: Sweep) -> Iterator[Chart]:
    return learning(steps_taken(sweep, "α = {alpha}/8"))
