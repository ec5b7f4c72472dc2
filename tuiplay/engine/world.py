"""A world: an MDP for each of its phases, and what is needed to draw and name it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from tuiplay.engine.mdp import MDP
from tuiplay.engine.storage import Array
from tuiplay.records import readonly

MAX_STATES = 1_000_000
MAX_OUTCOMES = 40_000_000
MAX_LIVE_STATES = 50_000
"""Larger worlds are solved only on request."""
MESH_POINTS = 1024


class WorldError(ValueError):
    """A user's environment failed."""


class Tile(NamedTuple):
    """What happens to an agent that steps onto a kind of cell."""

    reward: float
    noise: float = 0.0
    wall: bool = False
    ends: bool = False
    restarts: bool = False
    fall: bool = False
    jump: str = ""
    """The letter of the cell to which every move from here leads. That move pays the reward."""


@readonly
class Grid:
    """The picture of a world whose state is row * width + column."""

    rows: tuple[str, ...]
    """One letter a cell: S, G, ., #, C, H or a tile of the world's own."""
    tiles: Mapping[str, Tile]
    moves: tuple[tuple[int, int], ...]
    """(down, right) of each action."""
    wind: tuple[int, ...] = ()
    """Cells of upward push in each column, or empty."""
    slip: float = 0.0
    gusts: float = 0.0
    bump: float | None = None
    """What a move pays that an edge or a wall stops, if not the cell's own reward."""

    @property
    def height(self) -> int:
        return len(self.rows)

    @property
    def width(self) -> int:
        return len(self.rows[0])

    def neighbour(self, state: int, down: int, right: int) -> int:
        """The cell that far away, or the nearest one at the edge."""
        row, column = divmod(state, self.width)
        row, column = (
            min(max(row + down, 0), self.height - 1),
            min(max(column + right, 0), self.width - 1),
        )
        return row * self.width + column

    def label(self, letter: str) -> str:
        """What a cell is called: where A jumps to a cell with a letter of its own, that is A′."""
        jumps = (f"{key}′" for key, tile in self.tiles.items() if tile.jump == letter)
        return letter if letter in "SGCH" else next(jumps, letter)

    def letter(self, state: int) -> str:
        row, column = divmod(state, self.width)
        return self.rows[row][column]


@readonly
class Phase:
    """The world from a given step on. Phases share their states, actions and starts."""

    step: int
    mdp: MDP
    grid: Grid | None = None


class Axis(NamedTuple):
    name: str
    low: float
    high: float


def mesh_of(box: Sequence[Axis]) -> Array:
    """(points, axes): the centres of equal cells that fill the box, last axis fastest."""
    side = max(2, int(MESH_POINTS ** (1 / len(box)) + 1e-9))
    shares = (np.indices([side] * len(box)).reshape(len(box), -1).T + 0.5) / side
    low, high = np.array([each[1:] for each in box]).T
    return np.asarray(low + shares * (high - low))


@dataclass(frozen=True, eq=False)
class World:
    name: str
    """What to pass as `world` to get it again: a built-in's name, a path or gym:ID."""
    phases: tuple[Phase, ...]
    action_names: tuple[tuple[str, ...], ...]
    """One row for each state, or a single row for all."""
    state_names: tuple[str, ...] = ()
    title: str = ""
    about: str = ""
    curve: str = "return"
    """What shows progress best here: "return" or "steps"."""
    chapter: int = 0
    """Where the book has it, if it does."""
    algo: str = ""
    """A built-in that suits it, for when the one in use does not."""
    drawn: str = ""
    """The module of `render/pictures` that draws it, if it has a picture of its own."""
    policies: Mapping[str, Array] = field(default_factory=dict)
    """Those that it offers by name, as (states, actions) chances."""
    defaults: Mapping[str, Any] = field(default_factory=dict)
    spec: Mapping[str, Any] = field(default_factory=dict)
    """The plain data of a world file that builds this world again."""
    box: tuple[Axis, ...] = ()
    """The axes of a continuous world. Its `mdp` then has a state for each point of a mesh."""
    lasting: bool = False
    """Whether every end is a fall, so that success is to last until the step limit."""
    coordinates: Any = None
    """(states, dimensions), if it says where its states lie."""
    features: Any = None
    """(states, features), if it brings its own."""
    weights: Any = 0.0
    """Theirs at the start."""
    external: ClassVar[bool] = False
    """Whether it is a user's environment, which only Python can step."""
    stepped: ClassVar[bool] = False
    """Whether it has no table, so that its `mdp` tells no more than its size."""
    bandit: ClassVar[bool] = False
    """Whether each run draws its own arms, so that its `mdp` tells all but the rewards."""

    def __repr__(self) -> str:
        return f"<World {self.name}: {self.mdp.states:,} states, {self.mdp.actions:,} actions>"

    @property
    def mdp(self) -> MDP:
        return self.phases[0].mdp

    @property
    def grid(self) -> Grid | None:
        return self.phases[0].grid

    @property
    def discovered(self) -> bool:
        """Whether its states are the observations of a user's environment, met one by one."""
        return self.external and not self.box

    @property
    def undeclared(self) -> bool:
        """Whether it is discovered, and does not even say which observations there can be."""
        return False

    @property
    def drifts(self) -> bool:
        """Whether it is another table after every step."""
        return False

    def caveat_on(self, max_steps: int) -> str | None:
        """Why its episodes will time out sooner than that."""
        return None

    @cached_property
    def deciding(self) -> Array:
        """The states in which the agent can have to decide, in any phase."""
        return np.logical_or.reduce([phase.mdp.reachable for phase in self.phases])  # type: ignore[no-any-return]

    @cached_property
    def points(self) -> Array:
        """(states, dimensions): a mesh, its own, a row and column, or else a place in line."""
        if self.box:
            return mesh_of(self.box)
        if self.coordinates is not None:
            return np.asarray(self.coordinates)
        if self.grid:
            return np.stack(np.divmod(np.arange(self.mdp.states), self.grid.width), axis=1)
        return np.asarray(np.cumsum(self.deciding)[:, None] - 1)

    @cached_property
    def ranges(self) -> list[tuple[float, float]]:
        """What the points span in each dimension, with a whole cell around each."""
        if self.box:
            return [each[1:] for each in self.box]
        spans = map(np.unique, (self.points if self.grid else self.points[self.deciding]).T)
        halves = ((each, np.diff(each).min() / 2 if len(each) > 1 else 0.5) for each in spans)
        return [(float(each[0] - half), float(each[-1] + half)) for each, half in halves]

    @property
    def table_size(self) -> int:
        """The numbers in one run's Q."""
        return self.mdp.states * self.mdp.actions

    def phase_at(self, step: int) -> Phase:
        return [phase for phase in self.phases if phase.step <= max(step, 0)][-1]

    def point_name(self, point: Array) -> str:
        """To about a hundredth of each axis."""
        decimals = [max(0, 2 - int(np.floor(np.log10(high - low)))) for low, high in self.ranges]
        numbers = (f"{at:z.{k}f}" for at, k in zip(point, decimals, strict=True))
        return f"({','.join(numbers)})".replace("-", "−")

    def state_name(self, state: int) -> str:
        if self.box and state < self.mdp.states:
            return self.point_name(self.points[state])
        if self.grid:
            return "({},{})".format(*divmod(state, self.grid.width))
        return self.state_names[state] if self.state_names else str(state)

    def action_name(self, state: int, action: int) -> str:
        return self.action_names[state if len(self.action_names) > 1 else 0][action]
