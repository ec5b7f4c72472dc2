"""Doing one piece of a plan, on any thread or machine."""

import math
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from tuiplay.engine.compile import kernels
from tuiplay.engine.core.algorithm import Algorithm, AlgorithmError
from tuiplay.engine.core.batch import clock, work
from tuiplay.engine.core.stretches import compilable_share, stretch
from tuiplay.engine.storage import widened
from tuiplay.experiments.pieces.batches import new_batch
from tuiplay.experiments.pieces.episodes import Episodes
from tuiplay.experiments.pieces.policies import DiscoveredPolicies, Policies
from tuiplay.experiments.pieces.tallies import Piece, reduce_batch
from tuiplay.experiments.plans import Plan
from tuiplay.simulation.pace import Pace

SLICE_SECONDS = 0.05
"""Compiled code cannot see Ctrl-C, so it comes back this often."""
STEPPED_SECONDS = 0.1
"""A stepped world sees it at once, and putting its environment in place takes a while."""
FIRST_STEPS = 16, 2048
"""In a setup's first slice, interpreted and compiled."""


@dataclass
class Monitor:
    """Shared by the threads of one job: how far it is, and whether to stop."""

    total: int
    compiled: bool | None
    kernels: int = 1
    """How many the job would need, at least."""
    pace: Pace = field(default_factory=Pace)
    cancelled: bool = False
    finished: int = 0
    under_way: dict[int, int] = field(default_factory=dict)
    budgets: dict[Any, int] = field(default_factory=dict)
    last_slice: float = 0.0
    """Its seconds, in a stepped world, where one slice may be a whole piece."""
    report: Callable[[], None] | None = None
    """Called between slices, where the pieces run on the thread that would do the reporting."""

    @property
    def share_done(self) -> float:
        return min(1.0, (self.finished + sum(self.under_way.copy().values())) / self.total)


def do_piece(plan: Plan, first: int, monitor: Monitor) -> Piece:
    """The block of runs from `first` on, of a plan's only setup."""
    with plan.setups[0].algorithm.borrowed() as rule:
        try:
            return _complete(plan, rule, first, monitor, monitor.compiled)
        except AlgorithmError:  # Compiled code also gives up wherever Python might differ.
            return _complete(plan, rule, first, monitor, False)


def _complete(
    plan: Plan, rule: Algorithm, first: int, monitor: Monitor, compiled: bool | None
) -> Piece:
    context, kernel, spent = plan.setups[0].context(rule), None, monitor.last_slice
    stepped = context.world.external
    policies = (DiscoveredPolicies if context.world.discovered else Policies)(plan, first)
    batch = new_batch(plan, rule, first, policies.moments)
    ledger, episodes = batch.run.ledger, Episodes(plan)
    # An environment may spend its time waiting.
    clock_of_work = time.perf_counter if stepped else time.thread_time
    try:
        while batch.done < batch.count:
            if monitor.cancelled:
                raise CancelledError
            if kernel is None and compiled is not False:
                left = math.inf if compiled else monitor.pace.time_left(monitor.share_done)
                times = spent, monitor.pace.elapsed, left / monitor.kernels
                share = compilable_share(context)
                kernel = kernels.if_worthwhile(work, batch, rule, *(share * t for t in times))
            pace = (id(plan.setups[0]), kernel)
            budget, begun = (
                monitor.budgets.get(pace, FIRST_STEPS[bool(kernel) and not stepped]),
                clock_of_work(),
            )
            with stretch(batch.run, context, budget) as batch.budget, rule.blaming():
                if kernel:
                    kernel(batch)
                else:  # Each run of a user's rule starts with its variables afresh.
                    work(batch, rule.learn if rule.source is None else partial(_learn, rule))
            spent = clock_of_work() - begun
            if batch.greedy.is_full() or batch.done == batch.count:
                with rule.blaming():
                    policies.take(batch)
            if batch.done < batch.count:
                seconds = STEPPED_SECONDS if stepped else SLICE_SECONDS / (1 if kernel else 3)
                growth = min(8.0, seconds / max(spent, 1e-6))
                monitor.budgets[pace] = max(1, min(2**40, int(batch.budget * growth)))
                if batch.run.by_episode and ledger.rows == len(ledger.returns):
                    episodes.take(batch)
                for name in ("returns", "lengths", "falls") * (ledger.rows == len(ledger.returns)):
                    setattr(ledger, name, widened(getattr(ledger, name), 2 * ledger.rows))
            monitor.under_way[id(batch)] = batch.done * plan.length + clock(batch.run) % plan.length
            if monitor.report:
                monitor.report()
    finally:
        monitor.under_way.pop(id(batch), None)
        monitor.last_slice = spent * stepped
    return reduce_batch(plan, batch, episodes, policies.arrays())


def _learn(rule: Algorithm, *transition: Any) -> int | None:
    return rule.learn(*transition)
