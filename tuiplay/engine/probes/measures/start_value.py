"""The rule's estimate of the value of the start."""

import numpy as np

from tuiplay.engine.core.declarations import Context, derived
from tuiplay.engine.core.loop import Run
from tuiplay.engine.probes.measure import Measure
from tuiplay.engine.storage import INDEX, Array, Vector, view


def _chances(context: Context) -> Array:
    context.world.mdp.require_table("this measure")
    chances: Array = context.world.mdp.start
    return chances


class StartValue(Measure):
    WORDS = "estimated value of the start"
    starts: Vector[int] = derived(lambda c: view(np.flatnonzero(_chances(c)), INDEX))
    chances: Vector[float] = derived(lambda c: view(_chances(c)))

    def read(self, run: Run) -> float:
        value = 0.0
        for k in range(len(self.starts)):
            S = self.starts[k]
            value += self.chances[S] * run.agent.value(S)
        return value
