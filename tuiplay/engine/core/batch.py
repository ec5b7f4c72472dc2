"""Many runs one after another, so that compiled code need not come back to Python between them."""

from collections.abc import Callable

from tuiplay.engine.core.agent import Core
from tuiplay.engine.core.chance import reseed
from tuiplay.engine.core.journal import aside
from tuiplay.engine.core.leavings import Finals, GreedyPolicies
from tuiplay.engine.core.loop import Learn, Probe, Run, advance, begin_episode
from tuiplay.engine.storage import Aside
from tuiplay.records import mutable


@mutable
class Batch:
    """Runs `first` up to `first + count`. Their episodes fill the run's ledger in order.

    Its clock counts episodes if the run's measures are read `by_episode`, and otherwise steps.
    """

    run: Run
    blank: Core
    blank_measures: Probe
    """The numbers that each run starts with."""
    on_restart: Aside[Callable[[int], None]]
    first: int
    count: int
    length: int
    """Of each run, on that clock."""
    stride: int
    """Steps from one reading of the measures to the next."""
    finals: Finals
    greedy: GreedyPolicies
    judged: int
    """So many of the runs leave their greedy policy, at each `every` and at their end."""
    every: int
    readings: int = 0
    done: int = 0
    budget: int = 0
    """Steps that the next call of `work` may take."""


def work(batch: Batch, learn: Learn) -> None:
    """Go on until the runs are done, the budget is spent, or something has to be emptied."""
    run, budget = batch.run, batch.budget
    while budget > 0 and batch.done < batch.count and not batch.greedy.is_full():
        before, room = run.agent.steps, len(run.ledger.returns) - run.ledger.rows
        every = batch.every if batch.done < batch.judged else batch.length
        stop = min(batch.length, (clock(run) // every + 1) * every)
        if run.by_episode:
            run.until_step, run.until_episode = before + budget, min(stop, run.episodes + room)
        else:
            stop = min(stop, (before // batch.stride + 1) * batch.stride)
            run.until_step, run.until_episode = min(before + budget, stop), run.episodes + room
        advance(run, learn)
        budget -= run.agent.steps - before
        if clock(run) < stop:
            return
        over = stop == batch.length
        if not run.by_episode and (over or stop % batch.stride == 0):
            run.measures.read(run, batch.readings)
            batch.readings += 1
        if batch.done < batch.judged and (over or stop % every == 0):
            batch.greedy.take(run)
            budget -= run.world.states
        if over:
            batch.finals.take(run, batch.done)
            batch.done += 1
            budget -= run.world.states
            if batch.done < batch.count:
                _restart(batch)


def clock(run: Run) -> int:
    return run.episodes if run.by_episode else run.agent.steps


def _restart(batch: Batch) -> None:
    run = batch.run
    run.agent.restart(batch.blank)
    run.measures.restart(batch.blank_measures)
    run.episodes = 0
    run.world.renew(batch.blank.seed, batch.first + batch.done)
    reseed(run.agent.chance, batch.blank.seed, batch.first + batch.done)
    _tell_owner(batch)
    begin_episode(run)


@aside
def _tell_owner(batch: Batch) -> None:
    batch.on_restart(batch.first + batch.done)
