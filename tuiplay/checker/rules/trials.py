"""A user's rule learning for real, shadowed step by step by a built-in.

The shadow gets the steps that the user's agent took, so it does not matter how that agent draws its
random numbers or in what order it does its arithmetic.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from tuiplay.checker.rules import fresh_tail
from tuiplay.checker.verdict import Difference
from tuiplay.engine.core.agent import NO_ACTION, choose
from tuiplay.engine.core.algorithm import Algorithm
from tuiplay.engine.core.chance import Chance, reseed, uniform
from tuiplay.engine.core.declarations import LIKE_Q
from tuiplay.engine.core.loop import Transition, advance, begin_episode, digest, move
from tuiplay.engine.core.runs import new_run
from tuiplay.engine.parts.policies import behaviour_probability
from tuiplay.engine.parts.window import WindowAgent
from tuiplay.engine.storage import Array, array, leaves, stored_fields
from tuiplay.rules.setup import Setup
from tuiplay.worlds.building import build_world

TOLERANCE = 1e-7
DRAWS = 3000
"""Streams to try for a rule that draws at random; the rarest outcome here has 1 chance in 64."""

FRESH_TAIL = Algorithm("fresh tail", fresh_tail, WindowAgent)
TILES = {"G": {"reward": 5}, "C": {"reward": -7}, "H": {"reward": -4}}
FIELD = {"map": "S..\n.CG\n.H.", "tiles": TILES}
CORRIDOR = {"map": "S.G", "tiles": TILES}


@dataclass(frozen=True)
class Scenario:
    spec: dict[str, Any]
    settings: dict[str, Any]
    steps: int = 400
    scrambled: bool = True
    """Whether values start all different, even at the goal, so that no mistake can hide."""


def scenarios(reference: Algorithm, own: Algorithm) -> list[Scenario]:
    usual = {"alpha": 0.3, "gamma": 0.9, "epsilon": 0.4, "max_steps": 9, "planning_steps": 0}
    usual |= {"n": 3, "lam": 0.8, "kappa": 0.05, "sigma": 0.3, "c": 3.0, "policy_alpha": 0.2}
    other = usual | {"alpha": 0.6, "gamma": 0.7, "epsilon": 0.2, "n": 5, "lam": 0.5, "seed": 1}
    found = [
        Scenario(FIELD, usual),
        Scenario({**FIELD, "slip": 0.3}, other | {"max_steps": 25}),
        Scenario(FIELD, usual | {"gamma": 1.0, "n": 1, "seed": 2}, scrambled=False),
    ]
    for name, value in (("target_epsilon", 0.15), ("trace", "accumulating")):
        option = Scenario(FIELD, usual | {name: value})
        if name in reference.settings and _learned(own, option) != _learned(own, found[0]):
            found.append(option)  # The user's rule offers it too.
    if reference.has("theta"):  # It plans without chance, and learns in no other way.
        planning = {"planning_steps": 3, "theta": 0.5}
        found = [replace(each, settings=each.settings | planning, scrambled=True) for each in found]
    elif reference.has("model"):
        found += [Scenario(CORRIDOR, usual | {"planning_steps": k}, 60) for k in (1, 2)]
    return found


def _learned(own: Algorithm, scenario: Scenario) -> bytes:
    trial = Trial(own, own, scenario)
    trial.run.until_step = trial.run.until_episode = scenario.steps
    with trial.own.blaming():
        advance(trial.run, trial.own.learn)
    return array(trial.run.agent.Q).tobytes()


class Trial:
    def __init__(self, own: Algorithm, reference: Algorithm, scenario: Scenario) -> None:
        self.own, self.reference, self.scenario = own.private(), reference, scenario
        self.setup = Setup.of(build_world(scenario.spec, "test"), reference, **scenario.settings)
        self.run = new_run(self.setup.but(algo=own).context(self.own), scenario.steps)
        self.shadow: Any = new_run(self.setup.context(reference.private(), True), 0).agent
        with self.own.blaming():
            begin_episode(self.run)
        values = [f.name for f in stored_fields(self.shadow) if f.metadata.get("start") == LIKE_Q]
        self.names = [name for name in values if own.has(name)]
        self.names.append(self.names.pop(0))  # Q last, since it may only follow from the others.
        chance = Chance()
        reseed(chance, 0, 0)
        start = [10 * uniform(chance) - 5 for _ in range(array(self.shadow.Q).size)]
        for agent, name in product((self.run.agent, self.shadow), self.names * scenario.scrambled):
            array(getattr(agent, name)).flat[:] = start
        self._parts = [(owner, field.name) for _, owner, field in leaves(self.shadow)]
        self._kept: list[Any] = []
        self.before: dict[str, Array] = {}
        self.next_action = NO_ACTION
        self.strayed = False
        """Whether the user's agent has taken an action that the built-in's policy never would."""

    def differences(self) -> Iterator[Difference]:
        """After each, the shadow takes up the user's values, so that mistakes do not compound."""
        run, shadow = self.run, self.shadow
        for step in range(1, self.scenario.steps + 1):
            with self.own.blaming():
                move(run)
            array(shadow.visits)[:] = array(run.agent.visits)
            t, shadow.steps, shadow.chance = run.last, step, replace(run.agent.chance)
            self.before = {name: np.array(getattr(run.agent, name)) for name in self.names}
            for name, table in self.before.items():
                array(getattr(shadow, name))[:] = table
            self.strayed |= bool(self.reference.own_policy) and not self._would_take(t.S, t.A)
            self._keep()
            with self.own.blaming():
                self.next_action = int(digest(run, self.own.learn))
                if not (t.terminated or t.truncated):
                    if run.action == NO_ACTION:
                        run.action = choose(run.agent, t.S2)
                    self.next_action = run.action
            either_tail = (
                t.truncated and self.reference.has("window") and not self.reference.greedy_target
            )
            if not (
                self.explained_by(t) or (either_tail and self.explained_by(t, rule=FRESH_TAIL))
            ):
                self.imitate(t, max(self.next_action, 0))
                yield self._difference(step)
                self.imitate(t, max(self.next_action, 0))
            if t.terminated or t.truncated:
                shadow.forget_episode()

    def explained_by(
        self, t: Transition, actions: Any = None, rule: Algorithm | None = None, **changes: Any
    ) -> bool:
        """Whether a rule, given `t` and one of these next actions, does as the user's did."""
        if actions is None:  # An A′ that is never taken could have been any.
            actions = (
                range(self.shadow.actions) if self.next_action == NO_ACTION else [self.next_action]
            )
        planning = rule is None and self.reference.has("model") and self.shadow.planning_steps
        for stream in range(DRAWS if planning else 64):
            for action in actions:
                self.imitate(t, action, rule, stream, **changes)
                if not any(self._wrong(name).any() for name in self.names):
                    return True
                if not self.looked_ahead:
                    break
            if not self.drew:
                break
        return False

    def imitate(
        self,
        t: Transition,
        action: int,
        rule: Algorithm | None = None,
        stream: int = 0,
        **changes: Any,
    ) -> None:
        shadow = self.shadow
        for (owner, name), value in zip(self._parts, self._kept, strict=True):
            if isinstance(value, np.ndarray):
                array(getattr(owner, name))[:] = value
            else:
                setattr(owner, name, value)
        if stream:
            reseed(shadow.chance, stream, shadow.steps)
        for name in changes.keys() & self.reference.settings.keys():
            setattr(shadow, name, changes[name])
        shadow.dictated, draws = action, shadow.chance.counter
        A2 = (rule or self.reference).learn(shadow, t.S, t.A, t.R, t.S2, t.terminated, t.truncated)
        self.looked_ahead, self.drew = A2 is not None, shadow.chance.counter != draws

    def _would_take(self, S: int, A: int) -> bool:
        self.shadow.visits[S, A] -= 1  # As they were at the choice.
        chance = behaviour_probability(self.shadow, S, A)
        self.shadow.visits[S, A] += 1
        return chance > 0

    def _keep(self) -> None:
        values = (getattr(owner, name) for owner, name in self._parts)
        self._kept = [np.array(v) if isinstance(v, memoryview) else v for v in values]

    def _wrong(self, name: str) -> Array:
        own, expected = array(getattr(self.run.agent, name)), array(getattr(self.shadow, name))
        return np.asarray(~(np.abs(own - expected) <= TOLERANCE * (1 + np.abs(expected))))

    def _difference(self, step: int) -> Difference:
        t, name = self.run.last, next(name for name in self.names if self._wrong(name).any())
        wrong = self._wrong(name)
        own = (t.S, t.A)[: wrong.ndim]
        pair = own if wrong[own] else tuple(np.argwhere(wrong)[0].tolist())
        tables = (self.before[name], getattr(self.shadow, name), getattr(self.run.agent, name))
        before, expected, got = (float(table[pair]) for table in tables)
        return Difference(
            {k: v for k, v in self.scenario.settings.items() if self.setup.uses(k) and k != "seed"},
            step,
            t.S,
            t.A,
            t.R,
            t.S2,
            None if self.next_action == NO_ACTION else self.next_action,
            t.terminated,
            t.truncated,
            self.before["Q"][t.S2].tolist(),
            table=name,
            pair=pair,
            before=before,
            expected=expected,
            got=got,
        )
