"""Figure 10.3: one-step and 8-step semi-gradient SARSA on the mountain car"""

from collections.abc import Iterator
from dataclasses import replace

from tuiplay.experiments.book.common.car import CAR, learning, steps_taken
from tuiplay.experiments.chart_data import Chart
from tuiplay.experiments.results import Sweep

RUNS = dict(CAR, algo="n-step-sarsa", episodes=500, keep="curves")
SWEEPS = [dict(RUNS, n=1, alpha=0.5), dict(RUNS, n=8, alpha=0.3)]


def panels(*sweeps: Sweep) -> Iterator[Chart]:
    lines = (line for each in sweeps for line in steps_taken(each, "n = {n}, α = {alpha}/8"))
    return learning(tuple(replace(line, colour=k) for k, line in enumerate(lines)))
