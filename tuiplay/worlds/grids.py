"""From a map, its tiles, slip and wind to an MDP."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from tuiplay.engine.core.settings import canonical, unknown
from tuiplay.engine.mdp import MDP
from tuiplay.engine.storage import Array
from tuiplay.engine.world import MAX_OUTCOMES, Grid, Phase, Tile, World
from tuiplay.worlds.fields import Fields, label, place, whole
from tuiplay.worlds.maps import map_text, parse_map
from tuiplay.worlds.tiles import read_tiles

MOVES = {
    "up": (-1, 0),
    "right": (0, 1),
    "down": (1, 0),
    "left": (0, -1),
    "up-right": (-1, 1),
    "down-right": (1, 1),
    "down-left": (1, -1),
    "up-left": (-1, -1),
    "stay": (0, 0),
}
MOVE_SETS = {"four": list(MOVES)[:4], "king": list(MOVES)[:8], "king-and-stay": list(MOVES)}
WEATHER_KEYS = ("map", "slip", "wind", "gusts")
KEYS = (*WEATHER_KEYS, "moves", "action_names", "step_reward", "bump_reward", "tiles", "changes")
MAX_CHANGES = 1000


def read_world(spec: Fields, name: str) -> World:
    moves = _move_names(spec)
    names = [label(each, "an action's name") for each in spec.get("action_names", moves)]
    if len(names) != len(moves):
        raise ValueError(f"action_names has {len(names)} names for {len(moves)} moves")
    return World(name, _phases(spec), (tuple(names),))


def _move_names(spec: Fields) -> list[str]:
    given = spec.table.get("moves", "four")
    if not isinstance(given, list):
        if canonical(str(given)) not in MOVE_SETS:
            raise unknown("moves", given, [*MOVE_SETS, "a list of directions"])
        return MOVE_SETS[canonical(str(given))]
    names = [canonical(str(name)) for name in given]
    for name in names:
        if name not in MOVES:
            raise unknown("move", name, MOVES)
    if not names or len(set(names)) < len(names):
        raise ValueError("moves must list at least one direction, and each only once")
    return names


def read_grid(spec: Fields) -> Grid:
    bare = Grid((), read_tiles(spec), tuple(MOVES[name] for name in _move_names(spec)))
    bump = spec.number("bump_reward", 0.0) if "bump_reward" in spec else None
    return _with_weather(replace(bare, bump=bump), spec)


def _phases(spec: Fields) -> tuple[Phase, ...]:
    steps, grids = [0], [read_grid(spec)]
    starts = _letters(grids[0]) == ord("S")
    if not starts.any():
        raise ValueError("the map has no start: mark a cell with S")
    if len(spec.get("changes", [])) > MAX_CHANGES:
        raise ValueError(f"there are more than the limit of {MAX_CHANGES} changes")
    for count, table in enumerate(spec.get("changes", []), 1):
        with place(f"change {count}"):
            change = Fields(table, ("step", *WEATHER_KEYS))
            steps.append(whole(change.required("step"), "step", steps[-1] + 1, 10**15))
            grids.append(_with_weather(grids[-1], change))
            if not np.array_equal(_letters(grids[-1]) == ord("S"), starts):
                raise ValueError("its map must have the same size and starts as the first")
    # An agent may be standing where a wall appears, and must be able to step off.
    blocked = [_each(g, "wall") | _each(g, "ends") | _each(g, "restarts") for g in grids]
    standable = ~np.logical_and.reduce(blocked)
    room = MAX_OUTCOMES // len(grids)
    return tuple(
        Phase(step, _mdp(grid, standable, room), grid)
        for step, grid in zip(steps, grids, strict=True)
    )


def _with_weather(grid: Grid, spec: Fields) -> Grid:
    rows = grid.rows
    if "map" in spec:
        rows = parse_map(map_text(spec.table["map"]), grid.tiles, "map line")
    wind = tuple(whole(push, "wind", -100, 100) for push in spec.get("wind", list(grid.wind)))
    if wind and len(wind) != len(rows[0]):
        raise ValueError(f"wind has {len(wind)} numbers but the map has {len(rows[0])} columns")
    slip, gusts = spec.number("slip", grid.slip, 0, 1), spec.number("gusts", grid.gusts, 0, 1)
    return replace(grid, rows=rows, wind=wind if any(wind) else (), slip=slip, gusts=gusts)


def _letters(grid: Grid) -> Array:
    return np.frombuffer("".join(grid.rows).encode(), np.uint8).reshape(grid.height, grid.width)


def _each(grid: Grid, quality: str) -> Array:
    """One quality of every cell's tile."""
    return _lookup(grid.tiles, quality)[_letters(grid).ravel()]


def _lookup(tiles: Mapping[str, Tile], quality: str) -> Array:
    blank = Tile(0.0)
    return np.array([getattr(tiles.get(chr(code), blank), quality) for code in range(128)])


