"""Figure 10.5: differential SARSA on the access-control queue

A is accept, R is reject, and a dot is a tie. A star marks any choice that is not the exact best.
The best rate is 2.748, or 2.647 with ε = 0.1. The estimate avg R wobbles by about 0.2, and the
book's is 2.31.
States with many free servers are rare, so their values and choices are barely learned.
"""

from collections.abc import Iterator

import numpy as np

from tuiplay.experiments.chart_data import Chart, Series
from tuiplay.experiments.results import Sweep
from tuiplay.experiments.sheet_data import Heat, Panel
from tuiplay.worlds.built_in.access_control import PRIORITIES, SERVERS

STEPS = 2_000_000
SWEEPS = [dict(world="access-control", steps=STEPS, max_steps=STEPS, keep="summary")]
FREE = np.arange(SERVERS + 1)


def panels(sweep: Sweep) -> Iterator[Panel]:
    from tuiplay.engine.solver.rates import best_for_rate

    for result in sweep:
        q, best = (
            each.reshape(len(PRIORITIES), len(FREE), -1)
            for each in (result.first("q"), best_for_rate(result.phase.mdp, 0.0).q)
        )
        accepts, right = q.argmax(axis=2)[:, 1:], best.argmax(axis=2)[:, 1:]
        marks = np.char.add(np.where(accepts, "A", "R"), np.where(accepts == right, "", "*"))
        marks = np.where(q[:, 1:, 0] == q[:, 1:, 1], "·", marks)
        axes = PRIORITIES, FREE[1:].tolist(), "free servers", "priority"
        yield Heat("Policy", 1.0 * accepts, marks.tolist(), 0, *axes, (0, 1))
        lines = (
            Series(f"priority {priority}", FREE, values, k, points=True)
            for k, (priority, values) in enumerate(zip(PRIORITIES, q.max(axis=2), strict=True))
        )
        title = f"Differential values, with avg R = {result.first('R_bar'):.2f}"
        yield Chart(title, "free servers", "value of the best action", tuple(lines))
