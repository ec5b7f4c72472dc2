"""An MDP as sparse matrices, for an agent that commits to an action and then may explore."""

from functools import cached_property

import numpy as np
from scipy import sparse

from tuiplay.engine.mdp import MDP
from tuiplay.engine.routes import over_actions
from tuiplay.engine.storage import Array


def onward(mdp: MDP, chance: Array, bounds: Array) -> sparse.csr_matrix:
    """Each outcome's `chance` of going on to each state, summed in rows between these bounds."""
    going = chance * ~mdp.terminated if mdp.terminated.any() else chance.copy()
    arrays = going, mdp.next_state.astype(np.int32), bounds.astype(np.int32)
    moves = sparse.csr_matrix(arrays, (len(bounds) - 1, mdp.states))
    if not (mdp.tangled and going.all()):  # In a tangle, too few outcomes coincide to merge them.
        moves.eliminate_zeros()
        moves.sum_duplicates()
    return moves


class Model:
    """Arrays have one entry for each pair. A state that is not `relevant` just ends, for 0."""

    def __init__(self, mdp: MDP, epsilon: float, gamma: float, relevant: Array) -> None:
        self.mdp, self.epsilon, self.gamma = mdp, epsilon, gamma
        self._counts = np.True_ if relevant.all() else relevant[mdp.state]
        chance = mdp.probability if relevant.all() else mdp.probability * self._counts
        self.moves = onward(mdp, chance, mdp.first)
        """The chance of going on to each state, if the action is really taken."""
        self.reward = self.mixed(np.add.reduceat(chance * mdp.reward, mdp.first[:-1]))
        self.endless = bool(relevant.all() and not mdp.terminated.any())
        self.target = self.moves.indices

    @cached_property
    def can_end(self) -> Array:
        mdp = self.mdp
        ending = np.bincount(mdp.pair[mdp.terminated | ~self._counts], minlength=mdp.pairs)
        return self.mixed(ending) > 0

    @cached_property
    def pair(self) -> Array:
        """Of each entry in `moves`, which is an edge from `origin` to `target`."""
        return np.repeat(np.arange(self.mdp.pairs), np.diff(self.moves.indptr))

    @cached_property
    def origin(self) -> Array:
        return np.asarray(self.mdp.pair_state.astype(np.int32)[self.pair])

    def mixed(self, taken: Array) -> Array:
        """From what taking each action gives, what committing to it does."""
        if not self.epsilon:
            return taken
        counts = self.mdp.action_counts
        mean = self._over_actions(np.add, taken.astype(float, copy=False)) / counts
        return np.asarray((1 - self.epsilon) * taken + np.repeat(self.epsilon * mean, counts))

    def backup(self, v: Array) -> Array:
        q = self.mixed(self.moves @ (self.gamma * v))
        q += self.reward
        return q

    def policy(self, choice: Array) -> Array:
        """The chance of each action, given the pair that each state commits to."""
        chosen = np.zeros(self.mdp.pairs)
        chosen[choice[choice >= 0]] = 1.0
        return self.mixed(chosen)

    def moves_of(self, choice: Array) -> sparse.csr_matrix:
        """(states, states), given the pair that each state commits to."""
        return self.moves_under(self.policy(choice)) if self.epsilon else self.moves[choice]

    def moves_under(self, policy: Array) -> sparse.csr_matrix:
        """(states, states), given the chance of each action."""
        mdp = self.mdp
        rows = sparse.csr_matrix((policy, np.arange(mdp.pairs), mdp.first_pair), copy=True)
        rows.eliminate_zeros()
        return rows @ self.moves

    def most(self, values: Array) -> Array:
        """The largest of each state's values."""
        return self._over_actions(np.maximum, values)

    def best(self, values: Array, states: Array | slice = slice(None)) -> Array:
        """The first pair with the largest value, in each of these states."""
        mdp = self.mdp
        first = mdp.first_pair[:-1][states]
        if not mdp.ragged:
            return np.asarray(first + values.reshape(mdp.states, -1)[states].argmax(axis=1))
        tops = np.flatnonzero(values == self.most(values)[mdp.pair_state])
        return np.asarray(tops[np.searchsorted(tops, first)])

    def _over_actions(self, combine: np.ufunc, values: Array) -> Array:
        if self.mdp.ragged or self.mdp.actions > 8:
            return combine.reduceat(values, self.mdp.first_pair[:-1])
        return over_actions(combine, values.reshape(self.mdp.states, -1))
