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
from tuiplay.experiments.judgement import Policies
from tuiplay.experiments.plans import Plan
from tuiplay.experiments.statistics import Moments
from tuiplay.simulation.user_code import AlgorithmError, blaming, fresh_copy

SLICE_SECONDS = 0.05
"""Compiled code cannot see Ctrl-C, so it comes back this often."""
POLICY_BYTES = 2**22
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
    """A row for each of its first runs: as many as `Plan.kept_runs` asks for."""


def do_piece(plan: Plan, first: int, monitor: Monitor) -> Piece:
    """The block of runs from `first` on, of a plan's only setup."""
    try:
        return _complete(plan, first, monitor, monitor.compiled)
    except AlgorithmError:  # Only interpreted code can say which line failed.
        return _complete(plan, first, monitor, False)


def _new_batch(plan: Plan, first: int, moments: int) -> Batch:
    setup, count = plan.setups[0], min(plan.block, plan.runs - first)
    settings, mdp = setup.settings, setup.world.mdp
    run = new_run(setup.world, setup.algorithm, settings, first)
    run.ledger = new_ledger(count * plan.episodes)
    tables, judged = (
        max(0, min(count, plan.kept_runs(name) - first)) for name in ("q", "policies")
    )
    room = max(1, min(judged * moments, POLICY_BYTES // mdp.pairs))
    return Batch(
        run,
        settings.seed,
        settings.initial_q,
        first,
        count,
        plan.episodes,
        final_q=zeros(tables * mdp.states * mdp.actions),
        overflowed=zeros(count, bool),
        judged=judged,
        every=plan.evaluate_every or plan.episodes,
        greedy=zeros(room * mdp.pairs, bool),
        phases=zeros(room, np.int64),
    )


def _complete(plan: Plan, first: int, monitor: Monitor, compiled: bool | None) -> Piece:
    setup, policies = plan.setups[0], Policies(plan, first)
    batch, algorithm = _new_batch(plan, first, policies.moments), setup.algorithm
    run, count = batch.run, batch.count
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
            if batch.policies == len(batch.phases) or batch.done == count:
                policies.take(batch)
            if batch.done < count:
                growth = min(8.0, SLICE_SECONDS / max(spent, 1e-6))
                monitor.budgets[pace] = max(1, min(2**40, int(batch.budget * growth)))
            monitor.under_way[id(batch)] = run.ledger.rows
    finally:
        monitor.under_way.pop(id(batch), None)
    return _reduce(plan, batch, policies.arrays())


def _interpreted(batch: Batch, algorithm: Algorithm) -> Learn:
    if algorithm.source is None:
        return algorithm.learn
    # A user's module may keep variables, which must not pass from one run to the next.
    rule: Callable[[int], Learn] = lru_cache(1)(lambda _: fresh_copy(algorithm).learn)
    return lambda *transition: rule(batch.done)(*transition)


def _reduce(plan: Plan, batch: Batch, arrays: dict[str, Array]) -> Piece:
    ledger, shape = batch.run.ledger, (batch.count, plan.episodes)
    returns, lengths, falls = (
        array(column).reshape(shape) for column in (ledger.returns, ledger.lengths, ledger.falls)
    )
    per_episode = (returns, returns[:, -FINAL_EPISODES:], lengths, falls)
    scores = np.stack([column.mean(axis=1) for column in per_episode], axis=1)
    counts = {
        "steps": int(lengths.sum()),
        "truncated": batch.run.truncations,
        "overflowed": int(array(batch.overflowed).sum()),
    }
    arrays["q"] = array(batch.final_q).reshape(-1, *plan.setups[0].world.mdp.available.shape)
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
    return Piece(Tally(Moments.of(scores), curves, counts), scores, arrays)
