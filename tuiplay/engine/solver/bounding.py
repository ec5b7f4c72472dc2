"""Modified policy iteration with MacQueen's bounds, for γ below 1.

If a backup changes every value by between `low` and `high`, then all later ones together add
between γ / (1 − γ) times each. In a tangle the states soon change alike, so the two meet long
before the values themselves have settled.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from tuiplay.engine.solver.model import Model
from tuiplay.engine.storage import Array

ABSOLUTE, RELATIVE = 5e-7, 1e-9
"""A value's error must be within both."""
LOOK_AHEAD = 3
"""Backups before any policy is evaluated: the first ones would not last."""
MANY_ACTIONS = 8
"""With more, a backup costs more than evaluating a policy does."""
ROUNDS = 30
BLOCK, GAIN = 4, 0.75
"""Sweeping goes on while a block of so many sweeps narrows the bounds by this factor."""


class Approach(NamedTuple):
    choice: Array
    v: Array
    certain: bool
    """Whether the bounds have met. If not, this is only a good place to start from."""


def close_in(model: Model) -> Approach:
    gamma, ends = model.gamma, not model.endless
    later = gamma / (1 - gamma)
    v = model.most(model.reward)
    for _ in range(LOOK_AHEAD if model.mdp.actions <= MANY_ACTIONS else 1):
        v = model.most(q := model.backup(v))
    choice, moves, stalled = model.best(q), None, False
    for _ in range(ROUNDS):
        best = model.most(q := model.backup(v))
        better = np.flatnonzero(best > q[choice])
        if len(better) or moves is None:
            choice[better] = model.best(q, better)
            moves, reward = model.moves_of(choice), model.reward[choice]
            moves.data *= gamma
        low, high = _range(best - v, ends)
        estimate = best + later * (low + high) / 2
        allowed = min(ABSOLUTE, RELATIVE * (np.abs(estimate) + np.abs(reward)).min())
        if later * (high - low) / 2 <= allowed:
            return Approach(choice, estimate, True)
        # Bounds never meet on a value of exactly 0.
        if not len(better) and (stalled or not best.all()):
            break
        # Values need be no more accurate than the policy is settled.
        goal = max(allowed / later, (high - low) * len(better) / len(v))
        v, stalled = _sweep(moves, reward, best, high - low, goal, ends)
    return Approach(choice, v, False)


def _sweep(
    moves: sparse.csr_matrix, reward: Array, v: Array, width: float, goal: float, ends: bool
) -> tuple[Array, bool]:
    """Evaluate a policy until its changes differ by at most `goal`, or else say that it stalled."""
    while width > goal:
        for _ in range(BLOCK):
            before, v = v, moves @ v
            v += reward
        low, high = _range(v - before, ends)
        if high - low > GAIN * width:
            return v, True
        width = high - low
    return v, False


def _range(change: Array, ends: bool) -> tuple[float, float]:
    """The end of an episode is one more state, whose value never changes."""
    low, high = float(change.min()), float(change.max())
    return (min(low, 0.0), max(high, 0.0)) if ends else (low, high)
