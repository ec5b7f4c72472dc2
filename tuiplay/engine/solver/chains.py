"""The exact totals of a Markov chain that may never end."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from tuiplay.engine.solver.linear import factorize, iterate
from tuiplay.engine.storage import Array

MAX_HORIZON = 1e10
"""Past this many expected steps, double precision leaves fewer than six right digits."""
LEAK = 1e-9


class NoExactValue(ValueError):
    """The question has no finite answer, or none that can be trusted."""


def distances(origin: Array, target: Array, goals: Array) -> Array:
    """The fewest edges origin → target from each state to one of `goals`; inf if none."""
    size = len(goals)
    if not goals.any():
        return np.full(size, np.inf)
    # One search from an extra state before the goals. Dijkstra's would hold up other threads.
    ends = np.flatnonzero(goals)
    rows = np.concatenate([target, np.full(len(ends), size)], dtype=np.int32)
    graph = _graph(rows, np.concatenate([origin, ends], dtype=np.int32), size + 1)
    parent = csgraph.breadth_first_order(graph, size)[1]
    depth = np.where(parent < 0, np.inf, 1.0)
    depth[size], parent = 0, np.where(parent < 0, size, parent)
    while parent.min() < size:
        depth, parent = depth + depth[parent], parent[parent]
    return depth[:size] - 1


def components(origin: Array, target: Array, size: int) -> Array:
    """A label for each state, shared by states that can reach each other."""
    graph = _graph(origin, target, size)
    return np.asarray(csgraph.connected_components(graph, connection="strong")[1])


def _normalized(visits: Array) -> Array:
    visits = np.maximum(visits, 0)
    return np.asarray(visits / visits.sum())


def _graph(origin: Array, target: Array, size: int) -> sparse.csr_matrix:
    return sparse.csr_matrix((np.ones(len(origin), bool), (origin, target)), (size, size))


@dataclass(frozen=True)
class Chain:
    moves: sparse.csr_matrix
    """The chance of going on from each state to each other; the rest of the chance ends it."""
    can_end: Array
    gamma: float
    tangled: bool

    @cached_property
    def origin(self) -> Array:
        """Of each entry in `moves`, which is an edge from `origin` to `target`."""
        return np.repeat(np.arange(len(self.can_end)), np.diff(self.moves.indptr))

    @property
    def target(self) -> Array:
        return np.asarray(self.moves.indices)

    @cached_property
    def trap(self) -> Array:
        """A label for each group of states that is never left, and −1 for other states."""
        size = len(self.can_end)
        if self.gamma < 1:
            return np.full(size, -1)
        label = components(self.origin, self.target, size)
        leaky = np.zeros(size, bool)
        leaky[label[self.can_end]] = True
        leaky[label[self.origin[label[self.origin] != label[self.target]]]] = True
        return np.where(leaky[label], -1, label)

    def can_reach(self, states: Array) -> Array:
        return np.asarray(np.isfinite(distances(self.origin, self.target, states)))

    def totals(self, reward: Array, guess: Array | None = None) -> Array:
        """The expected sum of `reward` from each state: ±inf if it grows for ever, NaN if it has
        no limit."""
        trapped = self.trap >= 0
        rewards = [np.where(trapped, 0.0, reward)]
        if not rewards[0].any():
            values = rewards[0]
        elif self.gamma < 1 - 1 / MAX_HORIZON:
            values = self._solve(self.moves * self.gamma, rewards, guess)[0]
        else:
            moves = self._only(~trapped[self.origin])
            values, steps = self._solve(moves, [*rewards, np.ones(len(reward))], guess)
            if not ((steps > 0.5) & (steps < MAX_HORIZON)).all():
                raise NoExactValue(
                    f"episodes last over {MAX_HORIZON:.0e} steps on average, too long for exact "
                    "values: use a smaller gamma, or a horizon"
                )
        if (trapped & (reward != 0)).any():
            drift = self._drift(reward)
            up, down = self.can_reach(drift > 0), self.can_reach(drift < 0)
            values[up], values[down] = np.inf, -np.inf
            values[(up & down) | self.can_reach(np.isnan(drift))] = np.nan
        return values

    def shares(self, start: Array) -> Array:
        """Of all the time spent from `start` on. If it can be trapped, all of that is in traps."""
        back = replace(self, moves=self.moves.T.tocsr())
        reached = back.can_reach(start > 0)
        trapped = reached & (self.trap >= 0)
        moves = back._only(reached[back.target])
        if not trapped.any():
            visits = self._solve(moves, [start])[0]
            if 0 < visits.sum() < MAX_HORIZON:
                return _normalized(visits * reached)
        # Inverse iteration: each round all but forgets where the one before began.
        for _ in range(3):
            visits = self._solve(moves * (1 - LEAK), [start])[0]
            start = _normalized(visits * (trapped if trapped.any() else reached))
        return start

    def _drift(self, reward: Array) -> Array:
        """In traps, the sign of the long-run reward per step; NaN where gains and losses cancel."""
        trap, size = self.trap, len(reward)
        gains, losses = (np.isin(trap, trap[(trap >= 0) & (s * reward > 0)]) for s in (1, -1))
        drift: Array = gains.astype(float) - losses
        mixed = np.flatnonzero(gains & losses)
        if len(mixed):
            # The reward collected between two visits to one state has the sign of the drift.
            anchors = mixed[np.unique(trap[mixed], return_index=True)[1]]
            inside = (gains & losses)[self.origin] & ~np.isin(self.target, anchors)
            lap, gross = self._solve(self._only(inside), [reward, np.abs(reward)])
            sign = np.zeros(size)
            sign[trap[anchors]] = np.where(np.abs(lap) > 1e-9 * gross, np.sign(lap), np.nan)[
                anchors
            ]
            drift[mixed] = sign[trap[mixed]]
        return drift

    def _only(self, edges: Array) -> sparse.csr_matrix:
        """γP, over some of the edges."""
        moves = self.moves * self.gamma
        moves.data *= edges
        moves.eliminate_zeros()
        return moves

    def _solve(
        self, moves: sparse.csr_matrix, rewards: list[Array], guess: Array | None = None
    ) -> list[Array]:
        """Factors stay sparse on a grid, or with one edge a state. In a tangle they fill in.

        The guess is for the first reward.
        """
        if not self.tangled or moves.nnz <= len(self.can_end):
            return factorize(moves, rewards)
        guesses, answers = [np.zeros(len(reward)) for reward in rewards], []
        if guess is not None:  # Iterating would never bring a value back to exactly 0.
            guesses[0] = guess if rewards[0].all() else guess * self.can_reach(rewards[0] != 0)
        for reward, start in zip(rewards, guesses, strict=True):
            if (answer := iterate(moves, reward, start)) is None:
                return factorize(moves, rewards)
            answers.append(answer)
        return answers
