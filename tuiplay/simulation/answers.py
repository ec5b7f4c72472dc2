"""Exact answers for a world and some settings, whatever has been learned. They are cached."""

from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tuiplay.engine.features.sets import FeatureSet, features_of
from tuiplay.engine.given import TIE, chances_of, evaluated, mu_of
from tuiplay.engine.mdp import MDP
from tuiplay.engine.parts.prediction import behaviour_in
from tuiplay.engine.routes import Route, find_route
from tuiplay.engine.solver.blind import best_chance, blind_values
from tuiplay.engine.solver.judging import Totals, totals_within
from tuiplay.engine.storage import Array
from tuiplay.engine.world import MAX_LIVE_STATES, World
from tuiplay.records import readonly
from tuiplay.rules.setup import Setup

if TYPE_CHECKING:
    from tuiplay.engine.solver.approximation import Approximation
    from tuiplay.engine.solver.evaluation import Evaluation


@readonly
class Answer:
    """A policy's values with no step limit, which is what a learner's values head for."""

    q: Array
    v: Array
    start_value: float
    route: Route
    policy: Array


class Bound(NamedTuple):
    """The most that can be had at some ε within the step limit."""

    value: float | None = None
    """Discounted."""
    total: float | None = None
    """Undiscounted, like returns."""
    steps: float | None = None
    """What the policy of the best value takes."""


def if_exact(figure: Callable[[], float]) -> float | None:
    from tuiplay.engine.solver.chains import NoExactValue

    try:
        value = figure()
    except NoExactValue:
        return None
    return None if np.isnan(value) else value


def rates_of(mdp: MDP, policy: Array | None, epsilon: float | None) -> list[float | None]:
    """That of the policy, the best at ε, and the best."""
    from tuiplay.engine.solver.rates import best_rate, rate_of

    return [
        None if policy is None else if_exact(lambda: rate_of(mdp, policy)),
        None if epsilon is None else if_exact(lambda: best_rate(mdp, epsilon)),
        if_exact(lambda: best_rate(mdp, 0.0)),
    ]


def differential_answer(mdp: MDP, epsilon: float, weights: Array, level: float) -> Answer | None:
    """The best for the rate, with values whose weighted mean is at that level."""
    from tuiplay.engine.solver.rates import best_for_rate

    if if_exact(lambda: best_for_rate(mdp, epsilon).start_value) is None:
        return None
    best = best_for_rate(mdp, epsilon)
    shift = level - np.average(best.v, weights=weights)
    q, v = best.q + shift, best.v + shift
    return Answer(q, v, best.start_value + shift, find_route(mdp, q), best.policy)


def best_return(mdp: MDP, limit: int, blind: bool) -> float | None:
    if blind:
        return float(blind_values(mdp, best_chance(mdp, 1.0, limit), 1.0, limit)[0])
    return bound_within(mdp, 0.0, 1.0, limit).total


def exact_for(setup: Setup, mdp: MDP, gamma: float) -> Answer | str:
    """What a rule that predicts or plans is heading for, or why nothing is."""
    if setup.algorithm.differential:
        return differential_answer(mdp, 0.0, mdp.start, 0.0) or "the rate is not known."
    if setup.algorithm.predicts:
        return given_answer(mdp, setup.world, setup.settings.policy, setup.settings.gamma, gamma)
    return best_answer(mdp, 0.0, gamma)


def true_start_value(setup: Setup, mdp: MDP) -> float | None:
    """A given policy has one even if it loops somewhere, though it may then be infinite."""
    gamma = setup.settings.gamma
    if not isinstance(answer := exact_for(setup, mdp, gamma), str):
        return answer.start_value
    if setup.algorithm.predicts:
        from tuiplay.engine.solver.evaluation import Evaluation

        chances = chances_of(setup.world, setup.settings.policy, gamma)
        return if_exact(lambda: Evaluation(mdp, chances, gamma).start_value)
    return None


def falls_short(mdp: MDP, limit: int, success: float, share: float) -> bool:
    """Whether a chance of success is below that share of the best policy's."""
    return bool(success < share and success < share * (best_success(mdp, limit) or 0))


