"""The part of V's Bellman error that the features can express, weighted by μ: the book's √PBE."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from tuiplay.engine.core.declarations import Context, derived, per_state
from tuiplay.engine.core.loop import Run
from tuiplay.engine.features.sets import features_of
from tuiplay.engine.probes.measures.error import ErrorOnBandit, RootOfSquares, fixed_point
from tuiplay.engine.probes.measures.weighted_error import shares
from tuiplay.engine.storage import Vector, view


def _terms(context: Context) -> Any:
    """Sparse rows for each phase in turn. The squares of their products with (V, 1) sum to PBE."""
    features = features_of(context.world, context.settings) if context.approximating else None
    phases = zip(fixed_point(context), shares(context), strict=True)
    return _stacked(features, *((exact, mu.tobytes()) for exact, mu in phases))


@lru_cache(maxsize=4)
def _stacked(features: Any, *phases: tuple[Any, bytes]) -> Any:
    from tuiplay.engine.solver.bellman import projected_errors

    X = features and features.matrix()
    return projected_errors(X, [(exact, np.frombuffer(mu)) for exact, mu in phases])


class ProjectedError(RootOfSquares):
    WORDS = "projected Bellman error √PBE"
    first: Vector[int] = derived(lambda c: view(_terms(c).indptr, "int64"))
    column: Vector[int] = derived(lambda c: view(_terms(c).indices, "int64"))
    factor: Vector[float] = derived(lambda c: view(_terms(c).data))
    V: Vector[float] = per_state(0.0)

    def scaled(self, run: Run, scale: float) -> float:
        states, squares = run.world.states, 0.0
        for S in range(states):
            self.V[S] = self.estimate(run, S) * scale
        for row in range(run.world.phase * states, (run.world.phase + 1) * states):
            error = 0.0
            for k in range(self.first[row], self.first[row + 1]):
                column = self.column[k]
                error += self.factor[k] * (self.V[column] if column < states else scale)
            squares += error * error
        return math.sqrt(squares)


class ProjectedErrorOnBandit(ErrorOnBandit):
    WORDS = ProjectedError.WORDS
