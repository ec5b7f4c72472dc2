"""The reward per step in the long run, where an ending only leads back to the start.

It is the limit of (1 − γ) v as γ goes to 1, which holds even where the start decides the rate.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from tuiplay.engine.mdp import MDP
from tuiplay.engine.solver.chains import NoExactValue
from tuiplay.engine.solver.evaluation import Evaluation
from tuiplay.engine.solver.optimal import best_policy
from tuiplay.engine.storage import Array

GAP = 2.0**-22
"""1 − γ. Any smaller, and rounding would cost more than the discount does."""
MOST_OUTCOMES = 4_000_000


def rate_of(mdp: MDP, policy: Array) -> float:
    """From two discounts, so that their errors cancel."""
    near, far = (
        gap * Evaluation(_endless(mdp), policy, 1 - gap).start_value for gap in (GAP, 2 * GAP)
    )
    return round(2 * near - far, 9) + 0.0


@lru_cache(maxsize=16)
def best_for_rate(mdp: MDP, epsilon: float) -> Evaluation:
    """The best ε-greedy policy. Its values are the differential ones, plus a large constant."""
    return best_policy(_endless(mdp), epsilon, 1 - GAP)


@lru_cache(maxsize=16)
def best_rate(mdp: MDP, epsilon: float) -> float:
    return rate_of(mdp, best_for_rate(mdp, epsilon).policy)


@lru_cache(maxsize=4)
def _endless(mdp: MDP) -> MDP:
    """Each outcome that ends an episode becomes one for each start."""
    starts = np.flatnonzero(mdp.start)
    copies = np.where(mdp.terminated, len(starts), 1)
    if copies.sum() > max(MOST_OUTCOMES, len(copies)):
        raise NoExactValue("this world has too many starts and endings for an exact rate")
    old = np.repeat(np.arange(len(copies)), copies)
    ended, first = mdp.terminated[old], np.concatenate([[0], copies.cumsum()])
    start = starts[np.arange(len(old)) - first[old]]
    return replace(
        mdp,
        first=first[mdp.first],
        probability=mdp.probability[old] * np.where(ended, mdp.start[start], 1),
        next_state=np.where(ended, start, mdp.next_state[old]).astype(np.uint32),
        reward=mdp.reward[old],
        noise=mdp.noise[old],
        terminated=np.zeros(len(old), bool),
        fell=mdp.fell[old],
    )
