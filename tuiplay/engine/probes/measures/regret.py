"""The sum so far of v*(S) − q*(S, A)."""

from typing import Any

import numpy as np

from tuiplay.engine.core.declarations import Context, derived
from tuiplay.engine.core.loop import Run
from tuiplay.engine.given import TIE, solved
from tuiplay.engine.probes.measure import Measure
from tuiplay.engine.storage import Table, view


def gaps(context: Context) -> Table[float]:
    """v* − q*, with a row for each state in each phase. What is only rounding is 0."""
    gamma = None if context.algorithm.differential else context.settings.gamma
    q = np.concatenate([each.q for each in solved(context.world, 0.0, gamma)])
    v = q.max(axis=1, keepdims=True)
    with np.errstate(invalid="ignore"):
        table: Table[float] = view(np.where(v - q > TIE * np.abs(v), v - q, 0.0))
    return table


class Regret(Measure):
    WORDS = "regret so far"
    LOWER_IS_BETTER = CUMULATIVE = BY_GAMMA = True
    gap: Table[float] = derived(gaps)
    total: float = 0.0

    def moved(self, run: Run) -> None:
        self.total += self.gap[run.world.phase * run.world.states + run.last.S, run.last.A]

    def read(self, run: Run) -> float:
        return self.total


class RegretOnBandit(Regret):
    gap: Table[float] = derived(lambda _: 0)

    def moved(self, run: Any) -> None:
        self.total += run.world.best - run.world.true_values[run.last.A]
