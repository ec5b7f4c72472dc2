"""The RMS error of V against the rule's own fixed point, over decision states alike."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from tuiplay.engine.core.agent import max_q
from tuiplay.engine.core.declarations import Context, derived
from tuiplay.engine.core.loop import Run
from tuiplay.engine.features.sets import FeatureSet, features_of
from tuiplay.engine.given import evaluated, solved
from tuiplay.engine.parts.values import StateValues
from tuiplay.engine.probes.measure import Measure
from tuiplay.engine.storage import Array, Fixed, Table, view

if TYPE_CHECKING:
    from tuiplay.engine.solver.evaluation import Evaluation

UNKNOWN = "so its fixed point is unknown"
STRAYED = f"it changes γ or ε itself, {UNKNOWN}"


def fixed_point(context: Context) -> list["Evaluation"]:
    """In each phase. It is that of a table: features are held to the true values."""
    world, settings = context.world, context.settings
    if context.algorithm.differential:
        raise ValueError("differential values are only known up to a constant, so have no error")
    if context.algorithm.has_unknown_target(settings):
        name = context.algorithm.name
        raise ValueError(f"{name} learns the values of a policy of its own, {UNKNOWN}")
    if not context.algorithm.predicts:
        return solved(world, context.algorithm.final_epsilon(settings), settings.gamma)
    exact = evaluated(world, settings.policy, settings.gamma)
    if not all(np.isfinite(each.v[each.mdp.reachable]).all() for each in exact):
        raise ValueError("the policy can go on for ever, so the error needs a gamma below 1")
    return exact


def terms_of(context: Context, weights: Sequence[Array]) -> Table[float]:
    """A row for each state in each phase: its weight, its true value, and squared error that no
    estimate can mend. Of states that must share an estimate, the first stands for them all."""
    world, rows = context.world, []
    first = np.arange(world.mdp.states)
    if context.approximating and context.algorithm.agent.value is StateValues.value:
        first = _first_alike(features_of(world, context.settings))
    for exact, weight in zip(fixed_point(context), weights, strict=True):
        true = np.where(weight > 0, exact.v, 0.0)
        total = np.bincount(first, weight, len(first))
        mean = np.bincount(first, weight * true, len(first)) / np.where(total, total, 1)
        apart = np.subtract(true, mean[first], out=0.0 * weight, where=np.isfinite(true))
        rows.append(np.stack([total, mean, np.bincount(first, weight * apart**2, len(first))], 1))
    terms: Table[float] = view(np.concatenate(rows))
    return terms


@lru_cache(maxsize=16)
def _first_alike(features: FeatureSet) -> Array:
    """For each state, the first with the same features."""
    rows = np.ascontiguousarray(features.rows[0] if features.binary else np.hstack(features.rows))
    _, first, kind = np.unique(rows.view(f"V{rows[0].nbytes}").ravel(), True, True)
    return np.asarray(first[kind])


def _goes_by_a_constant_epsilon(context: Context) -> bool:
    rule, settings = context.algorithm, context.settings
    if not rule.source or rule.only_v or rule.own_policy or rule.hides_greedy_target(settings):
        return False
    return rule.target_epsilon(settings) is None and settings.epsilon_schedule == "constant"


def _given_target(context: Context) -> float:
    epsilon = vars(context.settings).get("target_epsilon")
    return -1.0 if epsilon is None else epsilon


class RootOfSquares(Measure):
    LOWER_IS_BETTER = True
    greedy: Fixed[bool] = derived(lambda c: c.algorithm.hides_greedy_target(c.settings))
    by_epsilon: Fixed[bool] = derived(_goes_by_a_constant_epsilon)
    given_epsilon: float = derived(lambda c: vars(c.settings).get("epsilon", 0.0))
    by_target: Fixed[bool] = derived(lambda c: c.algorithm.uses("target_epsilon", c.settings))
    given_target: float = derived(_given_target)
    given_gamma: float = derived(lambda c: c.settings.gamma)

    def estimate(self, run: Run, S: int) -> float:
        return max_q(run.agent, S) if self.greedy else run.agent.value(S)

    def require_settings(self, agent: Any) -> None:
        """A user's rule may change them."""
        strayed = agent.gamma != self.given_gamma
        if self.by_epsilon:
            strayed |= agent.epsilon != self.given_epsilon
        if self.by_target:
            strayed |= agent.target_epsilon != self.given_target
        if strayed:
            raise ValueError(STRAYED)

    def read(self, run: Run) -> float:
        if run.checked:
            self.require_settings(run.agent)
        scale, error = 1.0, math.inf
        for _ in range(2):  # Values that diverge have squares that overflow long before they do.
            if error == math.inf:
                error, scale = self.scaled(run, scale) / scale, 2.0**-550
        return error

    def scaled(self, run: Run, scale: float) -> float:
        """The reading times `scale`, which is applied before anything is squared."""
        raise NotImplementedError


class Error(RootOfSquares):
    WORDS = "RMS error of V"
    terms: Table[float] = derived(lambda c: terms_of(c, [p.mdp.reachable for p in c.world.phases]))

    def scaled(self, run: Run, scale: float) -> float:
        squares, total = 0.0, 0.0
        for S in range(run.world.states):
            row = run.world.phase * run.world.states + S
            weight = self.terms[row, 0]
            if weight:
                error = (self.estimate(run, S) - self.terms[row, 1]) * scale
                squares += weight * error * error + self.terms[row, 2] * scale * scale
                total += weight
        return math.sqrt(squares / total)


class ErrorOnBandit(Error):
    terms: Table[float] = derived(lambda _: 0)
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
        error: float = self.estimate(run, 0) - true
        return abs(error)
