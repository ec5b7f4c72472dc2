"""Running a plan on threads or on any executor, and reducing results as they arrive."""

from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from tuiplay.engine.settings import count
from tuiplay.engine.storage import Array
from tuiplay.experiments.machine import cores
from tuiplay.experiments.pieces import Monitor, Piece, Tally, do_piece
from tuiplay.experiments.plans import Plan
from tuiplay.experiments.results import Result, Sweep
from tuiplay.experiments.statistics import Moments

SURELY_LONG = 50_000
"""Episodes past which compiling pays in any world."""
EXECUTOR_JOBS = 32


class Job:
    def __init__(
        self,
        plan: Plan,
        jobs: Any = None,
        executor: Executor | None = None,
        compiled: bool | None = None,
    ) -> None:
        usual = EXECUTOR_JOBS if executor else cores()
        self.jobs = usual if jobs is None else count("jobs", jobs, 1, 4096)
        self.plan, self.executor = plan, executor
        plan.require_memory(min(self.jobs, plan.runs * len(plan.setups)))
        if compiled is None and plan.total_episodes >= SURELY_LONG:
            compiled = True
        self.monitor = Monitor(plan.total_episodes, compiled)
        self._tallies: dict[int, Tally] = {}
        self._early: dict[tuple[int, int], Tally] = {}
        self._arrays: list[dict[str, Array]] = [{} for _ in plan.setups]
        self._scores: dict[int, dict[int, Array]] = {}
        self._paired: Moments | None = None

    @property
    def so_far(self) -> Sweep:
        """The results of the runs that have finished. Safe to read from another thread."""
        plan, tallies = self.plan, sorted(self._tallies.copy().items())
        results = (Result(plan.setups[k], plan, tally, self._arrays[k]) for k, tally in tallies)
        return Sweep(tuple(results), self._paired if len(tallies) == len(plan.setups) else None)

    def cancel(self) -> None:
        """Make `run` raise CancelledError, soon."""
        self.monitor.cancelled = True

    def run(self, progress: Callable[[float], None] | None = None) -> Sweep:
        plan, pieces = self.plan, self.plan.pieces()
        singles = [replace(plan, setups=(setup,)) for setup in plan.setups]
        executor = self.executor or ThreadPoolExecutor(self.jobs)
        pending: dict[Future[Piece], tuple[int, int]] = {}
        try:
            while True:
                for first, index in islice(pieces, 3 * self.jobs - len(pending)):
                    # An executor may pickle its arguments at any moment, so share nothing with it.
                    own = Monitor(plan.block * plan.episodes, self.monitor.compiled)
                    monitor = own if self.executor else self.monitor
                    pending[executor.submit(do_piece, singles[index], first, monitor)] = (
                        first,
                        index,
                    )
                if not pending:
                    return self.so_far
                for future in wait(pending, 0.1, FIRST_COMPLETED).done:
                    self._add(*pending.pop(future), future.result())
                if progress:
                    progress(self.monitor.share_done)
        finally:
            self.cancel()
            for future in pending:
                future.cancel()
            if not self.executor:
                executor.shutdown(wait=False)

    def _add(self, first: int, index: int, piece: Piece) -> None:
        """Pieces are summed in the order of their runs, whatever order they arrive in."""
        plan, kept = self.plan, self._arrays[index]
        self.monitor.finished += len(piece.scores) * plan.episodes
        for name, values in piece.arrays.items():
            if name not in kept:
                kept[name] = np.empty((plan.kept_runs(name), *values.shape[1:]), values.dtype)
            kept[name][first : first + len(values)] = values
        self._early[index, first] = piece.tally
        tally = self._tallies.get(index)
        while following := self._early.pop((index, tally.scores.runs if tally else 0), None):
            tally = self._tallies[index] = tally + following if tally else following
        self._scores.setdefault(first, {})[index] = piece.scores
        while len(self._scores.get(due := self._paired.runs if self._paired else 0, ())) == len(
            plan.setups
        ):
            block = np.stack(
                [scores for _, scores in sorted(self._scores.pop(due).items())], axis=2
            )
            moments = Moments.of(block, paired=True)
            self._paired = self._paired + moments if self._paired else moments
