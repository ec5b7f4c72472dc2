"""The RMS error of V against the rule's own fixed point, over decision states alike."""

import math
from typing import Any

import numpy as np

from tuiplay.engine.core.declarations import Context, derived
from tuiplay.engine.core.loop import Run
from tuiplay.engine.given import evaluated
from tuiplay.engine.probes.measure import Measure, solved
from tuiplay.engine.storage import Vector, view


def _fixed_point(context: Context) -> Vector[float]:
    """For each state in each phase; NaN where the agent never decides."""
    world, settings = context.world, context.settings
    if context.algorithm.predicts:
        best = evaluated(world, settings.policy, settings.gamma)
        if not all(np.isfinite(each.v[each.mdp.reachable]).all() for each in best):
            raise ValueError("the policy can go on for ever, so the error needs a gamma below 1")
    else:
        best = solved(world, context.algorithm.final_epsilon(settings), settings.gamma)
    values = np.concatenate([np.where(each.mdp.reachable, each.v, np.nan) for each in best])
    stored: Vector[float] = view(values)
    return stored


class Error(Measure):
    WORDS = "RMS error of V"
    LOWER_IS_BETTER = True
    true: Vector[float] = derived(_fixed_point)

    def read(self, run: Run) -> float:
        squares, count = 0.0, 0
        for S in range(run.world.states):
            true = self.true[run.world.phase * run.world.states + S]
            if not math.isnan(true):
                error = run.agent.value(S) - true
                squares, count = squares + error * error, count + 1
        return math.sqrt(squares / count)


class ErrorOnBandit(Error):
    true: Vector[float] = derived(lambda _: 0)
    predicts: bool = derived(lambda c: c.algorithm.predicts)
    epsilon: float = derived(
        lambda c: 0.0 if c.algorithm.predicts else c.algorithm.final_epsilon(c.settings)
    )

    def read(self, run: Any) -> float:
        arms, chances = run.world.true_values, run.agent.chances
        true: float = 0.0 if self.predicts else (1 - self.epsilon) * run.world.best
        if self.predicts:
            run.agent.target(0, chances)
        for arm in range(len(arms)):
            true += arms[arm] * (chances[arm] if self.predicts else self.epsilon / len(arms))
        error: float = run.agent.value(0) - true
        return abs(error)
