"""A continuous world whose motion is written in Python, and compiles with the loop."""

from dataclasses import KW_ONLY, dataclass, field

from tuiplay.engine.core.chance import Chance
from tuiplay.engine.core.loop import Environment
from tuiplay.engine.storage import Saved, Vector, zeros
from tuiplay.engine.world import World
from tuiplay.records import mutable


@mutable
class Physics(Environment):
    """A world's file has a subclass, `Motion`, which writes `place`, and a `step` of `point`."""

    _: KW_ONLY
    point: Saved[Vector[float]]
    """Where it is now: a number for each axis."""

    def place(self, chance: Chance) -> None:
        """Put `point` where an episode starts."""
        raise NotImplementedError

    def start(self, chance: Chance) -> int:
        self.place(chance)
        return 0


@dataclass(frozen=True, eq=False, repr=False)
class PhysicalWorld(World):
    stepped = True
    motion: type[Physics] = field(kw_only=True)

    def __repr__(self) -> str:
        return f"<World {self.name}: continuous, {self.mdp.actions:,} actions>"

    def begin(self) -> Physics:
        return self.motion(states=self.mdp.states, point=zeros(len(self.box)))
