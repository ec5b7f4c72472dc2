"""Policies that cannot tell states apart. With two actions, one is the chance p of the second."""

from functools import lru_cache

import numpy as np

from tuiplay.engine.mdp import MDP
from tuiplay.engine.solver.judging import totals_within
from tuiplay.engine.storage import Array, ArrayLike

MOST_STATES = 100
NO_LIMIT = 2**20


def is_searchable(mdp: MDP) -> bool:
    return mdp.states <= MOST_STATES and bool((mdp.action_counts[mdp.reachable] == 2).all())


def blind_policy(mdp: MDP, p: float) -> Array:
    return np.where(mdp.reachable[:, None], [1 - p, p], [1.0, 0.0])


def blind_values(mdp: MDP, chances: ArrayLike, gamma: float = 1, limit: int = NO_LIMIT) -> Array:
    """Of the start, for each p."""
    policies = [blind_policy(mdp, p)[mdp.available[:, :2]] for p in np.ravel(chances)]
    return totals_within(mdp, np.array(policies), limit, gamma).reward


@lru_cache(maxsize=16)
def best_chance(mdp: MDP, gamma: float = 1, limit: int = NO_LIMIT) -> float:
    """From ever finer grids around the best p so far."""
    best = 0.5
    for reach in 0.5 * 0.1 ** np.arange(6):
        grid = np.clip(best + np.linspace(-reach, reach, 21), 0, 1)
        best = float(grid[blind_values(mdp, grid, gamma, limit).argmax()])
    return best
