"""Making a run from a world, an algorithm and settings, and applying new ones to it."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, cast

import numpy as np

from tuiplay.engine.core.assembly import configure, new_state
from tuiplay.engine.core.chance import reseed
from tuiplay.engine.core.declarations import Context
from tuiplay.engine.core.loop import Environment, Ledger, Probe, Run, name_of
from tuiplay.engine.envs.table import dynamics_of
from tuiplay.engine.probes.measure import each_reading, new_readings
from tuiplay.engine.probes.watch import Watch
from tuiplay.engine.storage import view, zeros

if TYPE_CHECKING:
    from tuiplay.engine.envs.physics import PhysicalWorld


def new_run(context: Context, rows: int, index: int = 0, measures: Sequence[str] = ()) -> Run:
    """Run number `index` of the seed, yet to begin its first episode. `rows` sizes its ledger."""
    # In one block, which the allocator keeps for the next piece. Fresh pages cost 10 ns a row.
    returns, lengths, falls = np.empty((3, rows), "int64")
    run = Run(
        new_state(context.algorithm.agent, context),
        environment(context, index),
        Ledger(view(returns.view("float64")), view(lengths), view(falls.view("int32")[:rows])),
        Watch(zeros(rows)) if context.live else Probe(),
        new_readings(measures, context, rows),
        probed=context.live or bool(measures),
        checked=context.algorithm.source is not None,
        continuous=bool(context.world.box),
        naming=bool(context.world.box) and context.algorithm.may_keep_states,
    )
    reseed(run.agent.chance, context.settings.seed, index)
    context.algorithm.recall(None, context.settings.seed, index)
    with context.algorithm.blaming():
        run.agent.configured(0, vars(context.settings))
    return run


def environment(context: Context, run: int = 0) -> Environment:
    world, seed = context.world, context.settings.seed
    if context.algorithm.plans:
        from tuiplay.engine.envs.sweeps import sweeps_of

        return sweeps_of(world)
    if world.bandit:
        from tuiplay.engine.envs.bandit import arms_of

        return arms_of(world, seed, run)
    if world.external:
        from tuiplay.engine.envs.stepped_world import stepped

        return stepped(world, seed, run)
    return cast("PhysicalWorld", world).begin() if world.stepped else dynamics_of(world)


def reconfigure(run: Run, context: Context, changed: Collection[str] = ()) -> None:
    """Only the `changed` settings are written, since a rule may have altered the others."""
    run.checked = context.algorithm.source is not None
    run.naming = run.continuous and context.algorithm.may_keep_states
    configure(run.agent, context, changed)
    if run.naming:
        name_of(run, run.state)  # Or the states that it has kept could not be read yet.
    for reading in each_reading(run.measures):
        configure(reading.measure, context)
    with context.algorithm.blaming():
        run.agent.configured(run.episodes, changed)
