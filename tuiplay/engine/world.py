"""A world: a finite MDP in flat arrays, and what is needed to draw and name it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from tuiplay.engine.storage import Array

MAX_STATES = 1_000_000
MAX_OUTCOMES = 40_000_000
MAX_LIVE_STATES = 50_000
"""Larger worlds are solved only on request."""
FEW_STATES = 300
MESH_POINTS = 1024


class WorldError(ValueError):
    """A user's environment failed."""


@dataclass(frozen=True, eq=False)
class MDP:
    """State s offers the actions 0 to action_counts[s] − 1. Pairs of a state and an action are
    numbered in that order, and pair p has the outcomes first[p] up to first[p + 1].

    Every state has a pair and every pair an outcome: where the agent cannot stand, it ends the
    episode and pays 0.
    """

    start: Array
    """The chance of starting in each state."""
    action_counts: Array
    first: Array
    probability: Array
    next_state: Array
    reward: Array
    noise: Array
    """The standard deviation of normal noise on the reward."""
    terminated: Array
    fell: Array

    @property
    def states(self) -> int:
        return len(self.start)

    @cached_property
    def actions(self) -> int:
        """The most that any state offers, which is the width of a Q table."""
        return int(self.action_counts.max())

    @property
    def pairs(self) -> int:
        return len(self.first) - 1

    @property
    def ragged(self) -> bool:
        """Whether some states offer fewer actions than others."""
        return self.pairs < self.states * self.actions

    @property
    def branching(self) -> bool:
        """Whether any action has more than one outcome."""
        return len(self.probability) >= len(self.first)

    @cached_property
    def available(self) -> Array:
        """(states, actions): whether the state offers the action."""
        return np.asarray(np.arange(self.actions) < self.action_counts[:, None])

    @cached_property
    def first_pair(self) -> Array:
        """State s has the pairs first_pair[s] up to first_pair[s + 1]."""
        return np.concatenate([[0], np.cumsum(self.action_counts)])

    @cached_property
    def pair_state(self) -> Array:
        return np.repeat(np.arange(self.states), self.action_counts)

    @cached_property
    def pair_action(self) -> Array:
        return np.asarray(np.arange(self.pairs) - self.first_pair[self.pair_state])

    @cached_property
    def pair(self) -> Array:
        """The pair that each outcome belongs to."""
        return np.repeat(np.arange(self.pairs), np.diff(self.first))

    @cached_property
    def state(self) -> Array:
        """The state that each outcome starts from."""
        return np.repeat(np.arange(self.states), np.diff(self.first[self.first_pair]))

    @cached_property
    def action(self) -> Array:
        """The action that each outcome follows."""
        return np.asarray(self.pair_action[self.pair])

    def table(self, per_pair: Array, padding: float) -> Array:
        """One number for each pair as (states, actions). `table[mdp.available]` is the reverse."""
        if not self.ragged:
            return np.array(per_pair, float).reshape(self.states, -1)
        table = np.full((self.states, self.actions), padding, float)
        table[self.available] = per_pair
        return table

    @cached_property
    def cumulative(self) -> Array:
        """Each outcome's probability plus those before it in its pair; a pair's last is 1."""
        total = self.probability.astype(float)
        last = np.zeros(len(total), bool)
        last[self.first[1:] - 1] = True
        rows = self.first[:-1]
        while len(rows := rows[~last[rows]] + 1):
            total[rows] += total[rows - 1]
        total[last] = 1.0
        return total

    @cached_property
    def reachable(self) -> Array:
        """The states in which the agent can ever have to decide."""
        return self.spread(self.start > 0)

    def spread(self, sources: Array, *, backward: bool = False) -> Array:
        """The states that can be reached from `sources` or, backward, that can reach them."""
        onward = ~self.terminated
        origin, target = self.state[onward], self.next_state[onward]
        if backward:
            order = np.argsort(target, kind="stable")
            origin, target = target[order], origin[order]
        bounds = np.concatenate([[0], np.cumsum(np.bincount(origin, minlength=self.states))]).data
        targets, seen = target.data, bytearray(sources.tobytes())
        frontier: list[int] = np.flatnonzero(sources).tolist()
        for state in frontier:
            if len(frontier) == self.states:
                break
            for following in targets[bounds[state] : bounds[state + 1]]:
                if not seen[following]:
                    seen[following] = True
                    frontier.append(following)
        return np.frombuffer(seen, bool)

    @cached_property
    def tangled(self) -> bool:
        """Whether the states within a few steps of some state multiply faster than on any grid."""
        if self.states <= FEW_STATES:
            return False
        bounds, targets = self.first[self.first_pair], np.ascontiguousarray(self.next_state).data
        # A few states that lead everywhere make no tangle.
        first, hub = bounds.data, 10 * len(targets) // self.states
        for seed in np.linspace(0, self.states - 1, 8, dtype=int).tolist():
            seen, frontier = {seed}, {seed}
            for steps in range(1, 14):
                spans = (targets[first[state] : first[state + 1]] for state in frontier)
                frontier = set[int]().union(*(span for span in spans if len(span) <= hub)) - seen
                seen |= frontier
                if len(seen) > max(FEW_STATES, 3 * (2 * steps + 1) ** 2):
                    return True
        return False

    @cached_property
    def usual_start(self) -> int:
        return int(self.start.argmax())

    def offers(self, states: Any, actions: Any) -> bool:
        """Whether each of these is a state, and offers the action beside it."""
        real = np.all((states >= 0) & (states < self.states))
        return bool(real and np.all((actions >= 0) & (actions < self.action_counts[states])))

    @cached_property
    def noisy(self) -> bool:
        return bool(self.noise.any())

    @cached_property
    def has_falls(self) -> bool:
        return bool(self.fell.any())

    @cached_property
    def ends_at_once(self) -> bool:
        """Whether every episode is one step long."""
        return bool(self.terminated[self.reachable[self.state]].all())

    @cached_property
    def has_endings(self) -> bool:
        return bool((self.terminated & self.reachable[self.state]).any())

    @cached_property
    def always_arrives(self) -> bool:
        """Whether every episode soon ends with no fall, whatever is done: success says nothing."""
        going, onward = self.start > 0, ~self.terminated
        for _ in range(20 if self.states <= FEW_STATES and not self.has_falls else 0):
            following = self.next_state[onward & going[self.state]]
            if not len(following):
                return True
            going = np.bincount(following, minlength=self.states) > 0
        return False

    @property
    def outcome_room(self) -> int:
        """The most outcomes that a learner's model can come across."""
        return len(self.reward)

    def require_table(self, what: str) -> None:
        """Raises ValueError in a world that has none."""

    def outcomes(self, state: int, action: int) -> range:
        pair = self.first_pair[state] + action
        return range(self.first[pair], self.first[pair + 1])


@dataclass(frozen=True)
class Tile:
    """What happens to an agent that steps onto a kind of cell."""

    reward: float
    noise: float = 0.0
    wall: bool = False
    ends: bool = False
    restarts: bool = False
    fall: bool = False
    jump: str = ""
    """The letter of the cell to which every move from here leads. That move pays the reward."""


@dataclass(frozen=True, eq=False)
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


@dataclass(frozen=True, eq=False)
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
    def drifts(self) -> bool:
        """Whether it is another table after every step."""
        return False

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
