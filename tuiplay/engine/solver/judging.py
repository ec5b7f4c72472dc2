"""What many policies earn within a step limit, exactly and all at once.

They are laid side by side as one Markov chain, of only the states that each can reach.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from tuiplay.engine.mdp import MDP
from tuiplay.engine.storage import Array

CHUNK_OUTCOMES = 2**21
MAX_DENSE = 150
"""Up to this many states NumPy alone is quickest, and SciPy need not be loaded."""
CALL_COST = 5000
"""What one matrix operation costs to start, in multiplications."""
SETTLED = 1e-15
STRIDE = 120
"""Steps between looks at whether anything still changes: a multiple of every short period."""


class Totals(NamedTuple):
    """Expectations over one episode: a number for each policy."""

    success: Array
    """The chance of ending other than by a fall."""
    reward: Array
    steps: Array


def shared_evenly(mdp: MDP, greedy: Array) -> Array:
    """From (policies, pairs) marks of the greedy actions to the chance of each."""
    ties = np.add.reduceat(greedy, mdp.first_pair[:-1], axis=1, dtype=np.int32)
    return np.asarray(greedy / np.maximum(ties, 1)[:, mdp.pair_state])


def totals_within(mdp: MDP, policies: Array, horizon: int, gamma: float = 1.0) -> Totals:
    """`policies` is (policies, pairs): the chance of each action. γ discounts every total."""
    size = max(1, CHUNK_OUTCOMES // len(mdp.reward))
    chunks = (policies[k : k + size] for k in range(0, len(policies), size))
    return Totals(*np.concatenate([_totals(mdp, each, horizon, gamma) for each in chunks], axis=1))


def _totals(mdp: MDP, policies: Array, horizon: int, gamma: float) -> Array:
    reached = _reached(mdp, policies)
    owner, state = np.divmod(np.flatnonzero(reached), mdp.states)
    origin, outcome, chance = _outcomes(mdp, policies, owner, state)
    ends, size = mdp.terminated[outcome], len(state)
    amounts = (ends & ~mdp.fell[outcome], mdp.reward[outcome], 1.0)
    gains = np.stack([np.bincount(origin, chance * each, size) for each in amounts], axis=1)
    origin, outcome, chance = origin[~ends], outcome[~ends], chance[~ends]
    target = (reached.cumsum() - 1)[owner[origin] * mdp.states + mdp.next_state[outcome]]
    moves = _matrix(gamma * chance, origin, target, size)
    filled = float((np.bincount(owner).astype(float) ** 3).sum())
    found = _accumulate(moves, gains, mdp.start[state], horizon, filled)
    return np.array([np.bincount(owner, column, len(policies)) for column in found.T])


def _reached(mdp: MDP, policies: Array) -> Array:
    """For each policy in turn, whether it can reach each state."""
    if policies.all():  # They explore. Searching a long maze again would take thousands of rounds.
        return np.tile(mdp.reachable, len(policies))
    seen, unseen = np.tile(mdp.start > 0, len(policies)), len(policies) * mdp.reachable.sum()
    frontier = np.flatnonzero(seen)
    while 0 < len(frontier) < unseen:
        unseen -= len(frontier)
        policy, state = np.divmod(frontier, mdp.states)
        origin, outcome, _ = _outcomes(mdp, policies, policy, state)
        onward = (policy[origin] * mdp.states + mdp.next_state[outcome])[~mdp.terminated[outcome]]
        frontier = np.unique(onward[~seen[onward]])
        seen[frontier] = True
    return seen


def _outcomes(mdp: MDP, policies: Array, policy: Array, state: Array) -> tuple[Array, Array, Array]:
    """What may follow each `policy` in each `state`: which of them it is, outcome and chance."""
    origin, pair = _members(mdp.first_pair, state)
    share = policies[policy[origin], pair]
    taken = share > 0
    of_pair, outcome = _members(mdp.first, pair[taken])
    return origin[taken][of_pair], outcome, share[taken][of_pair] * mdp.probability[outcome]


def _members(first: Array, groups: Array) -> tuple[Array, Array]:
    """Group g has first[g] up to first[g + 1]. Gives each one's place in `groups`, and itself."""
    ends = first[groups + 1]
    counts = ends - first[groups]
    place = np.repeat(np.arange(len(groups)), counts)
    return place, (ends - counts.cumsum())[place] + np.arange(len(place))


def _matrix(chance: Array, origin: Array, target: Array, size: int) -> Any:
    """Dense if it is small or a third full. `origin` is in order."""
    if size <= MAX_DENSE or 3 * len(chance) >= size * size:
        return np.bincount(origin * size + target, chance, size * size).reshape(size, size)
    from scipy import sparse

    first = np.searchsorted(origin, np.arange(size + 1))
    moves = sparse.csr_array((chance, target, first), (size, size))
    moves.sum_duplicates()
    return moves


def _accumulate(moves: Any, gains: Array, mass: Array, horizon: int, filled: float) -> Array:
    """Σ over the steps of mass × gains, for each state.

    Two steps are one step of the squared chain, so a long horizon takes only a few squarings.
    `filled` is what one costs at worst.
    """
    total = np.zeros(gains.shape)
    while horizon > 1 and mass.any() and _worth_squaring(moves, horizon, filled):
        if horizon % 2:
            total, mass = total + mass[:, None] * gains, mass @ moves
        gains, moves, horizon = gains + moves @ gains, moves @ moves, horizon // 2
    visits, onward = np.zeros(len(mass)), moves.T
    if not isinstance(onward, np.ndarray):
        onward = onward.tocsr()  # By rows, a product takes two thirds of the time.
    while horizon and mass.any():
        before, lap = mass, np.zeros(len(mass))
        for _ in range(steps := min(horizon, STRIDE)):
            lap += mass
            mass = onward @ mass
        laps = horizon // steps if np.abs(mass - before).sum() < SETTLED else 1
        visits, horizon = visits + laps * lap, horizon - laps * steps
    return np.asarray(total + visits[:, None] * gains)


def _worth_squaring(moves: Any, horizon: int, filled: float) -> bool:
    if isinstance(moves, np.ndarray):
        return len(moves) <= max(MAX_DENSE, horizon)
    stays_sparse = np.diff(moves.indptr)[moves.indices].sum() <= 1.2 * moves.nnz and horizon > 50
    return stays_sparse or 3 * filled * math.log2(horizon) < horizon * (moves.nnz + CALL_COST)
