"""How good greedy policies are within the step limit: exactly, or else by sampling."""

import time

import numpy as np

from tuiplay.engine.compile import kernels
from tuiplay.engine.core.algorithm import built_in
from tuiplay.engine.core.batch import Batch
from tuiplay.engine.core.chance import Chance, reseed
from tuiplay.engine.core.loop import Transition
from tuiplay.engine.envs.bandit import greedy_returns
from tuiplay.engine.envs.rollouts import Rollouts, play
from tuiplay.engine.envs.table import dynamics_of
from tuiplay.engine.mdp import MDP
from tuiplay.engine.solver.judging import CHUNK_OUTCOMES, shared_evenly, totals_within
from tuiplay.engine.storage import Array, array, view
from tuiplay.engine.world import World
from tuiplay.experiments.greedy_weights import SAMPLED_EPISODES, judge_weights
from tuiplay.experiments.plans import Plan
from tuiplay.experiments.stepped_runs import judge_stepped
from tuiplay.rules.setup import Setup

JUDGED = ("greedy_success", "greedy_return")
MAX_EXACT_STATES = 10_000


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
        return judge_weights(setup, policies, runs)
    if setup.world.stepped:
        judged = zip(policies, runs.tolist(), strict=True)
        return np.array(
            [judge_stepped(setup, greedy, steps, run) for (greedy, steps), run in judged]
        )
    found = np.empty((len(phases), len(JUDGED)))
    if not is_exact(setup.world):
        _sample(setup, policies, phases, runs, found)
        return found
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


def _sample(setup: Setup, policies: Array, phases: Array, runs: Array, found: Array) -> None:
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


class Policies:
    """Takes greedy policies from a batch. Those on the way are judged at once, to bound memory;
    the final ones only when someone asks."""

    def __init__(self, plan: Plan, first: int) -> None:
        self.plan, self.first, self.taken = plan, first, 0
        self.moments = -(-plan.length // (plan.evaluate_every or plan.length))
        self.final: list[tuple[Array, int]] = []
        self.judged: list[Array] = []

    def take(self, batch: Batch) -> None:
        count, batch.policies = batch.policies, 0
        marks = array(batch.greedy).reshape(len(batch.phases), -1)[:count]
        packed, phases = np.packbits(marks, axis=1), array(batch.phases)[:count]
        if len(batch.arms):
            packed = np.stack([array(batch.arms).reshape(len(batch.phases), -1)[:count], marks], 1)
        runs, moments = np.divmod(self.taken + np.arange(count), self.moments)
        if batch.run.continuous:
            weights = array(batch.weights).reshape(len(batch.phases), -1)
            packed = np.column_stack([array(batch.ages), weights])[:count]
        self.taken += count
        last = moments == self.moments - 1
        self.final += zip(packed[last], phases[last].tolist(), strict=True)
        if self.plan.evaluate_every and count:
            if batch.run.continuous:  # Only the steps since the last time pay for this one.
                packed[:, 0] //= moments + 1
            self.judged.append(judge(self.plan.setups[0], packed, phases, self.first + runs))

    def arrays(self) -> dict[str, Array]:
        if not self.final:
            return {}
        policies, phases = zip(*self.final, strict=True)
        found = {"policies": np.array(policies), "phases": np.array(phases)}
        if every := self.plan.evaluate_every:
            curves = np.concatenate(self.judged).reshape(len(self.final), self.moments, -1)
            found["judged"] = curves[:, : self.plan.length // every]
        return found
