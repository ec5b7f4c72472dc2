"""A grid world that is being edited. Every edit gives a new draft, which makes undoing free."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import zip_longest
from typing import Any

import numpy as np

from tuiplay.engine.world import Grid, World
from tuiplay.worlds import grids
from tuiplay.worlds.building import EDITED, KEYS, build_world
from tuiplay.worlds.fields import Fields
from tuiplay.worlds.maps import drawing
from tuiplay.worlds.mazes import random_maze

MAX_SIDE = 200
REWARD_LETTERS = "$%&*+=123456789ABDEIJKLMNOPQRTUVWXYZ"


@dataclass(frozen=True)
class Draft:
    spec: Mapping[str, Any]
    wider_rows: tuple[str, ...] = field(default=(), compare=False)
    wider_wind: tuple[int, ...] = field(default=(), compare=False)
    """With `wider_rows`, the map at its largest, so that shrinking and growing loses nothing."""

    @classmethod
    def of(cls, world: World, phase: int = 0) -> "Draft":
        """One phase of the world, without its timed changes."""
        grid = world.phases[phase].grid
        if grid is None or "map" not in world.spec:
            kind = "an environment" if world.stepped else "a table of transitions"
            kind = "continuous" if world.box else kind
            raise ValueError(f"{world.title} is {kind}, not a map")
        if max(grid.height, grid.width) > MAX_SIDE:
            raise ValueError(f"{world.title} is larger than the editor's {MAX_SIDE}×{MAX_SIDE}")
        spec = {k: v for k, v in world.spec.items() if k not in ("changes", "title", "about")}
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

    @cached_property
    def steps_to_goal(self) -> int | None:
        """The fewest steps to a G from the furthest start, with luck; None if there is no way."""
        if isinstance(self.world, str):
            return None
        mdp, letters = self.world.mdp, np.array(list("".join(self.grid.rows)))
        origin, target = mdp.pair // mdp.actions, mdp.next_state
        useful = mdp.reachable[origin] & ~mdp.fell & (~mdp.terminated | (letters[target] == "G"))
        sources: dict[int, list[int]] = {}
        for here, there in zip(origin[useful].tolist(), target[useful].tolist(), strict=True):
            sources.setdefault(there, []).append(here)
        frontier = np.flatnonzero(letters == "G").tolist()
        steps = dict.fromkeys(frontier, 0)
        for there in frontier:
            for here in sources.get(there, ()):
                if here not in steps:
                    steps[here] = steps[there] + 1
                    frontier.append(here)
        starts = np.flatnonzero(mdp.start).tolist()
        return max(steps[each] for each in starts) if steps.keys() >= set(starts) else None

    def but(self, **keys: Any) -> "Draft":
        """Keys that say nothing are left out, to keep the file short."""
        spec = {**self.spec, **keys}
        if not any(spec.get("wind", ())):
            spec.pop("wind", None)
        usual = {"slip": 0, "gusts": 0, "tiles": {}, "moves": "four", "step_reward": -1}
        return replace(self, spec={k: v for k, v in spec.items() if v != usual.get(k)})

    def painted(self, states: Sequence[int], letter: str) -> "Draft":
        """Painting the start or the goal moves it."""
        rows, wider = list(self.grid.rows), self.wider_rows
        if letter in "SG":
            rows, states = [each.replace(letter, ".") for each in rows], states[-1:]
            wider = tuple(each.replace(letter, ".") for each in wider)
        for state in states:
            row, column = divmod(state, self.grid.width)
            rows[row] = rows[row][:column] + letter + rows[row][column + 1 :]
        return replace(self, wider_rows=wider)._with_rows(rows)

    def rewarded(self, states: Sequence[int], reward: float, ends: bool) -> "Draft":
        tile, tiles = {"reward": reward, "ends": ends}, self.spec.get("tiles", {})
        used = "".join((*self.grid.rows, *self.wider_rows))
        free = (c for c in REWARD_LETTERS if c not in used)
        letter = next((c for c in REWARD_LETTERS if tiles.get(c) == tile), next(free, None))
        if letter is None:
            raise ValueError(f"a map can have {len(REWARD_LETTERS)} kinds of reward at most")
        return self.but(tiles={**tiles, letter: tile}).painted(states, letter)

    def with_goal_reward(self, reward: float) -> "Draft":
        tiles = self.spec.get("tiles", {})
        goal = {key.lower(): value for key, value in tiles.get("G", {}).items()}
        return self.but(tiles={**tiles, "G": goal | {"reward": reward}})

    def with_moves(self, moves: str) -> "Draft":
        spec = {k: v for k, v in self.spec.items() if k != "action_names"}
        return replace(self, spec=spec).but(moves=moves)

    def with_wind(self, column: int, push: int) -> "Draft":
        wind = list(self.grid.wind or [0] * self.grid.width)
        wind[column] = push
        return self.but(wind=wind)

    def resized(self, height: int, width: int) -> "Draft":
        """Rows and columns come and go at the bottom and the right."""
        grid = self.grid
        pairs = zip_longest(grid.rows, self.wider_rows, fillvalue="")
        wider = tuple(row + old[len(row) :] for row, old in pairs)
        wind = (*(grid.wind or [0] * grid.width), *self.wider_wind[grid.width :])
        rows = [row[:width].ljust(width, ".") for row in (*wider, *[""] * height)[:height]]
        return (
            Draft(self.spec, wider, wind).but(wind=[*wind, *[0] * width][:width])._with_rows(rows)
        )

    def as_maze(self, seed: int) -> "Draft":
        maze = random_maze(self.grid.height, self.grid.width, seed)
        return Draft(self.spec).but(wind=[])._with_rows(list(maze))

    def _with_rows(self, rows: list[str]) -> "Draft":
        return self.but(map=drawing(rows))
