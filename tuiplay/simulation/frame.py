"""An immutable picture of a learner at one moment: all that a screen needs."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from tuiplay.engine.core.agent import Core
from tuiplay.engine.core.record import Names, Record
from tuiplay.engine.core.settings import Settings
from tuiplay.engine.envs.stepped import Shape, Stepped
from tuiplay.engine.features.linear import weighted_sums
from tuiplay.engine.features.sets import FeatureSet, features_of
from tuiplay.engine.parts.planning import reported_table
from tuiplay.engine.parts.policies import Exploring
from tuiplay.engine.parts.prediction import behaviour_in
from tuiplay.engine.parts.values import StateValues
from tuiplay.engine.probes.watch import TRAIL
from tuiplay.engine.routes import Route, over_actions, policy_route
from tuiplay.engine.storage import Array, array
from tuiplay.engine.world import MAX_LIVE_STATES, Phase
from tuiplay.records import readonly
from tuiplay.rules.setup import Setup
from tuiplay.simulation.curve import COLUMNS, Curve
from tuiplay.simulation.places import Places, nearest
from tuiplay.simulation.portrait import Portrait
from tuiplay.simulation.simulation import Simulation
from tuiplay.simulation.step import Step
from tuiplay.simulation.taxi import names_in
from tuiplay.simulation.timeline import Timeline


@readonly
class Frame:
    setup: Setup
    phase: Phase
    steps: int
    falls: int
    truncations: int
    epsilon: float
    agent: Portrait
    own_policy: str | None
    """What its behaviour is called, if the settings do not describe it."""
    tells_behaviour: bool
    path: tuple[int, ...]
    """The latest states of this episode, ending where the agent is. In a continuous world, the
    nearest of the mesh."""
    trail: Array
    """Their very points, in a continuous world."""
    names: Names
    """For the states of `last`."""
    last: Step | None
    latest: tuple[int, float]
    """The last action and its reward, which are known even if the step was taken in bulk."""
    waiting: bool
    fall: tuple[int, int] | None
    """The state and action of a fall that has only just happened."""
    credit: Mapping[int, float]
    """States that share in the latest error or wait for one, and how strongly, up to 1."""
    curve: Curve
    ghost: Curve | None
    in_the_past: bool
    history: tuple[tuple[int, int, dict[str, Any]], ...]
    furthest: int
    timeline: Timeline

    @classmethod
    def of(cls, simulation: Simulation, recent_steps: float = 2) -> "Frame":
        learner = simulation.learner
        run, last, curve = learner.run, learner.last, simulation.curve
        watch, steps = learner.watch, simulation.steps
        length, position = steps - run.episode_start, run.state
        if last and (last.terminated or last.truncated):  # Linger where the episode ended.
            length, position = int(curve.recent[COLUMNS.index("steps"), -1]), last.next_state
        trail = [watch.trail[step % TRAIL] for step in range(steps - min(length, TRAIL), steps)]
        if learner.rule.plans:
            swept = length or (steps and simulation.world.mdp.states > run.last.S)
            trail, position = [], run.last.S if swept else run.state
        just_fell = watch.last_fall_step > max(0, steps - recent_steps)
        path, points, world = [*trail, position], np.zeros((0, 0)), simulation.world
        if places := Places.of(run, world) if run.continuous else None:
            points = np.array([*map(places.point, path)])
            path = nearest(world, points).tolist()
        portrait = Portrait(learner)
        # The screen must not wait for a trial of the rule: `find_truth` makes that.
        portrait.agent.greedy_target |= learner.rule.hides_greedy_target(simulation.settings, False)
        return cls(
            setup=simulation.setup,
            phase=_phase(simulation),
            steps=steps,
            falls=round(curve.total("falls")) + run.episode_falls,
            truncations=run.truncations,
            epsilon=simulation.epsilon,
            agent=portrait,
            own_policy=learner.rule.own_policy or ("its own" if learner.picks_itself else None),
            tells_behaviour=learner.rule.tells_behaviour and not learner.picks_itself,
            path=tuple(path),
            trail=points,
            names=places or names_in(world),
            last=last,
            latest=(int(run.last.A), float(run.last.R)),
            waiting=learner.waiting,
            fall=(watch.last_fall_state, watch.last_fall_action) if just_fell else None,
            credit=_credit(simulation),
            curve=curve,
            ghost=simulation.ghost,
            in_the_past=simulation.in_the_past,
            history=tuple(simulation.history()),
            furthest=simulation.furthest,
            timeline=learner.timeline.copy(),
        )

    @cached_property
    def past(self) -> tuple[tuple[int, Array, Setup], ...]:
        """Q, or a column of V, at evenly spaced earlier steps, and the setup in force there."""
        tables, setup_at = self.timeline.tables.items(), self.timeline.setup_at
        return tuple((step, q, setup_at(step)) for step, q in tables if step < self.steps)

    @cached_property
    def altered(self) -> dict[str, float]:
        """The settings that a user's rule has changed by itself, as they are now."""
        given = vars(self.setup.settings) if self.setup.algorithm.source else {}
        scheduled = given.get("epsilon_schedule", "constant") not in ("constant", "visits")
        return {
            name: float(now)
            for name, value in given.items()
            if type(value) in (int, float)
            and (now := getattr(self.agent.agent, name, value)) != value
            if not (scheduled and name == "epsilon")
        }

    @cached_property
    def settings(self) -> Settings:
        return Settings(**vars(self.setup.settings) | self.altered)

    @cached_property
    def q(self) -> Array:
        return reported_table(self.agent.agent, self.phase.mdp)

    @property
    def table_bytes(self) -> int:
        return 8 * self.visits.size

    @cached_property
    def policy(self) -> Array:
        """The target policy's chances, padded like Q."""
        return np.where(self.phase.mdp.available, self.agent.target(), -np.inf)

    @cached_property
    def visits(self) -> Array:
        return array(self.agent.agent.visits)[: self.phase.mdp.states]

    @property
    def features(self) -> FeatureSet | None:
        setup = self.setup
        return features_of(setup.world, setup.settings) if setup.approximating else None

    @cached_property
    def tried(self) -> Array:
        """Above 0 where it has taken the action: here, or in a state with a feature in common."""
        if not self.features:
            return self.visits
        index, visits = self.features.rows[0], self.visits
        if self.features.binary:
            reached = np.zeros((self.features.count + 1, visits.shape[1]))
            states, actions = np.nonzero(visits)
            reached[index[states], actions[:, None]] = 1
            visits = weighted_sums(reached, *self.features.rows)
        elif np.any(self.setup.world.weights) or visits.any():
            visits = np.asarray(visits.any(axis=0) | np.any(self.setup.world.weights))
        return np.asarray(visits * self.phase.mdp.reachable[:, None])

    @property
    def learning(self) -> Record | None:
        return self.last.learned[-1] if self.last and self.last.learned else None

    @cached_property
    def route(self) -> Route:
        if self.setup.world.stepped:
            return Route((self.phase.mdp.usual_start,), (), "varies")
        if self.setup.algorithm.improves:
            return policy_route(self.phase.mdp, self.policy)
        return self.setup.route(self.phase.mdp, self.q)

    @cached_property
    def overflowed(self) -> bool:
        agent = self.agent.agent
        if isinstance(agent, StateValues) and not np.isfinite(array(agent.V)).all():
            return True
        # A look-ahead from finite values is sound, and slow to work out.
        q = array(agent.Q) if agent.planning else self.q
        return bool((np.isfinite(q) != self.phase.mdp.available).any())

    @property
    def outdated(self) -> bool:
        """Whether a trial has since shown that its rule learns the greedy policy's values."""
        found = self.setup.algorithm.hides_greedy_target(self.setup.settings, False)
        return found and not self.agent.agent.greedy_target

    @property
    def own_target(self) -> bool:
        return self.setup.algorithm.agent.target not in (Core.target, Exploring.target)

    @property
    def target_epsilon(self) -> float | None:
        told = self.setup.algorithm.target_epsilon(self.settings)
        return None if self.own_target else 0.0 if self.agent.agent.greedy_target else told

    @property
    def uniform_epsilon(self) -> float | None:
        """The behaviour's ε, if it is ε-greedy with one ε everywhere."""
        if self.own_policy:
            return None
        settings = self.setup.settings
        plain = settings.exploration != "softmax" and settings.epsilon_schedule != "visits"
        return self.epsilon if plain or (self.epsilon == 0 and self.setup.uses("epsilon")) else None

    @property
    def on_policy(self) -> bool:
        if self.setup.algorithm.predicts:
            return bool(behaviour_in(self.settings) == self.settings.policy)
        return not self.own_target and self.target_epsilon in (None, self.uniform_epsilon)

    @property
    def tells_target(self) -> bool:
        return self.tells_behaviour or not self.on_policy

    def values(self, states: Any = slice(None)) -> Array:
        """V under its target policy; NaN if that rests on chances that the rule does not tell."""
        known = self.tells_target or self.setup.algorithm.agent.value is not Core.value
        return self.agent.values(states) * (1 if known else np.nan)

    @property
    def earned(self) -> float | None:
        """The mean discounted return of late. Those at another γ are no measure of these values."""
        gamma, at = self.setup.settings.gamma, self.timeline.setup_after
        steps = (
            step for k, (step, _, _) in enumerate(self.history) if at(k).settings.gamma != gamma
        )
        return self.curve.recent_mean("discounted", since=max(steps, default=0))

    @cached_property
    def prediction(self) -> float:
        if isinstance(places := self.names, Places) and self.features:
            there = self.agent.at(*_row_at(self.features, *places.point(places.start)))
            return float(replace(self, agent=there).values(0))
        start = self.phase.mdp.start
        return float(self.values(start > 0) @ start[start > 0])