@lru_cache(maxsize=16)
def best_success(mdp: MDP, limit: int) -> float | None:
    """That of the policy with the best return within the step limit, or 1 where that is sure."""
    goal = (mdp.terminated & ~mdp.fell & mdp.reachable[mdp.state]).any()
    if goal and mdp.start.max() == 1 and not mdp.branching and limit >= mdp.states:
        return 1.0  # A small job need not wait for SciPy.

    from tuiplay.engine.solver.horizon import within

    return if_exact(lambda: within(mdp, 0.0, 1.0, limit).arrival)


def is_short_sighted(mdp: MDP, gamma: float, limit: int) -> bool:
    """Whether the optimal policy at that discount mostly fails, where another would not."""
    totals = gamma != 1 and _totals_of_best(mdp, 0.0, gamma, limit)
    return bool(totals and falls_short(mdp, limit, float(totals.success[0]), 0.5))


@lru_cache(maxsize=16)
def _totals_of_best(mdp: MDP, epsilon: float, gamma: float, limit: int) -> Totals | None:
    if isinstance(best := best_answer(mdp, epsilon, gamma), str):
        return None
    return totals_within(mdp, best.policy[mdp.available][None], limit)


def answer_of(evaluation: "Evaluation") -> Answer:
    route = find_route(evaluation.mdp, evaluation.q, tolerance=TIE)
    return Answer(evaluation.q, evaluation.v, evaluation.start_value, route, evaluation.policy)


@lru_cache(maxsize=16)
def best_answer(mdp: MDP, epsilon: float, gamma: float) -> Answer | str:
    from tuiplay.engine.solver.chains import NoExactValue
    from tuiplay.engine.solver.optimal import best_policy

    try:
        return answer_of(best_policy(mdp, epsilon, gamma))
    except NoExactValue as error:
        return str(error)


@lru_cache(maxsize=16)
def given_answer(
    mdp: MDP, world: World, policy: str, chosen_at: float, gamma: float
) -> Answer | str:
    """The two discounts differ only if a user's rule has changed its own."""
    from tuiplay.engine.solver.evaluation import Evaluation

    evaluation = Evaluation(mdp, chances_of(world, policy, chosen_at), gamma)
    if if_exact(lambda: float(evaluation.v[mdp.reachable].sum()) * 0) is None:
        return "this policy can go on for ever, so its values need a γ below 1."
    return answer_of(evaluation)


@lru_cache(maxsize=16)
def bound_within(mdp: MDP, epsilon: float, gamma: float, limit: int) -> Bound:
    from tuiplay.engine.solver.horizon import best_within

    value = if_exact(lambda: best_within(mdp, epsilon, gamma, limit))
    total = value if gamma == 1 else if_exact(lambda: best_within(mdp, epsilon, 1.0, limit))
    totals = _totals_of_best(mdp, epsilon, gamma, limit)
    return Bound(value, total, float(totals.steps[0]) if totals else None)


def approximation_for(setup: Setup, mdp: MDP) -> "Approximation | None":
    """For a rule that predicts with features, in the phase of the world that has this table."""
    world, settings = setup.world, setup.settings
    if not (setup.approximating and setup.algorithm.predicts and world.mdp.has_table):
        return None
    if mdp.states > MAX_LIVE_STATES:
        return None
    policies = settings.policy, behaviour_in(settings)
    return _approximation(features_of(world, settings), mdp, *policies, settings.gamma)


@lru_cache(maxsize=16)
def _approximation(
    features: FeatureSet, mdp: MDP, policy: str, behaviour: str, gamma: float
) -> "Approximation":
    from tuiplay.engine.solver.approximation import Approximation

    true = next(each for each in evaluated(features.world, policy, gamma) if each.mdp is mdp)
    exact = Approximation(true, features.matrix(), mu_of(features.world, behaviour, gamma, mdp))
    _ = exact.fits  # Now, and not on the thread that draws them.
    return exact
