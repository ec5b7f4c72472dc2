"""From a plain table of transitions to an MDP."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tuiplay.engine.mdp import MDP
from tuiplay.engine.storage import Array
from tuiplay.engine.world import MAX_OUTCOMES, MAX_STATES, Grid, Phase, World
from tuiplay.worlds.fields import Fields, label, number, place
from tuiplay.worlds.grids import read_grid

KEYS = ("transitions", "start", "states", "picture")
ROW_KEYS = ("state", "action", "next", "reward", "probability", "noise", "ends", "fall")
END = "end"
SLACK = 1e-6


class Outcome(NamedTuple):
    probability: float
    next: str
    reward: float = 0.0
    noise: float = 0.0
    ends: bool = True
    fall: bool = False


Choices = dict[str, dict[str, list[Outcome]]]
Table = tuple[MDP, tuple[str, ...], tuple[tuple[str, ...], ...]]
"""The MDP, its states' names, and the names of each state's actions."""


def require_size(states: int, actions: int) -> None:
    if states > MAX_STATES or states * actions > MAX_OUTCOMES:
        raise ValueError(
            f"the limit is {MAX_STATES:,} states and a Q table of {MAX_OUTCOMES:,} entries, "
            f"and this one has {states:,} states by {actions:,} actions"
        )


def world_of(table: Table, name: str, grid: Grid | None = None) -> World:
    mdp, state_names, action_names = table
    return World(name, (Phase(0, mdp, grid),), action_names, state_names)


def read_world(spec: Fields, name: str) -> World:
    table = _read_table(spec)
    return world_of(table, name, _read_picture(spec, table[0]) if "picture" in spec else None)


def _read_picture(spec: Fields, mdp: MDP) -> Grid:
    with place("picture"):
        picture = Fields(spec.table["picture"], ("map", "moves", "tiles"))
        picture.required("map")
        grid = read_grid(picture)
        if (grid.height * grid.width, len(grid.moves)) != (mdp.states, mdp.actions):
            raise ValueError("it needs one cell for each state and one move for each action")
    entered = np.array([*"".join(grid.rows)])[mdp.next_state]
    real = mdp.reachable[mdp.state] & (mdp.probability > 0)
    tiles = dict(grid.tiles)
    for letter, tile in tiles.items():  # It is the table that says what a cell pays, if one thing.
        entering = mdp.fell if tile.restarts else entered == letter
        paid = np.unique(mdp.reward[real & entering & (mdp.fell == tile.fall)])
        tiles[letter] = tile._replace(reward=float(paid[0]) if len(paid) == 1 else np.nan)
    return replace(grid, tiles=tiles)


def _read_table(spec: Fields) -> Table:
    choices = _read_choices(spec)
    require_size(len(choices), max(map(len, choices.values())))
    index = {name: k for k, name in enumerate(choices)}
    pairs: list[list[Outcome]] = []
    for state, offered in choices.items():
        pairs += offered.values() or [[Outcome(1.0, state)]]
    probability, following, *others = zip(*(o for pair in pairs for o in pair), strict=True)
    mdp = MDP(
        _read_start(spec, choices),
        np.array([max(1, len(offered)) for offered in choices.values()]),
        np.cumsum([0, *map(len, pairs)]),
        np.array(probability),
        np.array([index[name] for name in following], np.uint32),
        *map(np.array, others),
    )
    return mdp, tuple(choices), tuple(tuple(offered) or ("none",) for offered in choices.values())


def _read_choices(spec: Fields) -> Choices:
    choices: Choices = {label(name, "a state"): {} for name in spec.get("states", [])}
    outcomes = []
    for count, table in enumerate(spec.get("transitions", []), 1):
        with place(f"transition {count}"):
            row = Fields(table, ROW_KEYS)
            state, action = (label(row.required(key), key) for key in ("state", "action"))
            ends = row.get("ends", False)
            outcome = Outcome(
                row.number("probability", 1.0, 0, 1),
                END if ends and "next" not in row else label(row.required("next"), "next"),
                row.number("reward", 0.0),
                row.number("noise", 0.0, low=0),
                ends,
                row.get("fall", False),
            )
        outcomes.append(outcome)
        choices.setdefault(state, {}).setdefault(action, []).append(outcome)
    if not outcomes:
        raise ValueError("transitions is empty")
    for count, outcome in enumerate(outcomes, 1):
        if not choices.setdefault(outcome.next, {}) and not outcome.ends:
            raise ValueError(
                f"transition {count}: the next state {outcome.next!r} has no transitions of its "
                "own; check its spelling, or add ends = true"
            )
    for state, offered in choices.items():
        for action, listed in offered.items():
            total = sum_to_one([o.probability for o in listed], f"{action!r} in state {state!r}")
            offered[action] = [
                o._replace(probability=o.probability / total) for o in listed if o.probability
            ]
    return choices


def _read_start(spec: Fields, choices: Choices) -> Array:
    given = spec.required("start")
    if not isinstance(given, dict):
        names = [label(name, "start") for name in (given if isinstance(given, list) else [given])]
        if len(set(names)) < len(names):
            raise ValueError("start lists a state twice: to weight them, give a table of chances")
        given = {name: 1 / len(names) for name in names}
    chances = {name: number(chance, f"start {name!r}", 0, 1) for name, chance in given.items()}
    for name in chances:
        if not choices.get(name):
            raise ValueError(f"the start {name!r} is not a state with transitions")
    total = sum_to_one(list(chances.values()), "start")
    return np.array([chances.get(name, 0.0) / total for name in choices])


def sum_to_one(chances: list[float], what: str) -> float:
    total = sum(sorted(chances))
    if abs(total - 1) > SLACK:
        raise ValueError(f"the probabilities of {what} sum to {total:.6g}, not 1")
    return total
