"""The features that a world brings, their weights at the start, and its states' coordinates."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from tuiplay.engine.core.settings import unknown
from tuiplay.engine.storage import Array
from tuiplay.engine.world import World
from tuiplay.worlds.fields import Fields, brief, number

KEYS = ("features", "weights", "coordinates")
MOST_NUMBERS = 1_000_000


def with_features(fields: Fields, world: World) -> World:
    if "coordinates" in fields:
        world = replace(world, coordinates=_matrix(fields, "coordinates", world))
    if "features" not in fields:
        if "weights" in fields:
            raise ValueError("weights need features: a row of numbers for each state")
        return world
    count = (matrix := _matrix(fields, "features", world)).shape[1]
    weights = _numbers(fields.table.get("weights", [0] * count), count, "weights")
    return replace(world, features=matrix, weights=weights)


def _matrix(fields: Fields, key: str, world: World) -> Array:
    """From a list of rows, or a table of them by state. Ends need none."""
    world.mdp.require_table(f"a matrix of {key}")
    rows = _rows(fields.table[key], key, world)
    for state in np.flatnonzero(world.deciding).tolist():
        if state not in rows:
            raise ValueError(f"{key} has no row for the state {world.state_name(state)!r}")
    first = next(iter(rows.values()))
    count = len(first) if isinstance(first, list) else 0
    require_few(world.mdp.states * count, key)
    matrix = np.zeros((world.mdp.states, count))
    for state, row in rows.items():
        matrix[state] = _numbers(row, count, f"the {key} of {world.state_name(state)!r}")
    matrix[~world.deciding] = 0
    return matrix


def require_few(numbers: int, key: str = "features") -> None:
    if numbers > MOST_NUMBERS:
        raise ValueError(f"{key} has {numbers:,} numbers, and the most is {MOST_NUMBERS:,}")


def _rows(given: Any, key: str, world: World) -> dict[int, Any]:
    if isinstance(given, str) and key == "features":
        raise ValueError(f"features = {brief(given)} belongs under [settings]")
    if isinstance(given, Mapping):
        index = {world.state_name(state): state for state in range(world.mdp.states)}
        for name in given.keys() - index:
            raise unknown(f"state in {key}", name, list(index)[:50])
        return {index[name]: row for name, row in given.items()}
    if not isinstance(given, list) or len(given) > world.mdp.states:
        raise ValueError(
            f"{key} must be a row for each of the {world.mdp.states:,} states, not {brief(given)}"
        )
    return dict(enumerate(given))


def _numbers(row: Any, count: int, what: str) -> Array:
    if not (isinstance(row, list) and 0 < len(row) == count):
        many = f"{count} numbers" if count else "numbers"
        raise ValueError(f"{what} must be a list of {many}, not {brief(row)}")
    row = (int(each) if isinstance(each, bool) else each for each in row)  # As in a one-hot mask.
    return np.array([number(each, f"each of {what}") for each in row])
