"""A grid world that is being edited. Every edit gives a new draft, which makes undoing free."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tuiplay.engine.world import Grid, World
from tuiplay.worlds import grids
from tuiplay.worlds.building import KEYS, build_world
from tuiplay.worlds.fields import Fields
from tuiplay.worlds.mazes import random_maze

EDITED = "edited world"
MAX_SIDE = 200
REWARD_LETTERS = "$%&*+=123456789ABDEIJKLMNOPQRTUVWXYZ"


@dataclass(frozen=True)
class Draft:
    spec: Mapping[str, Any]

    @classmethod
    def of(cls, world: World, phase: int = 0) -> "Draft":
        """One phase of the world, without its timed changes."""
        grid = world.phases[phase].grid
        if grid is None or "map" not in world.spec:
            raise ValueError(f"{world.title} is a table of transitions, not a map")
        if max(grid.height, grid.width) > MAX_SIDE:
            raise ValueError(f"{world.title} is larger than the editor's {MAX_SIDE}×{MAX_SIDE}")
        spec = {k: v for k, v in world.spec.items() if k not in ("changes", "title", "about")}
        spec["tiles"] = {letter.upper(): tile for letter, tile in spec.get("tiles", {}).items()}
        weather = {"wind": list(grid.wind), "slip": grid.slip, "gusts": grid.gusts}
        return cls(spec).but(**weather)._with_rows(list(grid.rows))

    @cached_property
    def grid(self) -> Grid:
        return grids.read_grid(Fields(self.spec, (*KEYS, *grids.KEYS)))

    @cached_property
    def world(self) -> World | str:
        """The world, or what is wrong with it."""
        try:
            return build_world(self.spec, EDITED)
        except ValueError as error:
            return str(error)

    def but(self, **keys: Any) -> "Draft":
        """Keys that say nothing are left out, to keep the file short."""
        spec = {**self.spec, **keys}
        if not any(spec.get("wind", ())):
            spec.pop("wind", None)
        usual = {"slip": 0, "gusts": 0, "tiles": {}, "moves": "four", "step_reward": -1}
        return Draft({k: v for k, v in spec.items() if k not in usual or v != usual[k]})

    def painted(self, state: int, letter: str) -> "Draft":
        """Painting the start or the goal moves it."""
        row, column = divmod(state, self.grid.width)
        rows = [each.replace(letter, ".") if letter in "SG" else each for each in self.grid.rows]
        rows[row] = rows[row][:column] + letter + rows[row][column + 1 :]
        return self._with_rows(rows)

    def rewarded(self, state: int, reward: float, ends: bool) -> "Draft":
        tile, tiles = {"reward": reward, "ends": ends}, self.spec.get("tiles", {})
        free = (c for c in REWARD_LETTERS if c not in self.spec["map"])
        letter = next((c for c in REWARD_LETTERS if tiles.get(c) == tile), next(free, None))
        if letter is None:
            raise ValueError(f"a map can have {len(REWARD_LETTERS)} kinds of reward at most")
        return self.but(tiles={**tiles, letter: tile}).painted(state, letter)

    def with_goal_reward(self, reward: float) -> "Draft":
        tiles = self.spec.get("tiles", {})
        goal = {key.lower(): value for key, value in tiles.get("G", {}).items()}
        return self.but(tiles={**tiles, "G": goal | {"reward": reward}})

    def with_moves(self, moves: str) -> "Draft":
        return Draft({k: v for k, v in self.spec.items() if k != "action_names"}).but(moves=moves)

    def with_wind(self, column: int, push: int) -> "Draft":
        wind = list(self.grid.wind or [0] * self.grid.width)
        wind[column] = push
        return self.but(wind=wind)

    def resized(self, height: int, width: int) -> "Draft":
        """Rows and columns come and go at the bottom and the right."""
        rows = [row[:width].ljust(width, ".") for row in (*self.grid.rows, *[""] * height)[:height]]
        return self.but(wind=[*self.grid.wind, *[0] * width][:width])._with_rows(rows)

    def as_maze(self, seed: int) -> "Draft":
        maze = random_maze(self.grid.height, self.grid.width, seed)
        return self.but(wind=[])._with_rows(list(maze))

    def _with_rows(self, rows: list[str]) -> "Draft":
        return self.but(map="\n".join(rows) + "\n")
