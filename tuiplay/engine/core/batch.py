"""Many runs one after another, so that compiled code need not come back to Python between them."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from typing import Any

from tuiplay.engine.core.agent import Core, action_count, max_q
from tuiplay.engine.core.chance import reseed
from tuiplay.engine.core.journal import aside
from tuiplay.engine.core.loop import Learn, Probe, Run, advance, begin_episode
from tuiplay.engine.storage import Aside, Vector


@dataclass(slots=True)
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
    ends: Vector[int]
    """The ledger's rows at the end of each run."""
    final_q: Vector[float]
    final_v: Vector[float]
    final_w: Vector[float]
    final_arms: Vector[float]
    """The tables of as many of the first runs as fit, end to end."""
    behaviour: Vector[float]
    """That of run 0 at its end, if the agent `leaves_behaviour`."""
    R_bar: Vector[float]
    overflowed: Vector[bool]
    judged: int
    """So many of the runs leave their greedy policy, at each `every` and at their end."""
    every: int
    pairs: int
    greedy: Vector[bool]
    """Those policies, as a mark for each pair, until the owner takes them away."""
    weights: Vector[float]
    ages: Vector[int]
    """In a continuous world, Q's weights in place of marks, and the steps that it had taken."""
    phases: Vector[int]
    arms: Vector[float]
    """The world as each of them met it."""
    policies: int = 0
    readings: int = 0
    done: int = 0
    budget: int = 0
    """Steps that the next call of `work` may take."""


def work(batch: Batch, learn: Learn) -> None:
    """Go on until the runs are done, the budget is spent, or something has to be emptied."""
    run, budget = batch.run, batch.budget
    while budget > 0 and batch.done < batch.count and batch.policies < len(batch.phases):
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
            _leave_policy(batch)
            budget -= run.world.states
        if over:
            _collect(batch)
            budget -= run.world.states
            if batch.done < batch.count:
                _restart(batch)


def clock(run: Run) -> int:
    return run.episodes if run.by_episode else run.agent.steps


def _leave_policy(batch: Batch) -> None:
    agent, at = batch.run.agent, batch.policies * batch.pairs
    if batch.run.continuous:
        agent.Q.leave(batch.weights, batch.policies)  # type: ignore[attr-defined]
        batch.ages[batch.policies] = agent.steps
    for S in range(0 if batch.run.continuous else batch.run.world.states):
        top = max_q(agent, S)
        for A in range(action_count(agent, S)):
            batch.greedy[at] = not agent.Q[S, A] < top
            at += 1
    batch.phases[batch.policies] = batch.run.world.phase
    _leave_arms(batch.run, batch.arms, batch.policies)
    batch.policies += 1


def _leave_arms(run: Run, rows: Vector[float], row: int) -> None:
    values = run.world.true_values
    for arm in range(len(values) if row * len(values) < len(rows) else 0):
        rows[row * len(values) + arm] = values[arm]


def _leave_weights(agent: Any, rows: Vector[float], row: int) -> None:
    if agent.only_v:
        agent.V.leave(rows, row)
    else:
        agent.Q.leave(rows, row)


def _leave_behaviour(batch: Batch, agent: Any) -> None:
    for S in range(len(batch.behaviour) // agent.actions if batch.done == 0 else 0):
        agent.behaviour(S, agent.chances)
        for A in range(action_count(agent, S)):
            batch.behaviour[S * agent.actions + A] = agent.chances[A]
    if agent.differential:
        batch.R_bar[batch.done] = agent.R_bar


def _collect(batch: Batch) -> None:
    agent, states, overflowed = batch.run.agent, batch.run.world.states, False
    for S in range(states):
        overflowed |= agent.has_overflowed(S)
        row = batch.done * states + S
        if row < len(batch.final_v):
            batch.final_v[row] = agent.value(S)
            for A in range(agent.actions):
                offered = action_count(agent, S) > A
                batch.final_q[row * agent.actions + A] = agent.Q[S, A] if offered else -inf
    if agent.approximating:
        _leave_weights(agent, batch.final_w, batch.done)
    if agent.leaves_behaviour:
        _leave_behaviour(batch, agent)
    _leave_arms(batch.run, batch.final_arms, batch.done)
    batch.overflowed[batch.done], batch.ends[batch.done] = overflowed, batch.run.ledger.rows
    batch.done += 1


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
