"""The most that some features can do for a policy's values (Sutton and Barto, 9.2 and 9.4)."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from tuiplay.engine.solver.chains import NoExactValue
from tuiplay.engine.solver.evaluation import Evaluation
from tuiplay.engine.solver.linear import factorize
from tuiplay.engine.storage import Array

MOST_FEATURES = 3000
"""Of those that overlap: the work grows with the cube."""
FEW_NUMBERS = 100_000
ROUNDING = 1e-13
SINGULAR = 1e-11


@dataclass(frozen=True, eq=False)
class Fit:
    w: Array
    v: Array
    """w · x(s), for each state."""
    error: float
    """√VE"""

    def __repr__(self) -> str:
        return f"<Fit of {len(self.w):,} weights: error {self.error:.6g}>"


@dataclass(frozen=True, eq=False)
class Approximation:
    """Where many weights give the same values in the states that are visited, a fit has the
    shortest."""

    true: Evaluation
    X: Any
    """(states, features), sparse."""
    mu: Array
    """The share of each state: that of another policy, if learning is off-policy."""

    def error(self, v: Array) -> float:
        """√VE of these values."""
        seen = self.mu > 0
        with np.errstate(all="ignore"):
            return float(np.sqrt(self.mu[seen] @ (v[seen] - self.true.v[seen]) ** 2))

    @cached_property
    def best_fit(self) -> Fit:
        """The least √VE, where Monte Carlo heads."""
        return self._solve(self.X * 0.0, self.true.v)

    @cached_property
    def td_fixed_point(self) -> Fit:
        """Where the expected update of semi-gradient TD(0) is 0."""
        return self._solve(self.true.gamma * (self.true.moves @ self.X), self.true.rewards)

    @cached_property
    def fits(self) -> dict[str, Fit]:
        """Under their names on a screen: both, or as many as there are."""
        found = {}
        with suppress(NoExactValue):
            found["best fit"] = self.best_fit
            found["TD(0) fixed point"] = self.td_fixed_point
        return found

    def _solve(self, onward: Any, paid: Array) -> Fit:
        """X.T D (paid + onward w − X w) = 0, where D has μ on its diagonal."""
        seen = np.flatnonzero(self.mu)
        if not np.isfinite(self.true.v[seen]).all():
            raise NoExactValue("the policy can go on for ever, so its values need a gamma below 1")
        used = np.flatnonzero(abs(self.X[seen]).sum(axis=0))
        X, onward = (sparse.csr_array(each[seen][:, used]) for each in (self.X, onward))
        apart = np.diff(X.indptr).max() <= 1
        w = np.zeros(self.X.shape[1])
        if len(used):
            w[used] = (_grouped if apart else _overlapping)(X, self.mu[seen], onward, paid[seen])
        if not np.isfinite(w).all():
            raise NoExactValue("TD has no single fixed point here: its equations are singular")
        error, size = self.error(v := self.X @ w), self.error(0 * v)
        return Fit(w + 0.0, v, error if error > SINGULAR * size else 0.0)  # Not what rounding left.


def table_features(states: int) -> Any:
    return sparse.eye_array(states, format="csr")


def _grouped(X: Any, mu: Array, onward: Any, paid: Array) -> Array:
    """With one feature to a state, the groups are the states of a smaller world."""
    mean = sparse.diags_array(1 / (X.power(2).T @ mu)) @ X.T @ sparse.diags_array(mu)
    w, steps = factorize(sparse.csr_matrix(mean @ onward), [mean @ paid, np.ones(X.shape[1])])
    return w if np.abs(steps).max() * SINGULAR < 1 else w * np.nan


def _overlapping(X: Any, mu: Array, onward: Any, paid: Array) -> Array:
    """In a basis that is orthonormal under μ, and leaves out weights that cancel."""
    states, features = X.shape
    dense = states * features <= max(FEW_NUMBERS, 2 * X.nnz)
    if (min(states, features) if dense else features) > MOST_FEATURES:
        raise NoExactValue(
            f"{features:,} features overlap, and the most to solve for is {MOST_FEATURES:,}"
        )
    root = sparse.diags_array(np.sqrt(mu))
    X, change, paid = root @ X, root @ (X - onward), root @ paid
    if dense:  # High powers are too nearly alike to survive X.T X.
        X, change = X.toarray(), change.toarray()
        _, sizes, axes = np.linalg.svd(X, full_matrices=False)
        kept = sizes > ROUNDING * sizes[0]
        basis = axes[kept].T / sizes[kept]
        X = X @ basis
        A, b = X.T @ (change @ basis), X.T @ paid
    else:
        squares, axes = np.linalg.eigh((X.T @ X).toarray())
        kept = squares > ROUNDING * squares[-1]
        basis = axes[:, kept] / np.sqrt(squares[kept])
        A, b = basis.T @ (X.T @ change @ basis), basis.T @ (X.T @ paid)
    solution, _, _, sizes = np.linalg.lstsq(A, b)
    return np.asarray(basis @ solution * (1 if sizes[-1] > SINGULAR else np.nan))
