"""The exact totals of a Markov chain that may never end."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import splu

from tuiplay.engine.storage import Array

MAX_HORIZON = 1e10
"""Past this many expected steps, double precision leaves fewer than six right digits."""


class NoExactValue(ValueError):
    """The question has no finite answer, or none that can be trusted."""


def distances(origin: Array, target: Array, goals: Array) -> Array:
    """The fewest edges origin → target from each state to one of `goals`; inf if none."""
    size = len(goals)
    if not goals.any():
        return np.full(size, np.inf)
    graph = sparse.csr_matrix((np.ones(len(origin)), (target, origin)), (size, size))
    return np.asarray(
        csgraph.dijkstra(graph, indices=np.flatnonzero(goals), unweighted=True, min_only=True)
    )


def components(origin: Array, target: Array, size: int) -> Array:
    """A label for each state, shared by states that can reach each other."""
    graph = sparse.csr_matrix((np.ones(len(origin)), (origin, target)), (size, size))
    return np.asarray(csgraph.connected_components(graph, connection="strong")[1])


@dataclass(frozen=True)
class Chain:
    """Each edge leads from `origin` to `target` with `chance`; the rest of the chance ends it."""

    origin: Array
    target: Array
    chance: Array
    can_end: Array
    gamma: float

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

    def totals(self, reward: Array) -> Array:
        """The expected sum of `reward` from each state: ±inf if it grows for ever, NaN if it has
        no limit."""
        trapped = self.trap >= 0
        values = self._solve(np.where(trapped, 0.0, reward))
        if (trapped & (reward != 0)).any():
            drift = self._drift(reward)
            up, down = self.can_reach(drift > 0), self.can_reach(drift < 0)
            values[up], values[down] = np.inf, -np.inf
            values[(up & down) | self.can_reach(np.isnan(drift))] = np.nan
        return values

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
            factors = self._factorize(inside)
            lap = factors.solve(np.stack([reward, np.abs(reward)], axis=1))[anchors]
            sign = np.zeros(size)
            sign[trap[anchors]] = np.where(
                np.abs(lap[:, 0]) > 1e-9 * lap[:, 1], np.sign(lap[:, 0]), np.nan
            )
            drift[mixed] = sign[trap[mixed]]
        return drift

    def _solve(self, reward: Array) -> Array:
        return np.asarray(self._factors.solve(reward))

    @cached_property
    def _factors(self) -> Any:
        factors = self._factorize(self.trap[self.origin] < 0)
        steps = factors.solve(np.ones(len(self.can_end)))
        if not ((steps > 0.5) & (steps < MAX_HORIZON)).all():
            raise _too_long()
        return factors

    def _factorize(self, edges: Array) -> Any:
        """LU factors of I − γP, over some of the edges."""
        size = len(self.can_end)
        diagonal = np.arange(size)
        entries = np.concatenate([np.ones(size), -self.gamma * self.chance[edges]])
        rows, columns = (np.concatenate([diagonal, e[edges]]) for e in (self.origin, self.target))
        try:
            return splu(sparse.csc_matrix((entries, (rows, columns)), (size, size)))
        except RuntimeError:
            raise _too_long() from None


def _too_long() -> NoExactValue:
    return NoExactValue(
        f"episodes last over {MAX_HORIZON:.0e} steps on average, too long for exact values: "
        "use a smaller gamma"
    )
