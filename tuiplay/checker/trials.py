"""A user's rule learning for real, shadowed step by step by a built-in.

The shadow gets the steps that the user's agent took, so it does not matter how that agent draws its
random numbers or in what order it does its arithmetic.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tuiplay.checker import fresh_tail
from tuiplay.engine.agent import NO_ACTION
from tuiplay.engine.algorithm import Algorithm
from tuiplay.engine.chance import Chance, reseed, uniform
from tuiplay.engine.loop import Transition, digest, move
from tuiplay.engine.policy import choose
from tuiplay.engine.setup import new_ledger, new_run
from tuiplay.engine.storage import Array, array, leaves
from tuiplay.simulation.setups import Setup
from tuiplay.simulation.user_code import blaming, fresh_copy
from tuiplay.worlds.building import build_world

TOLERANCE = 1e-7
TABLES = ("Q1", "Q2", "Q")
DRAWS = 3000
"""Streams to try for a rule that draws at random; the rarest outcome here has 1 chance in 64."""

FRESH_TAIL = Algorithm("fresh tail", fresh_tail)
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
    usual |= {"n": 3, "lam": 0.8, "kappa": 0.05}
    other = usual | {"alpha": 0.6, "gamma": 0.7, "epsilon": 0.2, "n": 5, "lam": 0.5, "seed": 1}
    found = [
        Scenario(FIELD, usual),
        Scenario({**FIELD, "slip": 0.3}, other | {"max_steps": 25}),
        Scenario(FIELD, usual | {"gamma": 1.0, "n": 1, "seed": 2}, scrambled=False),
    ]
    shared = reference.reads & own.reads  # Options that the user's rule offers too.
    if "target_epsilon" in shared:
        found.append(Scenario(FIELD, usual | {"target_epsilon": 0.15}))
    if "trace" in shared:
        found.append(Scenario(FIELD, usual | {"trace": "accumulating"}))
    if "model" in reference.reads:
        found += [Scenario(CORRIDOR, usual | {"planning_steps": k}, 60) for k in (1, 2)]
    return found


@dataclass(frozen=True)
class Difference:
    settings: dict[str, Any]
    step: int
    state: int
    action: int
    reward: float
    next_state: int
    next_action: int | None
    terminated: bool
    truncated: bool
    next_values: list[float]
    table: str
    pair: tuple[int, int]
    before: float
    expected: float
    got: float


class Trial:
    def __init__(self, own: Algorithm, reference: Algorithm, scenario: Scenario) -> None:
        self.own, self.reference, self.scenario = fresh_copy(own), reference, scenario
        self.setup = setup = Setup.of(
            build_world(scenario.spec, "test"), reference, **scenario.settings
        )
        self.run = new_run(setup.world, own, setup.settings)
        self.run.ledger = new_ledger(scenario.steps)
        self.shadow = new_run(setup.world, reference, setup.settings).agent
        self.names = [
            n for n in TABLES if len(getattr(self.run.agent, n)) and len(getattr(self.shadow, n))
        ]
        if scenario.scrambled:
            chance = Chance()
            reseed(chance, 0, 0)
            start = [10 * uniform(chance) - 5 for _ in range(setup.world.mdp.available.size)]
            for agent in (self.run.agent, self.shadow):
                for table in (array(getattr(agent, name)) for name in TABLES):
                    table.flat[:] = start
        self._parts = [(owner, field.name) for _, owner, field in leaves(self.shadow)]
        self._kept: list[Any] = []
        self.before: dict[str, Array] = {}
        self.next_action = NO_ACTION

    def differences(self) -> Iterator[Difference]:
        """After each, the shadow takes up the user's values, so that mistakes do not compound."""
        run, shadow = self.run, self.shadow
        for step in range(1, self.scenario.steps + 1):
            move(run)
            t, shadow.steps, shadow.chance = run.last, step, replace(run.agent.chance)
            self.before = {name: np.array(getattr(run.agent, name)) for name in self.names}
            for name, table in self.before.items():
                array(getattr(shadow, name))[:] = table
            self._keep()
            with blaming(self.own):
                self.next_action = int(digest(run, self.own.learn))
            if not (t.terminated or t.truncated):
                if run.action == NO_ACTION:
                    run.action = choose(run.agent, t.S2)
                self.next_action = run.action
            either_tail = t.truncated and self.reference.reads >= {"window", "choose"}
            if not (
                self.explained_by(t) or (either_tail and self.explained_by(t, rule=FRESH_TAIL))
            ):
                self.imitate(t, max(self.next_action, 0))
                yield self._difference(step)
                self.imitate(t, max(self.next_action, 0))
            if t.terminated or t.truncated:
                shadow.window.length = shadow.traces.length = 0

    def explained_by(
        self, t: Transition, actions: Any = None, rule: Algorithm | None = None, **changes: Any
    ) -> bool:
        """Whether a rule, given `t` and one of these next actions, does as the user's did."""
        if actions is None:  # An A′ that is never taken could have been any.
            actions = (
                range(self.shadow.actions) if self.next_action == NO_ACTION else [self.next_action]
            )
        reads = (rule or self.reference).reads
        draws = (
            DRAWS if "model" in reads and self.shadow.planning_steps else 64 if "Q1" in reads else 1
        )
        for stream in range(draws):
            for action in actions if "choose" in reads else [0]:
                self.imitate(t, action, rule, stream, **changes)
                if not any(self._wrong(name).any() for name in self.names):
                    return True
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
        for name, value in changes.items():
            setattr(shadow, name, value)
        shadow.dictated = action
        (rule or self.reference).learn(shadow, t.S, t.A, t.R, t.S2, t.terminated, t.truncated)

    def _keep(self) -> None:
        values = (getattr(owner, name) for owner, name in self._parts)
        self._kept = [np.array(v) if isinstance(v, memoryview) else v for v in values]

    def _wrong(self, name: str) -> Array:
        own, expected = array(getattr(self.run.agent, name)), array(getattr(self.shadow, name))
        return np.asarray(~(np.abs(own - expected) <= TOLERANCE * (1 + np.abs(expected))))

    def _difference(self, step: int) -> Difference:
        t, name = self.run.last, next(name for name in self.names if self._wrong(name).any())
        wrong = self._wrong(name)
        pair = (t.S, t.A) if wrong[t.S, t.A] else tuple(np.argwhere(wrong)[0].tolist())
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
            pair=(pair[0], pair[1]),
            before=before,
            expected=expected,
            got=got,
        )
