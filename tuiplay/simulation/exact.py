"""`tuiplay.solve`: the exact answers for a world."""

from dataclasses import dataclass
from functools import cached_property, partial
from inspect import signature
from typing import TYPE_CHECKING, Any

import numpy as np

from tuiplay.engine.core.algorithm import COMMON, usual
from tuiplay.engine.core.policy_setting import RANDOM
from tuiplay.engine.core.settings import FOLLOW, count, unknown
from tuiplay.engine.features.sets import features_of
from tuiplay.engine.features.settings import SETTINGS as FEATURES
from tuiplay.engine.given import TIE, chances_of, mu_of, require_covering
from tuiplay.engine.parts.prediction import POLICY
from tuiplay.engine.routes import Route, find_route, policy_route
from tuiplay.engine.storage import Array, ArrayLike
from tuiplay.engine.world import MAX_LIVE_STATES, World
from tuiplay.rules.rivals import require_used
from tuiplay.rules.setup import Setup
from tuiplay.simulation.answers import if_exact
from tuiplay.worlds.loading import load_world

if TYPE_CHECKING:
    from tuiplay.engine.solver.approximation import Approximation, Fit
    from tuiplay.engine.solver.evaluation import Evaluation
    from tuiplay.engine.solver.horizon import Limited

MAX_HORIZON = 10**9
FITTING = "behaviour", *FEATURES


@dataclass(frozen=True, eq=False)
class Solution:
    """A policy and what it is worth. At γ = 1, −inf means that its costs never end."""

    world: World
    epsilon: float
    gamma: float
    horizon: int | None
    given: str
    """The name of the policy, if it was given and not sought."""
    evaluation: "Evaluation | Limited"
    setup: Setup
    """TD(0), with the features and the behaviour that the fits are for."""

    def __repr__(self) -> str:
        terms = f"gamma={self.gamma:g}" + f", epsilon={self.epsilon:g}" * bool(self.epsilon)
        terms += f", horizon={self.horizon}" * bool(self.horizon)
        return f"<Solution of {self.world.name}, {terms}: start value {self.start_value:.6g}>"

    @property
    def best(self) -> bool:
        return not self.given

    @property
    def q(self) -> Array:
        return self.evaluation.q

    @property
    def v(self) -> Array:
        return self.evaluation.v

    @property
    def policy(self) -> Array:
        return self.evaluation.policy

    @property
    def start_value(self) -> float:
        return self.evaluation.start_value

    @property
    def arrival(self) -> float | None:
        """The chance that an episode ends other than by a fall; None if it cannot be computed."""
        return if_exact(lambda: self.evaluation.arrival)

    @property
    def falls(self) -> float | None:
        """Expected falls in an episode."""
        return if_exact(lambda: self.evaluation.falls)

    @property
    def tells_rate(self) -> bool:
        """Whether a report should give it: that takes a second solving."""
        mdp = self.evaluation.mdp
        return not (mdp.has_endings or self.horizon) and mdp.states <= MAX_LIVE_STATES

    @cached_property
    def rate(self) -> float | None:
        """The reward per step in the long run, whatever γ and the horizon: the given policy's, or
        else the most that an ε-greedy policy can have. An ending leads back to the start."""
        from tuiplay.engine.solver.rates import best_rate, rate_of

        mdp = self.evaluation.mdp
        return if_exact(
            lambda: best_rate(mdp, self.epsilon) if self.best else rate_of(mdp, self.policy)
        )

    @cached_property
    def approximation(self) -> "Approximation":
        from tuiplay.engine.solver.approximation import Approximation, table_features
        from tuiplay.engine.solver.evaluation import Evaluation

        world, true, settings = self.world, self.evaluation, self.setup.settings
        if not isinstance(true, Evaluation):
            raise ValueError("with a horizon, values depend on the steps left, so none are fitted")
        features = self.setup.approximating and features_of(world, settings)
        X = features.matrix() if features else table_features(true.mdp.states)
        if settings.behaviour == FOLLOW:
            return Approximation(true, X, true.mu)
        require_covering(world, true.policy, chances_of(world, settings.behaviour, self.gamma))
        return Approximation(true, X, mu_of(world, settings.behaviour, self.gamma, true.mdp))

    @property
    def mu(self) -> Array:
        """The share of steps that the policy, or else the given behaviour, takes in each state."""
        return self.approximation.mu

    @property
    def best_fit(self) -> "Fit":
        """`w`, `v` and `error` where √VE is the least that the features allow."""
        return self.approximation.best_fit

    @property
    def td_fixed_point(self) -> "Fit":
        """The same where semi-gradient TD(0) is at rest. Raises ValueError if no one point is."""
        return self.approximation.td_fixed_point

    @cached_property
    def route(self) -> Route:
        """Where the policy leads, if it does not explore and chance does as it usually does."""
        from tuiplay.engine.solver.horizon import Limited

        given = policy_route(self.evaluation.mdp, self.policy) if self.given else None
        if isinstance(self.evaluation, Limited) and not (given and given.end == "varies"):
            return self.evaluation.route
        return given or find_route(self.evaluation.mdp, self.q, tolerance=TIE)


