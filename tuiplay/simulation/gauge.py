"""A measure over a learner's whole past, taken by a second learner that replays it."""

from array import array
from dataclasses import replace
from itertools import zip_longest
from typing import Any

import numpy as np

from tuiplay.engine.core.declarations import Context
from tuiplay.engine.core.loop import Probe
from tuiplay.engine.probes.measure import each_reading, measure_named, new_readings
from tuiplay.rules.setup import Setup
from tuiplay.simulation.learner import LEDGER_ROWS, Learner
from tuiplay.simulation.timeline import NO_TABLES, Timeline

IN_LEDGER = {"return": "returns", "length": "lengths"}


class Gauge(Learner):
    """Its curve has the measure in place of the discounted return. That is NaN before the past
    begins, and under a setup with no exact answer; the measure then starts afresh."""

    def __init__(self, past: Timeline, name: str, keep: bool = False) -> None:
        """With `keep`, `values` has a reading for each episode since `first`."""
        self.name, self.first, self._names = name, past.checkpoints[0], list[str]()
        self.values = array("d") if keep else None
        self.refusal = ""
        """Why the present setup cannot be measured, if it cannot."""
        _require_repeatable(past)
        changes = past.changes[: self.first.changes]
        super().__init__(Timeline(past.origin, changes, {}, [self.first], table_stride=NO_TABLES))
        if name not in IN_LEDGER and measure_named(name):
            self._names = [name]
        self.restore(replace(self.first, curve=self.first.curve.without("discounted")))
        self.timeline.checkpoints = [self.checkpoint()]

    def follow(self, past: Timeline, step: int, seconds: float | None = None) -> None:
        """Go to that step of a timeline that begins with `first`, or as far as time allows."""
        _require_repeatable(past)
        own, valid = self.timeline, self.steps
        forks = [at for at, _ in own.drives.items() ^ past.drives.items()]
        for pair in zip_longest(own.changes, past.changes):
            forks += [change.step for change in pair if change and pair[0] is not pair[1]]
        if forks:
            own.changes, own.drives = list(past.changes), dict(past.drives)
            own.forget_states_after(fork := max(min(forks), self.first.step))
            valid = min(valid, fork)
        nearest = own.checkpoint_for(step)
        if not nearest.step <= self.steps <= min(step, valid):
            self.collect()
            self.restore(nearest)
        self.apply_changes()
        self.run_until(step=step, seconds=seconds)
        self.collect()

    def collect(self, cut: bool = False) -> None:
        ledger, reading = self.run.ledger, next(each_reading(self.run.measures), None)
        if not reading:
            np.asarray(self.watch.values)[: ledger.rows] = np.nan
        if self.values is not None and ledger.rows:
            column: Any = (reading or self.watch).values
            column = getattr(ledger, IN_LEDGER.get(self.name, ""), column)
            end = self.run.episodes - self.first.curve.episodes
            self.values[end - ledger.rows : end] = array("d", column[: ledger.rows])
        super().collect(cut)

    def _context(self, setup: Setup) -> Context:
        context = super()._context(setup)
        try:
            probe, self.refusal = new_readings(self._names, context, LEDGER_ROWS), ""
        except ValueError as error:
            probe, self.refusal = Probe(), str(error)
        if self._names and type(probe) is not type(self.run.measures):
            self.run.measures = probe
        return context


def _require_repeatable(past: Timeline) -> None:
    for changes in range(past.checkpoints[0].changes, len(past.changes) + 1):
        if (rule := past.setup_after(changes).algorithm).draws_at_random:
            raise ValueError(f"{rule.name} has random numbers of its own, so it cannot be replayed")
