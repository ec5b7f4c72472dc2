"""Many runs one after another, so that compiled code need not come back to Python between them."""

import math
from dataclasses import dataclass

from tuiplay.engine.agent import action_count
from tuiplay.engine.algorithm import Learn
from tuiplay.engine.chance import reseed
from tuiplay.engine.loop import Run, advance, begin_episode
from tuiplay.engine.model import forget_model
from tuiplay.engine.policy import max_q
from tuiplay.engine.storage import Vector


@dataclass(slots=True)
class Batch:
    """Runs `first` up to `first + count`. Their episodes fill the run's ledger in order."""

    run: Run
    seed: int
    initial_q: float
    first: int
    count: int
    episodes: int
    final_q: Vector[float]
    """The tables of as many of the first runs as fit, end to end."""
    overflowed: Vector[bool]
    judged: int
    """So many of the runs leave their greedy policy, after `every` episodes and at their end."""
    every: int
    greedy: Vector[bool]
    """Those policies, as a mark for each pair, until the owner takes them away."""
    phases: Vector[int]
    policies: int = 0
    done: int = 0
    budget: int = 0
    """Steps that the next call of `work` may take."""


def work(batch: Batch, learn: Learn) -> None:
    run, budget = batch.run, batch.budget
    while budget > 0 and batch.done < batch.count and batch.policies < len(batch.phases):
        before, every = (
            run.agent.steps,
            batch.every if batch.done < batch.judged else batch.episodes,
        )
        run.until_step = before + budget
        run.until_episode = min(batch.episodes, (run.episodes // every + 1) * every)
        advance(run, learn)
        budget -= run.agent.steps - before
        if run.episodes == run.until_episode:
            budget -= run.world.states
            if batch.done < batch.judged:
                _leave_policy(batch)
        if run.episodes == batch.episodes:
            _collect(batch)
            batch.done += 1
            if batch.done < batch.count:
                _restart(batch)


def _leave_policy(batch: Batch) -> None:
    agent, world = batch.run.agent, batch.run.world
    for S in range(world.states):
        top, first = max_q(agent, S), batch.policies * world.pairs + world.first_pair[S]
        for A in range(action_count(agent, S)):
            batch.greedy[first + A] = not agent.Q[S, A] < top
    batch.phases[batch.policies] = world.phase
    batch.policies += 1


def _collect(batch: Batch) -> None:
    agent, states = batch.run.agent, batch.run.world.states
    offset, overflowed = batch.done * states * agent.actions, False
    for S in range(states):
        for A in range(action_count(agent, S)):
            overflowed |= not math.isfinite(agent.Q[S, A])
        if offset < len(batch.final_q):
            for A in range(agent.actions):
                batch.final_q[offset + S * agent.actions + A] = agent.Q[S, A]
    batch.overflowed[batch.done] = overflowed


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