@lru_cache(maxsize=8)
def _row_at(features: FeatureSet, *point: float) -> tuple[Array, Array]:
    return features.at(np.array([point]))


def _phase(simulation: Simulation) -> Phase:
    """Of a stepped world, only the states and starts that the learner has seen are known."""
    run, mdp = simulation.learner.run, simulation.phase.mdp
    if run.continuous or not (isinstance(run.world, Stepped) and isinstance(mdp, Shape)):
        return simulation.phase
    seen = over_actions(np.add, array(run.agent.visits)) > 0
    seen[run.state] = True
    return Phase(0, mdp.seen(seen, array(run.world.started)))


def _credit(simulation: Simulation) -> dict[int, float]:
    agent, last = simulation.learner.run.agent, simulation.learner.last
    if (world := simulation.world).box:
        return {}
    credit = dict.fromkeys(agent.pending()[-TRAIL:], 0.5)
    updates = last.updates if last else ()
    strongest = max((abs(update.weight) for update in updates), default=0) or 1.0
    for update in updates:
        credit[update.state] = max(abs(update.weight) / strongest, credit.get(update.state, 0.0))
    if credit and agent.approximating and world.grid and world.mdp.states <= MAX_LIVE_STATES:
        return _shared(credit, features_of(world, simulation.settings))
    return credit


def _shared(credit: Mapping[int, float], features: FeatureSet) -> dict[int, float]:
    """With features, a state moves as far as it has them in common with those updated."""
    (index, x), moved = features.rows, np.zeros((features.count + 1, 1))
    for state, strength in credit.items():
        moved[index[state], 0] += strength * (1 if features.binary else x[state])
    shares = np.abs(weighted_sums(moved, index, x)[:, 0]) * features.world.deciding
    states = np.flatnonzero(shares)
    return dict(zip(states.tolist(), (shares[states] / shares.max()).tolist(), strict=True))
