"""Making the batch of one piece of a plan, with room for all that its runs leave."""

from copy import copy
from functools import partial
from typing import Any

from tuiplay.engine.core.algorithm import Algorithm
from tuiplay.engine.core.batch import Batch
from tuiplay.engine.core.leavings import Finals, GreedyPolicies
from tuiplay.engine.core.loop import Run, begin_episode
from tuiplay.engine.core.runs import new_run
from tuiplay.engine.features.linear import weights_of
from tuiplay.engine.storage import part_names, zeros
from tuiplay.experiments.plans import Plan
from tuiplay.rules.setup import Setup

POLICY_BYTES = 2**22


def new_batch(plan: Plan, rule: Algorithm, first: int, moments: int) -> Batch:
    setup, count = plan.setups[0], min(plan.block, plan.runs - first)
    run = new_run(setup.context(rule), count * plan.rows, first, plan.measures)
    run.by_episode, run.agent.undisturbed = plan.unit == "episode", rule.source is None
    tables, judged = (max(0, min(count, plan.kept_runs(name) - first)) for name in ("q", "phases"))
    batch = Batch(
        run,
        _numbers(run.agent),
        _numbers(run.measures),
        partial(rule.recall, None, setup.settings.seed),
        first,
        count,
        plan.length,
        plan.stride,
        _finals(setup, run, count, tables, first == 0),
        _greedy_policies(setup, run, judged * moments),
        judged,
        plan.evaluate_every or plan.length,
    )
    with rule.blaming():
        begin_episode(run)
    return batch


def _finals(setup: Setup, run: Run, count: int, kept: int, first: bool) -> Finals:
    """For `count` runs, of which `kept` leave their tables."""
    world, rule, weights = setup.world, setup.algorithm, weights_of(run.agent)
    tables = 0 if world.discovered else kept
    # Its greedy policy alone would not do such a rule justice.
    with_behaviour = rule.differential or rule.improves or rule.has("policy_alpha")
    behaviours = bool(with_behaviour and (rule.tells_behaviour or rule.plans) and first and tables)
    return Finals(
        ends=zeros(count, "int64"),
        overflowed=zeros(count, bool),
        q=zeros(tables * world.mdp.states * world.mdp.actions),
        v=zeros(tables * world.mdp.states),
        w=zeros(0 if weights is None else kept * weights.weights.size),
        arms=zeros(tables * len(run.world.true_values)),
        behaviour=zeros(behaviours * world.table_size),
        R_bar=zeros(count),
        with_behaviour=with_behaviour,
        with_R_bar=rule.differential,
    )


def _greedy_policies(setup: Setup, run: Run, wanted: int) -> GreedyPolicies:
    pairs, weights = setup.world.mdp.pairs, setup.weight_count * run.continuous
    room = max(1, min(wanted, POLICY_BYTES // (pairs + 8 * weights)))
    return GreedyPolicies(
        pairs,
        marks=zeros(room * pairs, bool),
        weights=zeros(room * weights),
        ages=zeros(room, "int64"),
        phases=zeros(room, "int64"),
        arms=zeros(room * len(run.world.true_values)),
    )


def _numbers(state: Any) -> Any:
    """A copy whose numbers stay as they are while the original goes on; arrays are shared."""
    twin = copy(state)
    for name in part_names(state):
        setattr(twin, name, _numbers(getattr(state, name)))
    return twin