def solve(
    world: Any = "cliff",
    *,
    epsilon: float = 0.0,
    gamma: float | None = None,
    policy: ArrayLike | None = None,
    step: int = 0,
    horizon: int | None = None,
    behaviour: ArrayLike | None = None,
    **features: Any,
) -> Solution:
    """The best ε-greedy policy (Q* at ε = 0), or else the value of the given `policy`.

    `policy` is "random", "optimal", a name that the world offers, one action for each state, or a
    (states, actions) table of probabilities; ε adds exploration to it.
    `gamma` defaults to the world's own. A world with timed changes is taken as
    it is at `step`. Only the first `horizon` steps count, if that is given; the world's step limit
    is ignored. Raises ValueError where the return is unbounded or has no limit.

    `behaviour`, `features` and its settings, such as `groups`, are as for a learner. They say what
    `mu`, `best_fit` and `td_fixed_point` are of, and change no other figure.
    """
    epsilon, world = COMMON["epsilon"].parse(epsilon), load_world(world)
    world.mdp.require_table("solving")
    gamma = COMMON["gamma"].parse(usual(world, "gamma") if gamma is None else gamma)
    horizon = None if horizon is None else count("horizon", horizon, 1, MAX_HORIZON)
    for name in sorted(features.keys() - FEATURES.keys()):
        raise unknown("keyword", name, dict.fromkeys([*signature(solve).parameters, *FEATURES]))
    fitting = {"behaviour": behaviour, **features}.items()
    setup = Setup.of(world, "td", **{name: value for name, value in fitting if value is not None})
    require_used(setup.given, [setup])
    if setup.given and horizon:
        raise ValueError(f"{next(iter(setup.given))} cannot go with a horizon")
    phase = world.phase_at(count("step", step))
    mdp, given, name = phase.mdp, None, ""
    if policy is not None:
        name = POLICY.parse(policy)
        chances = chances_of(world, name, gamma, world.phases.index(phase))
        given = (1 - epsilon) * chances + epsilon * chances_of(world, RANDOM, gamma)

    from tuiplay.engine.solver.chains import NoExactValue
    from tuiplay.engine.solver.evaluation import Evaluation
    from tuiplay.engine.solver.horizon import within
    from tuiplay.engine.solver.optimal import best_policy

    answer = partial(Solution, world, epsilon, gamma, horizon, str(name), setup=setup)
    if horizon is not None:
        return answer(within(mdp, epsilon, gamma, horizon, given))
    evaluation = (
        best_policy(mdp, epsilon, gamma) if given is None else Evaluation(mdp, given, gamma)
    )
    if np.isfinite(evaluation.v).all():
        return answer(evaluation)
    if np.isposinf(evaluation.v[mdp.reachable]).any():
        raise NoExactValue("the return is unbounded: the policy circles in a loop that pays")
    if np.isnan(evaluation.v[mdp.reachable]).any():
        raise NoExactValue("the return has no limit: gains and losses go on for ever")
    evaluation.v[np.isnan(evaluation.v)] = 0.0
    return answer(evaluation)
