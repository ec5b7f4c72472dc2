"""What a world's own picture is given to draw, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import field
from typing import Literal, NamedTuple

import numpy as np

from tuiplay.engine.mdp import MDP
from tuiplay.engine.storage import Array
from tuiplay.engine.world import Phase, World
from tuiplay.records import readonly
from tuiplay.render.canvas import Canvas, Span
from tuiplay.render.layer import Layer, Scene
from tuiplay.render.legend import legends
from tuiplay.render.palette import Palette
from tuiplay.simulation.frame import Frame


class Room(NamedTuple):
    """What a picture can make good use of, inside its border."""

    width: int
    height: int
    least_height: int = 0
    """What a small screen should find for it, at the cost of other panels."""
    printed_height: int = 0
    """What a command may print, if the terminal is narrower than `width`."""


@readonly
class Still:
    """A scene with no agent in it."""

    phase: Phase
    path: tuple[int, ...] = ()
    fall: tuple[int, int] | None = None
    credit: Mapping[int, float] = field(default_factory=dict)


@readonly
class Subject:
    world: World
    scene: Scene
    layer: Layer
    """A learner's, or else an exact answer. In a preview it has nothing to show."""
    exact: Layer | None = None
    """What the learner is heading for, once that is known, to stand beside its policy or values."""
    cursor: int | None = None
    route: Sequence[Span] = ()
    """The greedy route in words, for a legend."""
    steady: bool = False
    """Whether the agent is too fast to follow."""
    frame: Frame | None = None
    """A live learner, for a picture that needs more than its states' values."""
    behaviour: Callable[[], Array] | None = None
    """A learner's chance of each action in each state, if it tells that."""

    @property
    def mdp(self) -> MDP:
        return self.scene.phase.mdp

    @property
    def shows(self) -> Literal["policy", "values", "visits", "error"]:
        """What the view is about. But for the policy, that is in `layer.numbers`."""
        if self.layer.whole or self.layer.by_size:
            return "visits" if self.layer.whole else "error"
        return "policy" if self.layer.numbers is None else "values"

    @property
    def position(self) -> int | None:
        return position_in(self.scene)

    def marks(self, glyph: str, palette: Palette) -> list[Span]:
        """What a legend says of the agent, if there is one, and of the glow."""
        if self.layer.swept or not self.scene.path:
            return [(f"  {glyph} latest backup", palette.dim)] * bool(self.scene.path)
        glow = ("  █", palette.glow_paper), (" being updated", palette.dim)
        return [(f"  {glyph} agent", palette.dim), *glow]

    def legends(self, palette: Palette) -> list[list[Span]]:
        """Those of a map: the route, the scale of tints and, if there is an agent, its marks."""
        return legends(self.layer, self.route, palette, True)[0 if self.scene.path else 2 :]


@readonly
class Drawn:
    places: Array
    """The state at each cell of the canvas, or −1. `nowhere` starts one."""
    order: Array
    """States in rows and columns, as the cursor moves through them; −1 for a gap."""
    legends: Sequence[list[Span]] = ()
    """For the foot of the border, from the fullest to the shortest."""

    @property
    def states(self) -> Array:
        return np.unique(self.places[self.places >= 0])

    def state_at(self, x: int, y: int) -> int | None:
        height, width = self.places.shape
        inside = 0 <= x < width and 0 <= y < height and self.places[y, x] >= 0
        return int(self.places[y, x]) if inside else None

    def neighbour(self, state: int, down: int, right: int) -> int:
        """The next state that way, if there is one. In a single row, every arrow moves along it."""
        rows, columns = np.nonzero(self.order == state)
        if not len(rows):
            return int(self.order[self.order >= 0][0])
        upright = down and len(self.order) > 1
        line, at = (
            (self.order[:, columns[0]], rows[0]) if upright else (self.order[rows[0]], columns[0])
        )
        onward = line[at + 1 :] if down + right > 0 else line[:at][::-1]
        return int(next(iter(onward[onward >= 0]), state))


def position_in(scene: Scene) -> int | None:
    """Where the agent is drawn: a state that only ends episodes has no place."""
    return next((s for s in reversed(scene.path) if scene.phase.mdp.reachable[s]), None)


def nowhere(canvas: Canvas) -> Array:
    return np.full((canvas.height, canvas.width), -1)
