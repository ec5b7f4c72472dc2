"""Giving a running agent other settings, another algorithm or an edited world."""

import numpy as np

from tuiplay.engine.agent import NO_ACTION, Model
from tuiplay.engine.algorithm import Algorithm
from tuiplay.engine.dynamics import dynamics_of
from tuiplay.engine.loop import Run, begin_episode, end_episode
from tuiplay.engine.policy import choose
from tuiplay.engine.setup import configure, take_over
from tuiplay.engine.storage import INDEX, Array, array, view
from tuiplay.engine.world import World
from tuiplay.simulation.setups import Setup
from tuiplay.simulation.user_code import blaming


def hand_over(run: Run, old: Setup, rule: Algorithm, new: Setup) -> None:
    """Q stays. Steps that wait in an n-step window are updated as if the episode were truncated
    here, traces are cleared, and an action that the old rule has already chosen is still taken."""
    switching = new.algorithm is not old.algorithm
    if (switching or new.world is not old.world) and run.agent.window.length:
        if run.action == NO_ACTION and old.algorithm.looks_ahead:
            run.action = choose(run.agent, run.state)
        if flush := getattr(rule.module, "flush", None):
            with blaming(rule):
                flush(run.agent, run.state, max(run.action, 0))
        run.agent.window.length = 0
    if new.world is not old.world:
        _move_house(run, old.world, new.world, new.settings.initial_q)
    configure(run, new.algorithm, new.settings)
    if switching:
        take_over(run, new.algorithm)


def _cell_map(old: World, new: World) -> Array:
    """For each old state, the new one in the same place, or −1."""
    states = np.arange(old.mdp.states)
    if not (old.grid and new.grid):
        return states
    row, column = np.divmod(states, old.grid.width)
    inside = (row < new.grid.height) & (column < new.grid.width)
    return np.where(inside, row * new.grid.width + column, -1)


def _move_house(run: Run, old: World, new: World, initial_q: float) -> None:
    agent, moved, mdp = run.agent, _cell_map(old, new), new.mdp
    for name, blank in (("Q", initial_q), ("Q1", initial_q), ("Q2", initial_q), ("visits", 0)):
        table = array(getattr(agent, name))
        if len(table):
            resized = np.full((mdp.states, mdp.actions), blank, table.dtype)
            resized[moved[moved >= 0]] = table[moved >= 0]
            setattr(agent, name, view(resized))
    if not np.array_equal(moved, np.arange(mdp.states)):
        agent.model = Model()
    agent.action_counts, agent.traces.length = view(mdp.action_counts, INDEX), 0
    run.world = dynamics_of(new)
    run.world.phase = sum(phase.step <= agent.steps for phase in new.phases[1:])
    run.watch.trail = view(np.maximum(moved[array(run.watch.trail)], 0), INDEX)
    run.watch.last_fall_step, run.watch.last_fall_state = -1, 0
    run.last.S = run.last.S2 = 0
    run.state = int(moved[run.state])
    fresh = agent.steps == run.episode_start
    if fresh or run.state < 0 or not new.phases[run.world.phase].mdp.reachable[run.state]:
        if not fresh:  # The ground has gone from under the agent: the episode is cut short.
            run.last.truncated = True
            end_episode(run)
        begin_episode(run)
