"""The episodes of a batch, taken from its ledger, so that a long run needs no room for them all."""

from typing import Any

import numpy as np

from tuiplay.engine.core.batch import Batch
from tuiplay.engine.probes.measure import each_reading
from tuiplay.engine.storage import Array, array
from tuiplay.experiments.plans import Plan

FINAL_EPISODES = 100


class Episodes:
    """Each list has the returns, lengths and falls, and then each measure, with a row for each run.

    Only a batch of one run is ever taken in several parts.
    """

    def __init__(self, plan: Plan) -> None:
        self.count = 0
        self.totals: list[Array] = []
        self.final: list[Array] = []
        """Those of the last episodes."""
        self._x, self._parts = plan.x if plan.keep == "log" else None, list[list[Array]]()
        self._wanted, self._bandit = plan.keep != "summary", plan.setups[0].world.bandit

    def take(self, batch: Batch) -> None:
        """This empties the ledger."""
        run, ledger = batch.run, batch.run.ledger
        columns: list[Any] = [ledger.returns, ledger.lengths, ledger.falls]
        columns += (each.values for each in each_reading(run.measures))
        new = [array(each)[: ledger.rows].reshape(batch.count, -1) for each in columns]
        if self._bandit:  # Each episode is one step with no fall, which need not be read.
            new[1], new[2] = (np.broadcast_to(k, new[0].shape) for k in (1, 0))
        totals = [e.sum(axis=1) if e.strides[1] else e[:, 0] * e.shape[1] for e in new]
        for k, each in enumerate(each_reading(run.measures), 3):
            if each.measure.PER_STEP and not self._bandit:
                totals[k] = (new[k] * new[1]).sum(axis=1)
        final = [each[:, -FINAL_EPISODES:] for each in new]
        if self.count:
            totals = list(map(np.add, self.totals, totals))
            final = list(map(np.hstack, zip(self.final, final, strict=True)))
        self.totals, self.final = totals, [each[:, -FINAL_EPISODES:] for each in final]
        if batch.done < batch.count:  # The ledger will be written over.
            self.final = [each.copy() for each in self.final]
        before, self.count, ledger.rows = self.count, self.count + new[0].shape[1], 0
        if (x := self._x) is not None:
            new = [each[:, x[(x > before) & (x <= self.count)] - before - 1] for each in new]
        self._parts += [new] * self._wanted

    @property
    def kept(self) -> list[Array]:
        """At each point of the plan; nothing if it keeps only a summary."""
        parts = zip(*self._parts, strict=True)
        return [np.hstack(each) if each[1:] else each[0] for each in parts]
