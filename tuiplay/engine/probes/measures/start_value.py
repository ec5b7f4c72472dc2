"""The rule's estimate of the value of the start."""

import numpy as np

from tuiplay.engine.core.agent import max_q
from tuiplay.engine.core.declarations import Context, derived
from tuiplay.engine.core.loop import Run
from tuiplay.engine.probes.measure import Measure
from tuiplay.engine.storage import INDEX, Array, Fixed, Vector, view


def _chances(context: Context) -> Array:
    context.world.mdp.require_table("this measure")
    chances: Array = context.world.mdp.start
    return chances


def _is_greedy(context: Context) -> bool:
    rule, settings = context.algorithm, context.settings
    if not (greedy := rule.hides_greedy_target(settings)) and not rule.tells_value(settings):
        raise ValueError(f"{rule.name} has no value of a state: define behaviour beside its act")
    return bool(greedy)


class StartValue(Measure):
    WORDS = "estimated value of the start"
    starts: Vector[int] = derived(lambda c: view(np.flatnonzero(_chances(c)), INDEX))
    chances: Vector[float] = derived(lambda c: view(_chances(c)))
    greedy: Fixed[bool] = derived(_is_greedy)

    def read(self, run: Run) -> float:
        value = 0.0
        for k in range(len(self.starts)):
            S = self.starts[k]
            value += self.chances[S] * (max_q(run.agent, S) if self.greedy else run.agent.value(S))
        return value
