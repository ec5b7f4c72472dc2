"""Doing one piece of a plan, on any thread or machine, and reducing it to statistics."""

import math
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np

from tuiplay.engine import kernels
from tuiplay.engine.algorithm import Algorithm, Learn
from tuiplay.engine.batch import Batch, work
from tuiplay.engine.setup import new_ledger, new_run
from tuiplay.engine.storage import Array, array, zeros
from tuiplay.experiments.plans import Plan
from tuiplay.experiments.statistics import Moments
from tuiplay.simulation.user_code import AlgorithmError, blaming, fresh_copy

SLICE_SECONDS = 0.05
"""Compiled code cannot see Ctrl-C, so it comes back this often."""
FINAL_EPISODES = 100
MEASURES = ("return", "final_return", "steps", "falls")


@dataclass
class Monitor:
    """Shared by the threads of one job: how far it is, and whether to stop."""

    total: int
    compiled: bool | None
    begun: float = field(default_factory=time.perf_counter)
    cancelled: bool = False
    finished: int = 0
    under_way: dict[int, int] = field(default_factory=dict)
    budgets: dict[Any, int] = field(default_factory=dict)

    @property
    def share_done(self) -> float:
        return min(1.0, (self.finished + sum(self.under_way.copy().values())) / self.total)


@dataclass(frozen=True)
class Tally:
    """What some runs of one setup add up to."""

    scores: Moments
    curves: dict[str, Moments]
    counts: dict[str, Any]

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.scores + other.scores,
            {name: each + other.curves[name] for name, each in self.curves.items()},
            {name: each + other.counts[name] for name, each in self.counts.items()},
        )


@dataclass(frozen=True)
class Piece:
    tally: Tally
    scores: Array
    """(runs, measures), for pairing with other setups."""
    arrays: dict[str, Array]
    """Per-run arrays that the plan keeps."""


def do_piece(plan: Plan, first: int, monitor: Monitor) -> Piece:
    """The block of runs from `first` on, of a plan's only setup."""
    try:
        batch = _complete(plan, first, monitor, monitor.compiled)
    except AlgorithmError:  # Only interpreted code can say which line failed.
        batch = _complete(plan, first, monitor, False)
    return _reduce(plan, batch)


def _complete(plan: Plan, first: int, monitor: Monitor, compiled: bool | None) -> Batch:
    setup, count = plan.setups[0], min(plan.block, plan.runs - first)
    algorithm, settings = setup.algorithm, setup.settings
    run = new_run(setup.world, algorithm, settings, first)
    run.ledger, run.until_episode = (
        new_ledger(count * plan.episodes, bool(plan.evaluate_every)),
        plan.episodes,
    )
    run.evaluate_every = plan.evaluate_every
    tables = count if plan.keep == "runs" else int(first == 0)
    final_q = zeros(tables * setup.world.mdp.available.size)
    batch = Batch(run, settings.seed, settings.initial_q, first, count, final_q, zeros(count))
    learn, kernel, spent = _interpreted(batch, algorithm), None, 0.0
    try:
        while batch.done < count:
            if monitor.cancelled:
                raise CancelledError
            if kernel is None and compiled is not False:
                elapsed = time.perf_counter() - monitor.begun
                left = math.inf if compiled else kernels.time_left(elapsed, monitor.share_done)
                kernel = kernels.if_worthwhile(work, batch, algorithm, spent, left)
            pace = (id(setup), kernel)
            batch.budget, begun = monitor.budgets.get(pace, 16), time.thread_time()
            with blaming(algorithm):
                if kernel:
                    kernel(batch)
                else:
                    work(batch, learn)
            spent = time.thread_time() - begun
            if batch.done < count:
                growth = min(8.0, SLICE_SECONDS / max(spent, 1e-6))
                monitor.budgets[pace] = max(1, int(batch.budget * growth))
            monitor.under_way[id(batch)] = run.ledger.rows
    finally:
        monitor.under_way.pop(id(batch), None)
    return batch


def _interpreted(batch: Batch, algorithm: Algorithm) -> Learn:
    if algorithm.source is None:
        return algorithm.learn
    # A user's module may keep variables, which must not pass from one run to the next.
    rule: Callable[[int], Learn] = lru_cache(1)(lambda _: fresh_copy(algorithm).learn)
    return lambda *transition: rule(batch.done)(*transition)


def _reduce(plan: Plan, batch: Batch) -> Piece:
    ledger, shape = batch.run.ledger, (batch.count, plan.episodes)
    returns, lengths, falls = (
        array(column).reshape(shape) for column in (ledger.returns, ledger.lengths, ledger.falls)
    )
    per_episode = (returns, returns[:, -FINAL_EPISODES:], lengths, falls)
    scores = np.stack([column.mean(axis=1) for column in per_episode], axis=1)
    final = array(batch.final_greedy)
    counts = {
        "steps": int(lengths.sum()),
        "truncated": batch.run.truncations,
        "overflowed": int(np.isnan(final).sum()),
        "ended": int(np.isfinite(final).sum()),
        "greedy": float(final[np.isfinite(final)].sum()),
    }
    arrays = {"q": array(batch.final_q).reshape(-1, *plan.setups[0].world.mdp.available.shape)}
    curves: dict[str, Moments] = {}
    if plan.keep != "summary":
        # Binned within each run, since that is the only way to get a bin's interval right.
        plotted = lengths if plan.measure == "steps" else returns
        starts = np.arange(0, plan.episodes, plan.bin)
        bins = np.add.reduceat(plotted, starts, axis=1) / np.diff(starts, append=plan.episodes)
        curves = {
            "returns": Moments.of(returns),
            "lengths": Moments.of(lengths),
            "plotted": Moments.of(bins),
        }
    if plan.keep == "runs":
        arrays |= {"returns": returns, "lengths": lengths}
    if every := plan.evaluate_every:
        greedy = array(ledger.greedy).reshape(shape)[:, every - 1 :: every]
        counts["curve_ended"] = np.isfinite(greedy).sum(axis=0)
        counts["curve_greedy"] = np.where(np.isfinite(greedy), greedy, 0).sum(axis=0)
        if plan.keep == "runs":
            arrays["greedy_returns"] = greedy
    return Piece(Tally(Moments.of(scores), curves, counts), scores, arrays)