def _either_way(chance: float) -> list[tuple[float, int]]:
    options = [(1 - chance, 0), (chance / 2, 1), (chance / 2, -1)]
    return [option for option in options if option[0] > 0]


def _landing(grid: Grid, wall: Array, down: int, right: int, gust: int) -> Array:
    """Where each cell's move ends: the move and the wind are summed, and walls stop both."""
    here = np.arange(grid.height * grid.width, dtype=np.int32)
    row, column = np.divmod(here, grid.width)
    wind = np.array(grid.wind or [0] * grid.width, np.int32)[column]
    down_by = down - np.where(wind == 0, 0, wind + gust)
    column = np.clip(column + right, 0, grid.width - 1)
    moving = np.ones(len(here), bool)
    for _ in range(max(1, min(grid.height, int(np.abs(down_by).max())))):
        row = np.clip(row + np.sign(down_by), 0, grid.height - 1)
        down_by -= np.sign(down_by)
        target = row * grid.width + column
        moving &= ~wall[target]
        here = np.where(moving, target, here)
    return here


def _mdp(grid: Grid, standable: Array, room: int) -> MDP:
    states, actions = len(standable), len(grid.moves)
    veers = _either_way(grid.slip)
    gusts = _either_way(grid.gusts if grid.wind else 0)
    ways = len(veers) * len(gusts)
    _require_room(states * actions * ways, room)
    wall, starts = _each(grid, "wall"), np.flatnonzero(_letters(grid) == ord("S"))
    landings = [
        _landing(grid, wall, *((veer * right, -veer * down) if veer else (down, right)), gust)
        for down, right in grid.moves
        for _, veer in veers
        for _, gust in gusts
    ]
    landing, jumps = np.stack(landings, axis=1), _jumps(grid)
    landing[list(jumps)] = np.array(list(jumps.values()))[:, None]
    chance = np.tile([p * q for p, _ in veers for q, _ in gusts], (states, actions))
    # How many outcomes each way gives: one for each start if it restarts the agent.
    copies = np.where(_each(grid, "restarts")[landing], len(starts), 1).astype(np.int32)
    copies[~standable] = np.arange(actions * ways) % ways == 0
    landing[~standable] = np.flatnonzero(~standable)[:, None]
    chance[~standable] = 1.0
    _require_room(int(copies.sum()), room)
    first = np.concatenate([[0], np.cumsum(copies.reshape(-1, ways).sum(axis=1))])
    idle = np.repeat(~standable, copies.sum(axis=1))
    probability = np.repeat(chance / np.maximum(copies, 1), copies.ravel())
    cell = np.repeat(landing, copies.ravel())
    restarts, next_state = _each(grid, "restarts")[cell] & ~idle, cell.astype(np.uint32)
    next_state[restarts] = np.resize(starts, restarts.sum())
    reward, noise = (np.where(idle, 0.0, _each(grid, name)[cell]) for name in ("reward", "noise"))
    if jumps or grid.bump is not None:
        origin = np.repeat(np.arange(states), copies.sum(axis=1))
        # Landing on a cell that jumps is an ordinary step: it pays on leaving.
        landed, left = np.isin(cell, list(jumps)), np.isin(origin, list(jumps))
        reward[landed], noise[landed] = grid.tiles["."].reward, grid.tiles["."].noise
        if grid.bump is not None:
            moving = np.repeat([any(move) for move in grid.moves], ways)
            stopped = np.repeat(np.tile(moving, states), copies.ravel()) & (cell == origin) & ~idle
            reward[stopped], noise[stopped] = grid.bump, 0
        reward[left], noise[left] = (_each(grid, k)[origin[left]] for k in ("reward", "noise"))
    return MDP(
        start=np.bincount(starts, minlength=states) / len(starts),
        action_counts=np.full(states, actions),
        first=first,
        probability=probability,
        next_state=next_state,
        reward=reward,
        noise=noise,
        terminated=_each(grid, "ends")[cell] | idle,
        fell=_each(grid, "fall")[cell] & ~idle,
    )


def _jumps(grid: Grid) -> dict[int, int]:
    """From each cell that jumps, to where."""
    letters, jumps = "".join(grid.rows), dict[int, int]()
    for letter, tile in grid.tiles.items():
        if tile.jump and letter in letters:
            to = tile.jump if tile.jump in grid.tiles else tile.jump.upper()
            if to not in grid.tiles or letters.count(to) != 1 or grid.tiles[to].wall:
                raise ValueError(
                    f"{letter} jumps to {to!r}: that must be exactly one cell, no wall. "
                    f"It is drawn as {grid.label(to)}"
                )
            sources = np.flatnonzero(_letters(grid) == ord(letter)).tolist()
            jumps |= dict.fromkeys(sources, letters.index(to))
    return jumps


def _require_room(outcomes: int, room: int) -> None:
    if outcomes > room:
        raise ValueError(f"the world has more than the limit of {MAX_OUTCOMES:,} outcomes")
