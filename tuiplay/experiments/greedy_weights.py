"""Judging weights in a continuous world: SARSA plays with them, and with ε = α = 0."""

import time
from collections.abc import Iterator

import numpy as np

from tuiplay.engine.compile import kernels
from tuiplay.engine.core.algorithm import built_in
from tuiplay.engine.core.batch import Batch, work
from tuiplay.engine.core.stretches import own_share, stretch
from tuiplay.engine.storage import Array, array
from tuiplay.experiments.batches import new_batch
from tuiplay.experiments.plans import Plan
from tuiplay.experiments.stepped_runs import LEAST_STEPS, SHARE
from tuiplay.rules.setup import Setup

SAMPLED_EPISODES = 20
SLICE = 200, 50_000
"""Steps at a time, interpreted and compiled."""


def judge_weights(setup: Setup, policies: Array, runs: Array) -> Array:
    """The mean success and return of each. The loop is the one that is already compiled."""
    rule, settings = built_in("sarsa"), setup.settings
    usual = {name: each.default for name, each in rule.settings.items()} | setup.features
    own = {"epsilon": 0.0, "seed": settings.seed, "max_steps": settings.max_steps}
    player = Setup(setup.world, rule, usual | own)
    plan, context = Plan((player,), SAMPLED_EPISODES, 1), player.context(rule)
    budgets = np.maximum(LEAST_STEPS, policies[:, 0].astype(int) // SHARE)
    found, left = [], int(budgets.sum())
    for policy, budget, run in zip(policies, budgets.tolist(), runs.tolist(), strict=True):
        batch = new_batch(plan, rule, ~run, 1)  # Streams that no learner has.
        agent, ledger, kernel, spent, taken = batch.run.agent, batch.run.ledger, None, 0.0, 1
        agent.alpha, batch.run.world.states = 0.0, 0  # type: ignore[attr-defined]
        array(agent.Q.w).reshape(-1)[: len(policy) - 1] = policy[1:]  # type: ignore[attr-defined]
        for steps in _allowances(batch, budget):
            spent *= own_share(context)
            kernel = kernel or kernels.if_worthwhile(
                work, batch, rule, spent, 0.0, spent * max(left, steps) / taken
            )
            begun, taken = time.thread_time(), min(steps, SLICE[bool(kernel)])
            with stretch(batch.run, context, taken) as batch.budget:
                kernel(batch) if kernel else work(batch, rule.learn)
            spent = time.thread_time() - begun
        left -= budget
        failed = array(ledger.falls)[: ledger.rows].sum()
        failed += batch.run.truncations * (not setup.world.lasting)
        found.append((1 - failed / ledger.rows, array(ledger.returns)[: ledger.rows].mean()))
    return np.array(found)


def _allowances(batch: Batch, budget: int) -> Iterator[int]:
    """The steps that are left. If no episode fits in the budget, the first may overrun."""
    agent = batch.run.agent
    while not batch.done and agent.steps < budget:
        yield budget - agent.steps
    batch.length = 1
    while not batch.run.episodes:
        yield agent.max_steps
