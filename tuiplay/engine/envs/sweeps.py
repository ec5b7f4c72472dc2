"""What a planner steps through: every decision state in turn, so that an episode is one sweep."""

from dataclasses import KW_ONLY

import numpy as np

from tuiplay.engine.core.chance import Chance
from tuiplay.engine.core.loop import Environment, Transition
from tuiplay.engine.envs.table import dynamics_of
from tuiplay.engine.storage import INDEX, Fixed, Vector, view
from tuiplay.engine.world import World
from tuiplay.records import mutable


@mutable
class Sweeps(Environment):
    """S′ is the next state in turn, whatever the action. Nothing is earned."""

    _: KW_ONLY
    following: Vector[int]
    """After the last state, the first again."""
    phase_ends: Vector[int]
    steady: Fixed[bool] = False

    def start(self, chance: Chance) -> int:
        return self.following[self.states - 1]

    def step(self, chance: Chance, last: Transition) -> None:
        last.R, last.S2, last.fell = 0.0, self.following[last.S], False
        last.terminated = last.S2 <= last.S

    def age(self, steps: int) -> None:
        if steps >= self.phase_ends[self.phase]:
            self.phase += 1


def sweeps_of(world: World) -> Sweeps:
    order, states = np.flatnonzero(world.deciding), world.mdp.states
    following = order[np.searchsorted(order, np.arange(states), "right") % len(order)]
    ends = dynamics_of(world).phase_ends
    return Sweeps(states=states, following=view(following, INDEX), phase_ends=ends)
