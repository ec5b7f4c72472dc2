"""The most that any state's value has moved since the last reading: a planner's Δ."""

from typing import Any

import numpy as np

from tuiplay.engine.core.declarations import Context, derived, per_state
from tuiplay.engine.core.loop import Run
from tuiplay.engine.features.linear import weighted_sums
from tuiplay.engine.features.sets import features_of
from tuiplay.engine.parts.planning import larger_change
from tuiplay.engine.probes.measure import Measure
from tuiplay.engine.storage import Vector, view


def _deciding(context: Context) -> Vector[bool]:
    if context.world.discovered:
        context.world.mdp.require_table("this measure")
    deciding: Vector[bool] = view(context.world.deciding, bool)
    return deciding


def _first_values(context: Context) -> Any:
    """Not all the initial Q, where a world brings its own weights."""
    initial = context.settings.initial_q
    if not context.approximating:
        return view(np.full(context.world.mdp.states, initial))
    features = features_of(context.world, context.settings)
    return view(weighted_sums(features.first_weights(initial)[:, None], *features.rows)[:, 0])


class ValueChange(Measure):
    WORDS = "largest change of V, Δ"
    LOWER_IS_BETTER = True
    deciding: Vector[bool] = derived(_deciding)
    first: Vector[float] = derived(_first_values)
    before: Vector[float] = per_state(0.0)
    begun: bool = False

    def read(self, run: Run) -> float:
        delta = 0.0
        for S in range(run.world.states):
            if self.deciding[S]:
                value = run.agent.value(S)
                before = self.before[S] if self.begun else self.first[S]
                delta, self.before[S] = larger_change(delta, value - before), value
        self.begun = True
        return delta
