"""The most that any state's value has moved since the last reading: a planner's Δ."""

from tuiplay.engine.core.declarations import Context, derived, per_state
from tuiplay.engine.core.loop import Run
from tuiplay.engine.probes.measure import Measure
from tuiplay.engine.storage import Vector, view


def _deciding(context: Context) -> Vector[bool]:
    if context.world.discovered:
        context.world.mdp.require_table("this measure")
    deciding: Vector[bool] = view(context.world.deciding, bool)
    return deciding


class ValueChange(Measure):
    WORDS = "largest change of V, Δ"
    LOWER_IS_BETTER = True
    deciding: Vector[bool] = derived(_deciding)
    before: Vector[float] = per_state(0.0)
    begun: bool = False

    def read(self, run: Run) -> float:
        delta = 0.0
        for S in range(run.world.states):
            if self.deciding[S]:
                value = run.agent.value(S)
                before = self.before[S] if self.begun else run.agent.initial_q
                delta, self.before[S] = max(delta, abs(value - before)), value
        self.begun = True
        return delta
