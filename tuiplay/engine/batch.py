"""Many runs one after another, so that compiled code need not come back to Python between them."""

import math
from dataclasses import dataclass

from tuiplay.engine.agent import action_count
from tuiplay.engine.algorithm import Learn
from tuiplay.engine.chance import reseed
from tuiplay.engine.loop import Run, advance, begin_episode, greedy_return
from tuiplay.engine.model import forget_model
from tuiplay.engine.storage import Vector


@dataclass(slots=True)
class Batch:
    """Runs `first` up to `first + count`. Their episodes fill the run's ledger in order."""

    run: Run
    seed: int
    initial_q: float
    first: int
    count: int
    final_q: Vector[float]
    """The tables of as many of the first runs as fit, end to end."""
    final_greedy: Vector[float]
    """Each run's greedy return at its end; NaN if its values overflowed."""
    done: int = 0
    budget: int = 0
    """Steps that the next call of `work` may take."""


def work(batch: Batch, learn: Learn) -> None:
    run, budget = batch.run, batch.budget
    while budget > 0 and batch.done < batch.count:
        before = run.agent.steps + run.evaluation_steps
        run.until_step = run.agent.steps + budget
        advance(run, learn)
        budget -= run.agent.steps + run.evaluation_steps - before
        if run.episodes == run.until_episode:
            _collect(batch)
            batch.done += 1
            budget -= run.world.states
            if batch.done < batch.count:
                _restart(batch)


def _collect(batch: Batch) -> None:
    agent, states = batch.run.agent, batch.run.world.states
    offset, overflowed = batch.done * states * agent.actions, False
    for S in range(states):
        for A in range(action_count(agent, S)):
            overflowed |= not math.isfinite(agent.Q[S, A])
        if offset < len(batch.final_q):
            for A in range(agent.actions):
                batch.final_q[offset + S * agent.actions + A] = agent.Q[S, A]
    batch.final_greedy[batch.done] = math.nan if overflowed else greedy_return(batch.run)


def _restart(batch: Batch) -> None:
    run, agent = batch.run, batch.run.agent
    for S in range(run.world.states):
        for A in range(action_count(agent, S)):
            agent.Q[S, A] = batch.initial_q
            if agent.counting:
                agent.visits[S, A] = 0
            if len(agent.Q1):
                agent.Q1[S, A] = agent.Q2[S, A] = batch.initial_q
    forget_model(agent)
    agent.steps = run.episodes = run.world.phase = 0
    reseed(agent.chance, batch.seed, batch.first + batch.done)
    begin_episode(run)
