"""Giving a running agent other settings, another algorithm or an edited world."""

from typing import Any

import numpy as np

from tuiplay.engine.core.agent import Core
from tuiplay.engine.core.assembly import declarations, new_state
from tuiplay.engine.core.declarations import LIKE_Q, Context
from tuiplay.engine.core.loop import Run, begin_episode, end_episode
from tuiplay.engine.core.runs import environment, reconfigure
from tuiplay.engine.features.linear import linear_parts
from tuiplay.engine.parts.planning import UNKNOWN, Planner
from tuiplay.engine.parts.values import StateValues
from tuiplay.engine.storage import INDEX, Array, array, stored_fields, view
from tuiplay.engine.world import World
from tuiplay.simulation import snapshots


def hand_over(run: Run, old: Context, new: Context) -> None:
    """Q stays. Steps that wait for their update get it as if the episode were truncated here,
    traces are cleared, and an action that the old rule has already chosen is still taken."""
    before, after, former = vars(old.settings), vars(new.settings), run.agent
    if new.algorithm is not old.algorithm or new.world is not old.world:
        if run.agent.pending() and (flush := getattr(old.algorithm.module, "flush", None)):
            with old.algorithm.blaming():
                flush(run.agent, run.state, max(run.action, 0))
        run.agent.forget_episode()
        _replace_agent(run, old, new)
    same = before.items() if new.algorithm.name == old.algorithm.name else ()
    reconfigure(run, new, [name for name in after if (name, after[name]) not in same])
    with new.algorithm.blaming():
        if new.world is not old.world or new.algorithm.plans != old.algorithm.plans:
            _enter_world(run, old, new)
    if isinstance(run.agent, Planner) and run.agent is not former:
        array(run.agent.old)[:], run.agent.delta = array(run.agent.V), UNKNOWN


def start_from_q(agent: Core, but: Any = ()) -> None:
    """Every table that is declared like Q takes up the values in it."""
    for field in stored_fields(agent):
        if field.metadata.get("start") == LIKE_Q and field.name not in but:
            values, q = array(getattr(agent, field.name)), array(agent.Q)
            values[:] = q if values.ndim == 2 else q.max(axis=1)
    parts, declared = linear_parts(agent), declarations(type(agent))
    for name in parts.keys() - {*but} if "Q" in parts else ():
        if declared[name].metadata["start"] != LIKE_Q:
            continue
        # The best of the weights is the best value only where one feature stands for a state.
        w, q = array(parts[name].w), array(parts["Q"].w)
        merged = q.max(axis=1) if parts["Q"].active == 1 else q.mean(axis=1)
        w[:] = q if w.shape == q.shape else merged[:, None]


def _replace_agent(run: Run, old: Context, new: Context) -> None:
    """A new agent takes over the core, any part that is KEPT and, if the rule is the same, all that
    it declares alike. In a world of another size only what goes by state can stay."""
    had, moved = snapshots.take(run), _cell_map(old.world, new.world)
    resized = not np.array_equal(moved, np.arange(new.world.mdp.states))
    kept = {path for path, owner, _ in snapshots.saved(run) if hasattr(owner, "KEPT")}
    run.spare = {} if resized else {path: had[path] for path in {*kept, *run.spare}}
    run.agent, taken = new_state(new.algorithm.agent, new), set()
    now = dict(snapshots.take(run))
    for path, owner, field in snapshots.saved(run.agent, "agent.", True):
        name, about, value = path.split(".")[1], field.metadata, had.get(path)
        core = name in declarations(Core) and "setting" not in about
        wanted = name == "V" and all(issubclass(c.algorithm.agent, StateValues) for c in (old, new))
        wanted |= core or hasattr(owner, "KEPT") or new.algorithm.name == old.algorithm.name
        if not wanted or value is None or snapshots.form(value) != snapshots.form(now[path]):
            continue
        taken.add(name)
        if resized and about.get("by_state"):
            stays, now[path] = np.flatnonzero(moved[: len(value)] >= 0), array(getattr(owner, name))
            now[path][moved[stays]] = value[stays]
        elif core or "setting" in about or not resized:
            now[path] = value
    snapshots.put_back(run, now, new)
    if new.world.bandit and new.algorithm.table != old.algorithm.table:
        # Preferences are no estimates, and a mean would never forget them.
        array(run.agent.Q)[:], array(run.agent.visits)[:] = new.settings.initial_q, 0
    start_from_q(run.agent, but=taken)


def _cell_map(old: World, new: World) -> Array:
    """For each old state, the new one in the same place, or −1."""
    states = np.arange(old.mdp.states)
    if not (old.grid and new.grid):
        return states
    row, column = np.divmod(states, old.grid.width)
    inside = (row < new.grid.height) & (column < new.grid.width)
    return np.where(inside, row * new.grid.width + column, -1)


def _enter_world(run: Run, old: Context, new: Context) -> None:
    """Between acting and sweeping, the episode under way cannot go on."""
    watch: Any = run.watch
    world, moved = new.world, _cell_map(old.world, new.world)
    run.world = environment(new)
    run.world.phase = world.phases.index(phase := world.phase_at(run.agent.steps))
    watch.trail = view(np.maximum(moved[array(watch.trail)], 0), INDEX)
    watch.last_fall_step, watch.last_fall_state = -1, 0
    run.last.S = run.last.S2 = 0
    run.state = int(moved[run.state])
    fresh = run.agent.steps == run.episode_start
    swept = old.algorithm.plans or new.algorithm.plans
    if fresh or swept or run.state < 0 or not phase.mdp.reachable[run.state]:
        if not fresh:  # The ground has gone from under the agent: cut short, but no time-out.
            end_episode(run)
        begin_episode(run)
