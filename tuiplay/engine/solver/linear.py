"""Solving v = reward + moves @ v, by factorizing or by iterating."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from tuiplay.engine.storage import Array
from tuiplay.engine.waiting import interruptibly

QUICK_STATES = 1000
MAX_ROUNDS = 40
GAIN = 1e-8
"""By how much one round shrinks the residual."""


def factorize(moves: sparse.csr_matrix, rewards: list[Array]) -> list[Array]:
    """One answer for each reward; NaN if there is none.

    The factors stay inside `solve`: SciPy frees them only on the thread that made them.
    """

    def solve() -> Array:
        matrix = (sparse.identity(moves.shape[0], format="csr") - moves).tocsc()
        try:
            return np.ascontiguousarray(splu(matrix).solve(np.transpose(rewards)).T)
        except RuntimeError:  # The matrix is singular.
            return np.full(np.shape(rewards), np.nan)

    return list(solve() if moves.shape[0] <= QUICK_STATES else interruptibly(solve))


def iterate(moves: sparse.csr_matrix, reward: Array, guess: Array) -> Array | None:
    """None if it stalls. Otherwise every state's equation holds to within its own rounding.

    So tiny values are right too, and the error is at most about 1e-14 of the largest value, times
    the expected number of discounted steps.
    """
    v, rounding = guess, np.finfo(float).eps * (8 + np.diff(moves.indptr))
    for _ in range(MAX_ROUNDS):
        residual = reward + moves @ v - v
        allowed = rounding * (np.abs(reward) + np.abs(v) + moves @ np.abs(v)) + 1e-290
        wrong = np.abs(residual) > allowed
        if not wrong.any():
            return v
        # What is only rounding in large values would drown the errors of small ones.
        residual *= wrong
        size = np.abs(residual).max()
        goal = max(GAIN, 0.25 * float(np.min(allowed, where=wrong, initial=size) / size))
        if (change := _bicgstab(moves, residual / size, goal)) is None:
            break
        v = v + size * change
    return None


def _bicgstab(moves: sparse.csr_matrix, r: Array, goal: float) -> Array | None:
    """Van der Vorst's BiCGSTAB. SciPy's breaks down on the sparse residuals that are usual here."""

    def dot(a: Array, b: Array) -> np.float64:
        return np.float64(np.einsum("i,i", a, b))  # BLAS would wake its threads for this.

    shadow, x, p = np.random.default_rng(0).random(len(r)), np.zeros(len(r)), r.copy()
    rho, record, patience = dot(shadow, r), np.inf, 0
    with np.errstate(all="ignore"):
        while (size := max(r.max(), -r.min())) > goal or np.isnan(size):
            if size < record / 2:
                record, patience = size, 50 + len(r) // 50
            if (patience := patience - 1) < 0 or not np.isfinite(size):
                return None
            along = p - moves @ p
            alpha = rho / dot(shadow, along)
            r -= alpha * along
            across = r - moves @ r
            omega = dot(across, r) / (dot(across, across) + 1e-300)
            x += alpha * p + omega * r
            r -= omega * across
            rho, before = dot(shadow, r), rho
            p -= omega * along
            p *= rho / before * alpha / omega
            p += r
    return x
