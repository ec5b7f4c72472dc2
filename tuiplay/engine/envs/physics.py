"""A continuous world whose motion is written in Python, and compiles with the loop."""

from dataclasses import dataclass, field

from tuiplay.engine.core.chance import Chance
from tuiplay.engine.core.loop import Transition
from tuiplay.engine.storage import Fixed, Saved, Vector, zeros
from tuiplay.engine.world import World


@dataclass(slots=True)
class Physics:
    """A world's file has a subclass, `Motion`, which writes `place` and `step`."""

    states: int
    point: Saved[Vector[float]]
    """Where it is now: a number for each axis."""
    phase: Saved[int] = 0
    steady: Fixed[bool] = True
    cut: Fixed[bool] = False
    true_values: Vector[float] = field(default_factory=lambda: zeros(0))

    def place(self, chance: Chance) -> None:
        """Put `point` where an episode starts."""
        raise NotImplementedError

    def step(self, chance: Chance, last: Transition) -> None:
        """Move `point` by `last.A`, and fill in R, terminated and fell."""
        raise NotImplementedError

    def start(self, chance: Chance) -> int:
        self.place(chance)
        return 0

    def renew(self, seed: int, run: int) -> None:
        pass

    def age(self, steps: int) -> None:
        pass


@dataclass(frozen=True, eq=False, repr=False)
class PhysicalWorld(World):
    stepped = True
    motion: type[Physics] = field(kw_only=True)

    def __repr__(self) -> str:
        return f"<World {self.name}: continuous, {self.mdp.actions:,} actions>"

    def begin(self) -> Physics:
        return self.motion(self.mdp.states, zeros(len(self.box)))
