"""How good greedy policies are within the step limit: exactly, or else by sampling."""

import time
from collections.abc import Iterator

import numpy as np

from tuiplay.engine.compile import kernels
from tuiplay.engine.core.algorithm import built_in
from tuiplay.engine.core.batch import Batch, work
from tuiplay.engine.core.chance import Chance, reseed
from tuiplay.engine.core.loop import Transition
from tuiplay.engine.core.stretches import compilable_share, stretch
from tuiplay.engine.envs.bandit import greedy_returns
from tuiplay.engine.envs.rollouts import Greedy, Rollouts, play, sample_stepped
from tuiplay.engine.envs.table import dynamics_of
from tuiplay.engine.mdp import MDP
from tuiplay.engine.solver.judging import CHUNK_OUTCOMES, shared_evenly, totals_within
from tuiplay.engine.storage import Array, array, view
from tuiplay.engine.world import World
from tuiplay.experiments.pieces.batches import new_batch
from tuiplay.experiments.plans import Plan
from tuiplay.rules.setup import Setup

JUDGED = ("greedy_success", "greedy_return")
MAX_EXACT_STATES = 10_000
SAMPLED_EPISODES = 20
SHARE = 5
"""Judging a policy gets one step for so many of learning."""
LEAST_STEPS = 200
SLICE = 200, 50_000
"""Steps at a time in a continuous world, interpreted and compiled."""


def is_exact(world: World) -> bool:
    return not world.stepped and world.mdp.states <= MAX_EXACT_STATES


def judge(setup: Setup, policies: Array, phases: Array, runs: Array) -> Array:
    """A row of JUDGED for each row of packed greedy marks, in that phase of the world.

    A bandit's row is the true values and then the marks. A continuous world's is the steps
    that were learned from, and then the weights.
    """
    if setup.world.bandit:
        earned = greedy_returns(policies[:, 0], policies[:, 1])
        return np.stack([np.ones(len(earned)), earned], axis=1)
    if setup.world.box:
        return _judge_weights(setup, policies, runs)
    if setup.world.stepped:
        judged = zip(policies, runs.tolist(), strict=True)
        return np.array(
            [judge_stepped(setup, greedy, steps, run) for (greedy, steps), run in judged]
        )
    if not is_exact(setup.world):
        return _sample(setup, policies, phases, runs)
    found = np.empty((len(phases), len(JUDGED)))
    for phase in np.unique(phases).tolist():
        rows = np.ascontiguousarray(policies[phases == phase])
        _, first, same = np.unique(rows.view(f"V{rows.shape[1]}").ravel(), True, True)
        mdp = setup.world.phases[phase].mdp
        parts = np.array_split(
            rows[first], min(len(first), 1 + len(first) * mdp.pairs // CHUNK_OUTCOMES)
        )
        exact = [_exactly(mdp, part, setup.settings.max_steps) for part in parts]
        found[phases == phase] = np.concatenate(exact)[same]
    return found


def _exactly(mdp: MDP, packed: Array, horizon: int) -> Array:
    policies = shared_evenly(mdp, np.unpackbits(packed, axis=1, count=mdp.pairs))
    totals = totals_within(mdp, policies, horizon)
    return np.stack([np.clip(totals.success, 0, 1), totals.reward], axis=1)


def _sample(setup: Setup, policies: Array, phases: Array, runs: Array) -> Array:
    found = np.empty((len(phases), len(JUDGED)))
    world, rule, spent = dynamics_of(setup.world), built_in("sarsa"), 0.0
    for at in range(len(phases)):
        greedy = view(np.unpackbits(policies[at], count=world.pairs), bool)
        state = Rollouts(
            world, Chance(), Transition(), greedy, setup.settings.max_steps, SAMPLED_EPISODES
        )
        reseed(state.chance, setup.settings.seed, ~int(runs[at]))  # A stream that no learner has.
        world.phase = int(phases[at])
        while state.episodes:
            left = spent * 10 * (len(phases) - at - 1)
            kernel = kernels.if_worthwhile(play, state, rule, spent, 0.0, left)
            state.budget, begun = 1_000_000 if kernel else 20_000, time.thread_time()
            kernel(state) if kernel else play(state, rule.learn)
            spent = time.thread_time() - begun
        found[at] = state.successes / SAMPLED_EPISODES, state.reward / SAMPLED_EPISODES
    return found


def judge_stepped(setup: Setup, greedy: Greedy, steps: int, run: int) -> tuple[float, ...]:
    budget = max(LEAST_STEPS, steps // SHARE)
    return sample_stepped(setup.world, setup.settings, greedy, budget, run)[:2]


def _judge_weights(setup: Setup, policies: Array, runs: Array) -> Array:
    """SARSA plays with them, at ε = α = 0: its loop is the one that is already compiled."""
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
            spent *= compilable_share(context)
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
