"""Bellman errors under features, and whether TD's updates shrink them (Sutton and Barto, 11)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import linalg, sparse

from tuiplay.engine.solver.evaluation import Evaluation
from tuiplay.engine.storage import Array

MOST_NUMBERS = 4_000_000
ROUNDING = 1e-9


def projected_errors(X: Any, phases: Sequence[tuple[Evaluation, Array]]) -> Any:
    """From (V, 1) to the Bellman error, in a basis of the features X that is orthonormal under μ.

    Each phase has as many rows as states. With a table, X is None and nothing is projected.
    """
    if X is not None and (size := X.shape[0] * X.shape[1]) > MOST_NUMBERS:
        raise ValueError(
            f"projected_error takes up to {MOST_NUMBERS:,} states × features, and this is {size:,}"
        )
    blocks = []
    for exact, mu in phases:
        root, states = sparse.diags_array(np.sqrt(mu)), len(mu)
        change = exact.gamma * exact.moves - sparse.eye_array(states)
        rows = sparse.csr_array(root @ sparse.hstack([change, exact.rewards[:, None]]))
        if X is not None:
            rows = sparse.csr_array(linalg.orth((root @ X).toarray()).T @ rows)
            rows.resize(states, states + 1)
        blocks.append(rows)
    return sparse.vstack(blocks, format="csr")


def shares_within(behaviour: Evaluation, steps: int) -> Array:
    """μ, where every episode is cut off after so many steps. For few states."""
    moves, ones = behaviour.moves.toarray(), np.eye(behaviour.mdp.states)
    summing = np.block([[moves, ones], [0 * ones, ones]])
    visits = behaviour.mdp.start @ np.linalg.matrix_power(summing, steps)[: len(ones), len(ones) :]
    return np.asarray(visits / visits.sum())


def is_unstable(X: Array, target: Evaluation, mu: Array) -> bool:
    """TD's mean update is w ← w + α (b − A w). If A has an eigenvalue left of 0, no α settles."""
    roots = np.linalg.eigvals((X.T * mu) @ (X - target.gamma * (target.moves @ X)))
    return bool(roots.real.min() < -ROUNDING * abs(roots).max())
