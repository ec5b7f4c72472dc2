"""Solving v = reward + moves @ v, by factorizing or by iterating."""

import ctypes
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from tuiplay.engine.storage import Array

QUICK_STATES = 1000
MAX_ROUNDS = 40
GAIN = 1e-8
"""By how much one round shrinks the residual."""

_thread_dict = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThreadState_GetDict", ctypes.pythonapi))


def factorize(moves: sparse.csr_matrix, rewards: list[Array]) -> list[Array]:
    """One answer for each reward; NaN if there is none."""

    def solve() -> Array:
        matrix = (sparse.identity(moves.shape[0], format="csr") - moves).tocsc()
        try:
            return np.ascontiguousarray(splu(matrix).solve(np.transpose(rewards)).T)
        except RuntimeError:  # The matrix is singular.
            return np.full(np.shape(rewards), np.nan)

    return list(solve() if moves.shape[0] <= QUICK_STATES else _interruptibly(solve))


def _interruptibly(work: Callable[[], Array]) -> Array:
    """SuperLU ignores signals, so it runs on a thread that Ctrl-C can leave behind.

    Its factors must not leave that thread: SciPy frees them only where it made them.
    """
    answer = Future[Array]()

    def run() -> None:
        # SciPy lists SuperLU's memory in this dict. Were Python to drop it on exit, that memory
        # would be freed while in use.
        _held = ctypes.cast(_thread_dict(), ctypes.py_object).value
        try:
            answer.set_result(work())
        except Exception as error:
            answer.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    while not wait([answer], 0.1).done:  # On Windows, an endless wait ignores Ctrl-C too.
        pass
    return answer.result()


def iterate(moves: sparse.csr_matrix, reward: Array, guess: Array) -> Array | None:
    """None if it stalls. Otherwise every state's equation holds to within its own rounding.

    So tiny values are right too, and the error is at most about 10⁻¹⁴ of the largest value, times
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
