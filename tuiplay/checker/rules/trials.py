"""A user's rule learning for real in small worlds, with every step written down."""

import json
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from operator import attrgetter
from typing import Any

import numpy as np

from tuiplay.engine.core.agent import NO_ACTION, choose
from tuiplay.engine.core.algorithm import Algorithm, AlgorithmError
from tuiplay.engine.core.chance import Chance, reseed, uniform
from tuiplay.engine.core.declarations import LIKE_Q
from tuiplay.engine.core.loop import Transition, begin_episode, digest, move
from tuiplay.engine.core.runs import new_run
from tuiplay.engine.parts.values import Stepping
from tuiplay.engine.storage import array, stored_fields
from tuiplay.engine.world import World
from tuiplay.records import mutable
from tuiplay.rules.setup import Setup
from tuiplay.worlds.building import build_world

Rows = list[list[float]]
"""A table, with a row for each state. Lists are quicker than arrays at this size."""

REWARDS = {"G": 5, "C": -7, "H": -4}
FIELD = {"map": "C..\n.S.\nH.G", "tiles": {k: {"reward": r} for k, r in REWARDS.items()}}
WIDE = FIELD | {"moves": "king"}
# Numbers that nobody would write into a rule, and traces too long to be dropped as faded.
USUAL = {"alpha": 0.35, "gamma": 0.85, "epsilon": 0.4, "max_steps": 9, "n": 3, "lam": 0.75}
USUAL |= {"planning_steps": 2, "kappa": 0.05, "theta": 0.5, "sigma": 0.3, "c": 3.0}
USUAL |= {"policy_alpha": 0.2}
OTHER = {"alpha": 0.6, "gamma": 0.8, "epsilon": 0.2, "max_steps": 14, "n": 5, "lam": 0.95}
OTHER |= {"planning_steps": 1, "target_epsilon": 0.15, "seed": 1}
LEANING = [0.4, 0.3, 0.2, 0.1]
"""A target policy for which no ratio to the random one is 1."""


@dataclass(frozen=True)
class Scenario:
    spec: dict[str, Any]
    settings: dict[str, Any]
    steps: int = 200
    scrambled: bool = True
    """Whether values start all different, even at the goal, so that no mistake can hide."""

    def but(self, **settings: Any) -> "Scenario":
        return replace(self, settings=self.settings | settings)


SCENARIOS = (
    Scenario(FIELD, USUAL),
    Scenario(FIELD | {"slip": 0.3}, USUAL | OTHER).but(trace="accumulating"),
    Scenario(FIELD, USUAL, scrambled=False).but(gamma=1.0, n=1, planning_steps=0, initial_q=2.0),
    Scenario(WIDE, USUAL).but(max_steps=5, seed=3),
)


@mutable
class Step:
    t: Transition
    next_action: int
    """The one taken next, or chosen at a time-out."""
    returned: bool
    """Whether `learn` chose it."""
    before: dict[str, Rows]
    after: dict[str, Rows]
    visits: Rows
    sizes: list[float | Rows]
    """The agent's α before and after the step, since a rule may change it, and by its hook."""
    epsilons: list[float]
    chances: list[float]
    """Of the behaviour policy in S′."""

    def changes(self, name: str) -> dict[tuple[int, int], float]:
        """The new values in that table."""
        rows = enumerate(zip(self.before[name], self.after[name], strict=True))
        return {
            (S, A): q
            for S, (old, new) in rows
            if old != new
            for A, q in enumerate(new)
            if q != old[A]
        }

    @property
    def ends(self) -> bool:
        return self.t.terminated or self.t.truncated


@cache
def _world(spec: str) -> World:
    return build_world(json.loads(spec), "test")


_parts_of = attrgetter(*Transition.__match_args__)


class Trial:
    def __init__(self, own: Algorithm, scenario: Scenario) -> None:
        self.own, self.scenario = own, scenario
        world = _world(json.dumps(scenario.spec))
        self.setup = Setup.of(world, "sarsa", **scenario.settings).suited(own)
        self.off_policy = own.predicts and "behaviour" in own.settings and "slip" in scenario.spec
        if self.off_policy:
            self.setup = self.setup.but(policy=[LEANING] * world.mdp.states, behaviour="random")
        self.settings = scenario.settings | vars(self.setup.settings)
        self.error: AlgorithmError | None = None
        self.steps = list[Step]()
        self.start: dict[str, Rows] = {}
        self.shadows: dict[str, Any] = {}
        """Built-ins' agents in the same world."""
        try:
            self.steps.extend(self.walk())
        except AlgorithmError as error:  # A wrong update that led to it comes first.
            self.error = error

    @cached_property
    def changing(self) -> list[str]:
        """The names of the tables that it writes to."""
        return [k for k in self.start if any(s.before[k] != s.after[k] for s in self.steps)]

    def walk(
        self, around: Callable[[Any], AbstractContextManager[Any]] = nullcontext
    ) -> Iterator[Step]:
        """Each call of `learn` is made inside `around(agent)`."""
        own = self.own.private()
        run = new_run(replace(self.setup.regardless, algorithm=own), self.scenario.steps)
        agent: Any = run.agent
        fields = [each for each in stored_fields(agent) if each.metadata.get("by_state")]
        names = [f.name for f in fields if array(getattr(agent, f.name)).dtype == float]

        @lru_cache(maxsize=len(names) + 1)  # Most tables are as they were a moment ago.
        def rows(data: bytes) -> Any:
            return np.frombuffer(data).reshape(len(agent.Q), -1).tolist()

        def tables() -> dict[str, Rows]:
            return {name: rows(getattr(agent, name).tobytes()) for name in names}

        has = cache(own.has)

        def settings(name: str) -> list[Any]:
            return [getattr(agent, name)] if has(name) else []

        self.start = tables()
        with own.blaming(), np.errstate(all="ignore"):
            begin_episode(run)
            reseed(chance := Chance(), 0, 0)
            for each in fields * self.scenario.scrambled:
                if each.metadata["start"] == LIKE_Q:
                    table = getattr(agent, each.name)
                    table.flat[:] = [round(10 * uniform(chance) - 5, 3) for _ in table.flat]
            for _ in range(self.scenario.steps):
                move(run)
                t, before, visits = (
                    Transition(*_parts_of(run.last)),
                    tables(),
                    agent.visits.tolist(),
                )
                sizes, epsilons = settings("alpha"), settings("epsilon")
                if own.agent.step_size is not Stepping.step_size:
                    states, actions = map(range, agent.Q.shape)
                    sizes.insert(0, [[agent.step_size(s, a) for a in actions] for s in states])
                agent.behaviour(t.S2, agent.chances)
                chances = agent.chances.tolist()
                with around(agent):
                    A2 = int(digest(run, own.learn))
                if not (returned := A2 != NO_ACTION) and not (t.terminated or t.truncated):
                    A2 = run.action = int(choose(agent, t.S2))
                sizes += [each for each in settings("alpha") if each not in sizes]
                epsilons += [each for each in settings("epsilon") if each not in epsilons]
                yield Step(t, A2, returned, before, tables(), visits, sizes, epsilons, chances)
