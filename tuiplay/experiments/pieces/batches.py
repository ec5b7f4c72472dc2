"""Making the batch of one piece of a plan, with room for all that its runs leave."""

from copy import copy
from functools import partial
from typing import Any

from tuiplay.engine.core.algorithm import Algorithm
from tuiplay.engine.core.batch import Batch
from tuiplay.engine.core.loop import begin_episode
from tuiplay.engine.core.runs import new_run
from tuiplay.engine.features.linear import weights_of
from tuiplay.engine.storage import part_names, zeros
from tuiplay.experiments.plans import Plan

POLICY_BYTES = 2**22


def new_batch(plan: Plan, rule: Algorithm, first: int, moments: int) -> Batch:
    setup, count = plan.setups[0], min(plan.block, plan.runs - first)
    mdp = setup.world.mdp
    run = new_run(setup.context(rule), count * plan.rows, first, plan.measures)
    run.by_episode, run.agent.undisturbed = plan.unit == "episode", rule.source is None
    tables, judged = (max(0, min(count, plan.kept_runs(name) - first)) for name in ("q", "phases"))
    policy = setup.weight_count * run.continuous
    room = max(1, min(judged * moments, POLICY_BYTES // (mdp.pairs + 8 * policy)))
    weights = weights_of(run.agent)
    final_w = zeros(tables * weights.weights.size if weights is not None else 0)
    tables *= not setup.world.discovered
    told = first == 0 and run.agent.leaves_behaviour and rule.tells_behaviour
    batch = Batch(
        run,
        _numbers(run.agent),
        _numbers(run.measures),
        partial(rule.recall, None, setup.settings.seed),
        first,
        count,
        plan.length,
        plan.stride,
        ends=zeros(count, "int64"),
        final_q=zeros(tables * mdp.states * mdp.actions),
        final_v=zeros(tables * mdp.states),
        final_w=final_w,
        final_arms=zeros(tables * len(run.world.true_values)),
        behaviour=zeros(setup.world.table_size * bool(tables and told)),
        R_bar=zeros(count),
        overflowed=zeros(count, bool),
        judged=judged,
        every=plan.evaluate_every or plan.length,
        pairs=mdp.pairs,
        greedy=zeros(room * mdp.pairs, bool),
        weights=zeros(room * policy),
        ages=zeros(room, "int64"),
        phases=zeros(room, "int64"),
        arms=zeros(room * len(run.world.true_values)),
    )
    with rule.blaming():
        begin_episode(run)
    return batch


def _numbers(state: Any) -> Any:
    """A copy whose numbers stay as they are while the original goes on; arrays are shared."""
    twin = copy(state)
    for name in part_names(state):
        setattr(twin, name, _numbers(getattr(state, name)))
    return twin
