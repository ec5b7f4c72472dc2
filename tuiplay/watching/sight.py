"""A watched loop at one moment. It holds none of the script's objects, so it can be sent."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from tuiplay.engine.routes import Route
from tuiplay.engine.storage import Array
from tuiplay.engine.world import Phase, World
from tuiplay.simulation.curve import Curve

if TYPE_CHECKING:
    from tuiplay.simulation.exact import Solution


@dataclass(frozen=True)
class Update:
    """A step that was watched closely, and what it changed."""

    step: int
    move: str
    reward: float
    ending: str
    lines: tuple[str, ...]
    next_values: str = ""


@dataclass(frozen=True, eq=False)
class Sight:
    title: str
    steps: int
    curve: Curve
    world: World | None
    """None while there are no states to draw."""
    q: Array
    visits: Array | None
    """None where the states that the script makes are not seen at every step."""
    tried: Array
    table: str
    """Its name; empty if none has been found."""
    doubt: str
    """Why there is no exact answer; empty if there is one."""
    last: Update | None
    settings: Mapping[str, tuple[float, str]]
    """α, γ and ε, each with where it is from."""
    marks: tuple[tuple[str, float], ...] = ()
    route: Route | None = None
    path: tuple[int, ...] = ()
    fall: tuple[int, int] | None = None
    credit: Mapping[int, float] = field(default_factory=dict)

    @property
    def phase(self) -> Phase:
        assert self.world
        return self.world.phases[0]


@dataclass(frozen=True, eq=False)
class Answers:
    world: World | None = None
    best_return: float | None = None
    """Undiscounted and within the world's step limit, like the curve."""
    optimal: "Solution | None" = None
    exploring: "Solution | None" = None
    greedy_worth: float | None = None
    """These three are discounted, and have no step limit."""
