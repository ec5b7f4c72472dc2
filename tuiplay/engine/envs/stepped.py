"""A world that has no table, and is known only by stepping a user's environment."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field, fields
from functools import cached_property
from operator import call
from typing import TYPE_CHECKING, Any

import numpy as np

from tuiplay.engine.core.chance import Chance
from tuiplay.engine.core.loop import Environment, Run, Transition
from tuiplay.engine.envs.observations import Observations, Rows
from tuiplay.engine.mdp import MDP
from tuiplay.engine.storage import INDEX, Array, Aside, Saved, Vector, zeros
from tuiplay.engine.world import Phase, World, mesh_of

if TYPE_CHECKING:
    from tuiplay.engine.envs.outside import Outside, Source

MOST_STEPS = 2**14
"""At a time, since any of them may show an outcome that a model needs room for."""
LIKELY_ROWS = 1000


class Shape(MDP):
    """The size of a world's tables. Asked for any more, it says why there is none."""

    ragged, branching, noisy, outcome_room = False, True, True, MOST_STEPS
    usual_start, has_falls, has_table = 0, False, False

    def __init__(self, states: int, actions: int, why: str) -> None:
        counts = np.full(states, actions, INDEX)
        vars(self).update(action_counts=counts, actions=actions, why=why)

    def __getattr__(self, name: str) -> Any:
        if name in (each.name for each in fields(MDP)):
            self.require_table("that")
        raise AttributeError(name)

    def __repr__(self) -> str:
        return f"Shape({self.states}, {self.actions})"

    def require_table(self, what: str) -> None:
        raise ValueError(f"{what} needs a table of transitions, and {self.why}")

    def seen(self, reachable: Array, started: Array) -> "Shape":
        """As one learner has found it so far."""
        known = copy(self)
        start = started / started.sum()
        vars(known).update(reachable=reachable, start=start, usual_start=int(start.argmax()))
        return known

    @property
    def states(self) -> int:
        return len(self.action_counts)

    @property
    def pairs(self) -> int:
        return self.states * self.actions

    @cached_property
    def available(self) -> Array:
        return np.ones((self.states, self.actions), bool)

    @cached_property
    def reachable(self) -> Array:
        return np.ones(self.states, bool)


@dataclass(frozen=True, eq=False, repr=False)
class SteppedWorld(World):
    stepped = external = True
    source: "Source" = field(kw_only=True, repr=False)
    repeatable: bool = True
    """Whether two copies with the same seed were seen to do the same."""

    def __repr__(self) -> str:
        return f"<World {self.name}: stepped, {self.mdp.actions:,} actions>"

    @property
    def is_named(self) -> bool:
        """Whether it is one of Gymnasium's own, unchanged, which its name brings back."""
        return self.name.startswith("gym:")

    @property
    def undeclared(self) -> bool:
        return not (self.box or self.source.ranges)

    @cached_property
    def observations(self) -> Observations:
        """As far as they are declared."""
        return Rows(self.source.ranges, self.source.room).listed()

    @cached_property
    def points(self) -> Array:
        """Each declared number of an observation is a dimension."""
        if self.box:
            return mesh_of(self.box)
        sizes = [len(each) for each in self.source.ranges]
        return np.indices(sizes).reshape(len(sizes), -1).T

    @property
    def table_size(self) -> int:
        return (LIKELY_ROWS if self.undeclared else self.mdp.states) * self.mdp.actions

    def state_name(self, state: int) -> str:
        return _name(self.observations[state]) if self.source.ranges else super().state_name(state)


def observations_of(world: World) -> Observations:
    """That of each row of q, as far as it is known before any run."""
    if world.box:
        return Observations(map(tuple, world.points.tolist()))
    if isinstance(world, SteppedWorld):
        return world.observations
    return Observations(range(world.mdp.states))


def _name(observation: Any) -> str:
    return "".join(filter(str.isprintable, str(observation).replace(", ", ",")))


def listing(world: World, observations: list[Any]) -> World:
    """A world of only these rows, to draw."""
    shape = Shape(len(observations), world.mdp.actions, "")
    names = (*map(_name, observations),)
    return World(world.name, (Phase(0, shape),), world.action_names, names, drawn=world.drawn)


@dataclass(slots=True, kw_only=True)
class Stepped(Environment):
    """Compiled code comes back to Python for each `call`.

    Each run has a batch to itself, and so a fresh copy that needs no renewing.
    """

    outside: Aside["Outside"]
    reset: Callable[[int], Any]
    move: Callable[[int], Any]
    first_pair: Aside[range]
    started: Saved[Vector[int]]
    """How many episodes have begun in each state."""
    point: Vector[float]
    states: int
    """For a batch to go through: a mesh, or none. Most rows of a table are never used."""
    cut: bool = False

    def start(self, chance: Chance) -> int:
        S: int = call(self.reset, 0)[0]
        self.started[S] += 1
        return S

    def step(self, chance: Chance, last: Transition) -> None:
        last.S2, last.R, last.terminated, self.cut, last.fell = call(self.move, last.A)


def stepped(world: World, seed: int, run: int, seen: Any = ()) -> Stepped:
    from tuiplay.engine.envs.outside import Outside

    assert isinstance(world, SteppedWorld)
    outside, mdp = Outside(world.source, seed, run, seen), world.mdp
    return Stepped(
        outside=outside,
        reset=outside.reset,
        move=outside.step,
        first_pair=range(0, mdp.pairs + 1, mdp.actions),
        started=zeros(mdp.states, "int64"),
        point=outside.point,
        states=mdp.states if world.box else 0,
    )


def outside_of(run: Run) -> "Outside | None":
    return run.world.outside if isinstance(run.world, Stepped) else None


def rows_of(run: Run) -> Rows:
    assert isinstance(run.world, Stepped)
    return run.world.outside.rows
