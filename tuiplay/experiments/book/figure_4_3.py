"""Figure 4.3: value iteration on the gambler's problem

Most capitals have several optimal stakes, so the book's policy is one of many. These are the
least and the greatest.
"""

from collections.abc import Iterator

import numpy as np

from tuiplay.engine.given import TIE
from tuiplay.engine.routes import greedy_mask
from tuiplay.experiments.chart_data import Chart, Series
from tuiplay.simulation.simulation import Simulation

CAPITAL = np.arange(1, 100)


def panels() -> Iterator[Chart]:
    planner, lines = Simulation("gambler", "value-iteration"), []
    for k, sweeps in enumerate((1, 2, 3, 32, 64)):
        planner.run_episodes(sweeps - planner.episodes)
        label = f"sweep {sweeps}" if sweeps < 64 else "final"
        lines.append(Series(label, CAPITAL, planner.v[CAPITAL], k, dashed=sweeps == 64))
    yield Chart("values", "capital", "chance of winning", tuple(lines), ceiling=1)
    optimal = [np.flatnonzero(row) + 1 for row in greedy_mask(planner.q[CAPITAL], TIE)]
    least, most = np.array([(stakes[0], stakes[-1]) for stakes in optimal]).T
    stakes = Series("least", CAPITAL, least), Series("greatest", CAPITAL, most, 1, dashed=True)
    yield Chart("optimal stakes", "capital", "stake", stakes)
