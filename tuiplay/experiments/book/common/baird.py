"""The weights of Baird's counterexample as lines, for the figures and the playground."""

from functools import lru_cache

import numpy as np

from tuiplay.engine.storage import Array
from tuiplay.experiments.book.common.lines import Lines
from tuiplay.experiments.chart_data import Series
from tuiplay.experiments.results import Result
from tuiplay.simulation.simulation import Simulation

NAMES = "w₁–w₆", "w₇", "w₈"


def weight_lines(x: Array, w: Array, names: tuple[str, ...] = NAMES) -> Lines:
    """One for each column. The first six share a name and a colour, as in the book."""
    return tuple(
        Series(names[max(0, k - 5)] * (k >= 5), x, y, max(0, k - 5)) for k, y in enumerate(w.T)
    )


@lru_cache(maxsize=4)
def weights_over_time(result: Result) -> Lines:
    """Those of run 0, which a simulation repeats exactly, from the start on."""
    replay, x = Simulation.of(result.setup), np.append(0, result.plan.x)
    go_on = replay.run_steps if result.plan.unit == "step" else replay.run_episodes
    past = [replay.w]
    for gap in np.diff(x).tolist():
        go_on(gap)
        past.append(replay.w)
    return weight_lines(x, np.array(past))
