"""Gymnasium's Taxi numbers its states. This is what the numbers mean.

A state is 20 × the taxi's cell + its errand. An errand is 4 × where the passenger is (4 if aboard)
+ the destination.
"""

from typing import NamedTuple

import numpy as np

from tuiplay.engine.core.record import Names
from tuiplay.engine.world import World

SIDE, ERRANDS, ABOARD, ACTIONS = 5, 20, 4, 6
STANDS = {"R": 0, "G": 4, "Y": 20, "B": 23}


class Errands(NamedTuple):
    world: World

    def state_name(self, state: int) -> str:
        (cell, errand), stands = divmod(state, ERRANDS), [*STANDS]
        passenger, bound = divmod(errand, 4)
        task = "taxi" if passenger == ABOARD else stands[passenger]
        task = "delivered" if passenger == bound else f"{task} to {stands[bound]}"
        return "({},{}: {})".format(*divmod(cell, SIDE), task)

    def action_name(self, state: int, action: int) -> str:
        return self.world.action_name(state, action)


def is_taxi(world: World) -> bool:
    """An edited copy may claim to be one, and no longer end as it does."""
    mdp = world.mdp
    if world.drawn.lower() != "taxi" or mdp.available.shape != (SIDE**2 * ERRANDS, ACTIONS):
        return False
    arrivals = [ERRANDS * cell + 4 * ABOARD + k for k, cell in enumerate(STANDS.values())]
    return world.stepped or (
        not mdp.ragged and np.array_equal(np.unique(mdp.state[mdp.terminated]), arrivals)
    )


def names_in(world: World) -> Names:
    """What a reader is told. The world's own names are keys in its file, and stay as they are."""
    return Errands(world) if is_taxi(world) and world.state_name(1) == "1" else world
