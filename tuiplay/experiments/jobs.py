"""Running a plan on threads or on any executor, and reducing results as they arrive."""

import threading
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from dataclasses import replace
from itertools import islice
from queue import SimpleQueue
from typing import Any

import numpy as np

from tuiplay.engine.core.settings import count
from tuiplay.engine.storage import Array
from tuiplay.experiments.machine import cores
from tuiplay.experiments.pieces.tallies import Piece, Tally
from tuiplay.experiments.pieces.work import Monitor, do_piece
from tuiplay.experiments.plans import Plan
from tuiplay.experiments.results import Result, Sweep
from tuiplay.experiments.statistics import Moments, Samples

EXECUTOR_JOBS = 32


class _Threads(Executor):
    """Unlike those of the standard library, they do not keep Python from exiting: a user's rule
    may never return."""

    def __init__(self, count: int) -> None:
        self._queue: SimpleQueue[Any] = SimpleQueue()
        self._unstarted = count

    def submit(self, work: Any, /, *arguments: Any, **_: Any) -> Future[Any]:
        future: Future[Any] = Future()
        self._queue.put((future, work, arguments))
        if self._unstarted:
            self._unstarted -= 1
            threading.Thread(target=self._serve, daemon=True).start()
        return future

    def shutdown(self, wait: bool = False, **_: Any) -> None:
        self._queue.put(None)

    def _serve(self) -> None:
        for future, work, arguments in iter(self._queue.get, None):
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(work(*arguments))
                except BaseException as error:
                    future.set_exception(error)
        self.shutdown()  # For the next thread.


class _Here(Executor):
    def submit(self, work: Any, /, *arguments: Any, **_: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(work(*arguments))
        return future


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
        rules = {setup.algorithm for setup in plan.setups}
        self.monitor = Monitor(plan.total, compiled, len(rules))
        self._tallies: dict[int, Tally] = {}
        self._early: dict[tuple[int, int], Tally] = {}
        self._arrays: list[dict[str, Array]] = [{} for _ in plan.setups]
        self._scores: dict[int, dict[int, Array]] = {}
        self._paired: Any = None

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
        # By itself, a setup might have another curve to plot than the job has.
        singles = [replace(plan, setups=(setup,), asked=plan.plotted) for setup in plan.setups]
        # A stepped world holds the interpreter, and must be handed back as soon as Ctrl-C comes.
        here = not self.executor and any(setup.world.external for setup in plan.setups)
        executor = self.executor or (_Here() if here else _Threads(self.jobs))
        ahead = 1 if here else 3 * self.jobs
        if here and progress:
            self.monitor.report = lambda: progress(self.monitor.share_done)
        pending: dict[Future[Piece], tuple[int, int]] = {}
        try:
            while True:
                for first, index in islice(pieces, ahead - len(pending)):
                    # An executor may pickle its arguments at any moment, so share nothing with it.
                    own = Monitor(plan.total // self.jobs + 1, self.monitor.compiled)
                    monitor = own if self.executor else self.monitor
                    future = executor.submit(do_piece, singles[index], first, monitor)
                    pending[future] = first, index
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
                executor.shutdown()

    def _add(self, first: int, index: int, piece: Piece) -> None:
        """Pieces are summed in the order of their runs, whatever order they arrive in."""
        self.monitor.finished += len(piece.scores) * self.plan.length
        self._keep(first, index, piece.arrays)
        self._early[index, first] = piece.tally
        tally = self._tallies.get(index)
        while following := self._early.pop((index, tally.scores.runs if tally else 0), None):
            tally = self._tallies[index] = tally + following if tally else following
        self._scores.setdefault(first, {})[index] = piece.scores
        self._pair()

    def _keep(self, first: int, index: int, arrays: dict[str, Array]) -> None:
        plan, kept = self.plan, self._arrays[index]
        for name, values in arrays.items():
            if name == "lengths" and plan.unit == "episode" and plan.setups[index].world.bandit:
                kept[name] = np.broadcast_to(values[0], (plan.runs, plan.length))  # All are 1.
                continue
            if name not in kept:
                kept[name] = np.empty((plan.kept_runs(name), *values.shape[1:]), values.dtype)
            if name in ("returns", "lengths") and plan.unit == "step":
                width = max(each.shape[1] for each in (kept[name], values))
                kept[name], values = (_padded(each, width) for each in (kept[name], values))
            kept[name][first : first + len(values)] = values

    def _pair(self) -> None:
        """Take in the next runs, for as long as every setup has finished them."""
        setups = range(len(self.plan.setups))
        while True:
            due = self._paired.runs if self._paired else 0
            if len(self._scores.get(due, ())) < len(setups):
                return
            scores = self._scores.pop(due)
            block = np.stack([scores[index] for index in setups], axis=2)
            few = self.plan.runs < len(setups)
            moments = Samples(block) if few else Moments.of(block, paired=True)
            self._paired = self._paired + moments if self._paired else moments


def _padded(rows: Array, width: int) -> Array:
    more = width - rows.shape[1]
    return np.pad(rows, ((0, 0), (0, more)), constant_values=np.nan) if more else rows
