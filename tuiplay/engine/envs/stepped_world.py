"""A world that has no table, and is known only by stepping a user's environment."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from tuiplay.engine.envs.observations import Observations, Rows
from tuiplay.engine.envs.stepped import Shape, Stepped
from tuiplay.engine.storage import Array, zeros
from tuiplay.engine.world import Phase, World, mesh_of

if TYPE_CHECKING:
    from tuiplay.engine.envs.outside import Source

LIKELY_ROWS = 1000


@dataclass(frozen=True, eq=False, repr=False)
class SteppedWorld(World):
    stepped = external = True
    source: "Source" = field(kw_only=True, repr=False)
    repeatable: bool = True
    """Whether two copies with the same seed were seen to do the same."""
    inner_limit: int | None = None
    """That of a `TimeLimit` inside a wrapper, which may count its steps and so cannot be lifted."""

    def caveat_on(self, max_steps: int) -> str | None:
        if (limit := self.inner_limit or max_steps) >= max_steps:
            return None
        return (
            f"a TimeLimit inside a wrapper ends episodes after {limit} steps, not {max_steps}: "
            "give gymnasium.make max_episode_steps=-1"
        )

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
