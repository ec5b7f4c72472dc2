"""A world, an algorithm and settings, checked together."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, combinations
from typing import Any

import numpy as np

from tuiplay.engine.core.algorithm import Algorithm, built_in, setting_named
from tuiplay.engine.core.declarations import Context
from tuiplay.engine.core.settings import FOLLOW, Settings
from tuiplay.engine.features.sets import features_of
from tuiplay.engine.features.settings import SETTINGS as FEATURES
from tuiplay.engine.given import chances_of
from tuiplay.engine.mdp import MDP
from tuiplay.engine.parts.prediction import GivenPolicy, behaviour_chances
from tuiplay.engine.routes import Route, find_route, policy_route
from tuiplay.engine.solver.blind import is_searchable
from tuiplay.engine.storage import Array
from tuiplay.engine.world import MAX_LIVE_STATES, World
from tuiplay.rules.divergence import diverges, overflow_advice
from tuiplay.rules.featuring import DENSE, STEP_SIZES, require_features, with_fitting_alpha
from tuiplay.rules.fit import require_fit, usual_for
from tuiplay.rules.loading import from_source, load_algorithm
from tuiplay.worlds.loading import load_world

AT_START = "seed", "initial_q", "lean"
RESTARTING = ("world", *AT_START, *FEATURES)
"""Choosing one of these anew means learning from scratch."""
FRAGILE = ("alpha",), ("alpha_schedule",), ("epsilon_schedule",), ("exploration",), tuple(FEATURES)
"""What may suit some features, worlds or rules, and not others."""


@dataclass(frozen=True)
class Setup:
    world: World
    algorithm: Algorithm
    given: Mapping[str, Any]
    """What the user chose; the world's defaults and the usual ones fill in the rest."""

    @classmethod
    def of(cls, world: Any = "cliff", algo: Any = None, **settings: Any) -> "Setup":
        # First, since a world's file may name its settings.
        algorithm, world = None if algo is None else load_algorithm(algo), load_world(world)
        return cls(world, algorithm or usual_for(world), {}).but(**settings)

    def __repr__(self) -> str:
        chosen = (f", {name}={value}" for name, value in self.unusual.items())
        return f"{self.algorithm.name} in {self.world.name}{''.join(chosen)}"

    def but(self, **changes: Any) -> "Setup":
        algorithm = load_algorithm(changes.pop("algo", self.algorithm))
        world = load_world(changes.pop("world", self.world))
        parsed = {name: setting_named(name, algorithm).parse(v) for name, v in changes.items()}
        setup = Setup(world, algorithm, {**self.given, **parsed})
        if "alpha" in changes:
            _ = setup.settings  # Its limit depends on the features.
        return setup

    def suited(self, algo: Any) -> "Setup":
        """With that algorithm, less what was chosen for another and does not fit its settings."""
        rule, given = load_algorithm(algo), dict[str, Any]()
        for name, value in self.given.items():
            with suppress(ValueError):
                given[name] = rule.settings[name].parse(value) if name in rule.settings else value
        given = dict(Setup(self.world, rule, given).fitted().given)
        if issubclass(rule.agent, GivenPolicy):
            try:
                behaviour_chances(
                    Context(self.world, rule, Setup(self.world, rule, given).settings)
                )
            except ValueError:  # The policies were chosen in another world.
                given = {k: v for k, v in given.items() if k not in ("policy", "behaviour")}
        return Setup(self.world, rule, given)

    def fitted(self, *kept: str) -> "Setup":
        """Less as few choices as it takes to suit its features and world, but for those `kept`."""
        groups = [each for each in FRAGILE if not {*each} & {*kept}]
        for count in range(len(groups) + 1):
            for dropped in combinations(groups, count):
                given = {k: v for k, v in self.given.items() if k not in chain(*dropped)}
                with suppress(ValueError):
                    return replace(self, given=given).with_sound_features()
        return self

    def with_sound_features(self) -> "Setup":
        require_features(Context(self.world, self.algorithm, self.settings))
        self.require_heeded(self.given)
        return self

    def require_heeded(self, names: Iterable[str]) -> None:
        for name in filter(self.uses, names):
            if objection := self.algorithm.objection_to(name, vars(self.settings)[name]):
                raise ValueError(objection)

    @property
    def curve(self) -> str:
        """The measure that shows its progress best. A given policy's returns never improve."""
        exact = self.world.mdp.has_table and self.world.mdp.states <= MAX_LIVE_STATES
        error = "weighted_error" if self.approximating else "error"
        if self.algorithm.plans:
            return error if exact else "value_change"
        return error if self.algorithm.predicts and exact else self.world.curve

    @cached_property
    def settings(self) -> Settings:
        """Those that the algorithm has. What was given for another waits in `given`."""
        chosen, declared = (
            {**self.algorithm.defaults_in(self.world), **self.given},
            self.algorithm.settings.items(),
        )
        values = {k: s.parse(chosen[k]) if k in chosen else s.default for k, s in declared}
        values |= {"gamma": 1.0} if self.algorithm.differential else {}
        return with_fitting_alpha(
            Context(self.world, self.algorithm, Settings(**values)), self.given
        )

    @property
    def approximating(self) -> bool:
        return self.algorithm.approximates(self.settings)

    @property
    def features(self) -> dict[str, Any]:
        """The settings that choose its features: none for a table."""
        return {k: vars(self.settings)[k] for k in FEATURES if self.approximating and self.uses(k)}

    @property
    def weight_count(self) -> int:
        """The numbers behind its Q: none for a table."""
        world = self.world
        return features_of(world, self.settings).count * world.mdp.actions if self.features else 0

    @property
    def blind(self) -> bool:
        """Whether all states look alike to it, in a world where the best such policy is known."""
        one = self.features == {"features": "groups", "groups": 1} and not self.world.stepped
        return one and not self.world.bandit and is_searchable(self.world.mdp)

    @cached_property
    def given_policy(self) -> Array:
        """The chances of the policy that it predicts for, padded like Q."""
        chances = chances_of(self.world, self.settings.policy, self.settings.gamma)
        return np.where(self.world.mdp.available, chances, -np.inf)

    def route(self, mdp: MDP, q: Array) -> Route:
        """That of its given policy if it has one, or else the one that is greedy on `q`."""
        mdp.require_table("a route")
        if self.algorithm.follows:
            return policy_route(mdp, self.given_policy)
        return find_route(mdp, q, self.settings.initial_q)

    def context(self, rule: Algorithm, live: bool = False) -> Context:
        """`rule` is a private copy of the algorithm."""
        return replace(self._tried, algorithm=rule, live=live)

    def require_sound(self) -> None:
        """Raises ValueError if the rule or its policies do not fit the world."""
        self.context(self.algorithm)

    @cached_property
    def _tried(self) -> Context:
        require_fit(self.algorithm, self.world)
        return self.regardless

    @cached_property
    def regardless(self) -> Context:
        """Even if the rule does not fit the world, which is how the checker tries a bandit's."""
        context = Context(self.world, self.algorithm, self.settings)
        require_features(context)
        if issubclass(self.algorithm.agent, GivenPolicy):
            behaviour_chances(context)
        self.algorithm.try_hooks(context)
        return context

    @cached_property
    def diverges(self) -> bool:
        """Whether its weights are known to diverge at any α."""
        return diverges(self._tried)

    @cached_property
    def overflow_advice(self) -> str:
        return overflow_advice(self._tried)

    def __reduce__(self) -> tuple[Any, ...]:
        """For other processes: a module cannot be pickled, but its text can."""
        rule = self.algorithm
        return _rebuilt, (self.world, self.given, rule.name, rule.source, *rule.imports.items())

    def uses(self, name: str) -> bool:
        """Whether a setting has any effect."""
        return self.algorithm.uses(name, self.settings)

    @cached_property
    def in_effect(self) -> Mapping[str, Any]:
        """Keywords that give this very setup again."""
        used = {name: value for name, value in vars(self.settings).items() if self.uses(name)}
        return {"world": self.world.name, "algo": self.algorithm.name, **used}

    @cached_property
    def told(self) -> Mapping[str, Any]:
        """The same, with what a rule does for want of a setting that its rivals may have."""
        follow = {"behaviour": FOLLOW} if self.algorithm.predicts else {}
        implied = {"features": FEATURES["features"].default, **follow}
        return {**self.in_effect, **{k: v for k, v in implied.items() if k not in self.in_effect}}

    @property
    def unusual(self) -> dict[str, Any]:
        """The settings in effect that differ from the defaults."""
        usual = vars(Setup(self.world, self.algorithm, {}).settings).copy()
        if any(each.get("features") in DENSE for each in (usual, vars(self.settings))):
            usual |= dict.fromkeys(STEP_SIZES)  # Their defaults depend on the features.
        chosen = {name: value for name, value in self.given.items() if self.uses(name)}
        return {name: value for name, value in chosen.items() if value != usual[name]}

    def misfit(self, new: "Setup") -> str | None:
        """Why what was learned here cannot carry over to `new`, if it cannot."""
        a, b = self.world, new.world
        if self.features != new.features or (self.features and a is not b):
            return "weights mean nothing for other features"
        for name in AT_START:
            if len({vars(each.settings)[name] for each in (self, new) if each.uses(name)}) > 1:
                return f"{name} only matters at the start"
        if a is b or (a.grid and b.grid and a.grid.moves == b.grid.moves):
            return None
        if a.bandit or b.bandit:
            return "a bandit's arms are drawn at the start"
        alike = (a.state_names, a.action_names) == (b.state_names, b.action_names)
        if a.grid or b.grid or a.stepped or b.stepped or not alike:
            return "the new world has other actions or states"
        return None

    def differences(self, before: "Setup") -> dict[str, Any]:
        then = Setup(before.world, self.algorithm, before.given).settings
        changed = {
            k: v for k, v in vars(self.settings).items() if v != vars(then)[k] and self.uses(k)
        }
        if self.algorithm is not before.algorithm:
            changed = {"algo": self.algorithm.name, **changed}
        return changed if self.world is before.world else {"world": self.world.name, **changed}


def _rebuilt(world: World, given: Any, name: str, source: str | None, *imports: Any) -> Setup:
    rule = built_in(name) if source is None else from_source(name, source, *imports)
    return Setup(world, rule, given)
