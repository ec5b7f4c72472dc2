"""Jack's car rental, Example 4.2. The state is 21 × the first lot's cars + the second's.

A state's actions are the moves that it has the cars for, from the least. A positive move goes from
the first lot to the second.
"""

import math
from typing import Any

import numpy as np

from tuiplay.engine.core.settings import Setting
from tuiplay.engine.mdp import MDP
from tuiplay.engine.storage import Array
from tuiplay.worlds.tables import Table

OPTIONS: list[Setting] = []
CARS, MOST_MOVED, RENT, COST = 20, 5, 10, 2
REQUESTS, RETURNS = (3, 4), (3, 2)
LOTS = [divmod(state, CARS + 1) for state in range((CARS + 1) ** 2)]


def spec() -> dict[str, Any]:
    return {
        "title": "Jack's car rental",
        "about": "Two lots rent cars for 10, and moving one overnight costs 2. Example 4.2.",
        "computed": "car-rental",
        "continuing": True,
        "chapter": 4,
        "algo": "policy-iteration",
        "drawn": "lots",
        "coordinates": [list(cars) for cars in LOTS],
        "policies": {"no-moves": [moves(*cars).index(0) for cars in LOTS]},
        "settings": {"gamma": 0.9, "max_steps": 100, "alpha": 0.1},
    }


def moves(first: int, second: int) -> range:
    return range(-min(second, MOST_MOVED), min(first, MOST_MOVED) + 1)


def table() -> Table:
    """An outcome is a next state. It pays the mean of the days that end so, which keeps every
    value exact with a hundredth of the outcomes."""
    first, second, move = np.array([(*cars, each) for cars in LOTS for each in moves(*cars)]).T
    mornings = np.minimum([first - move, second + move], CARS)
    (chance, rented), (other_chance, other_rented) = (
        _day(requests, returns)[:, cars]
        for requests, returns, cars in zip(REQUESTS, RETURNS, mornings, strict=True)
    )
    reward = (RENT * rented - COST * abs(move)[:, None])[:, :, None] + RENT * other_rented[:, None]
    mdp = MDP(
        start=np.array([cars == (CARS // 2, CARS // 2) for cars in LOTS], float),
        action_counts=np.array([len(moves(*cars)) for cars in LOTS]),
        first=np.arange(len(move) + 1) * len(LOTS),
        probability=(chance[:, :, None] * other_chance[:, None]).ravel(),
        next_state=np.tile(np.arange(len(LOTS), dtype=np.uint32), len(move)),
        reward=reward.ravel(),
        noise=np.zeros(reward.size),
        terminated=np.zeros(reward.size, bool),
        fell=np.zeros(reward.size, bool),
    )
    names = tuple(tuple(f"move {each}" for each in moves(*cars)) for cars in LOTS)
    return mdp, tuple("({},{})".format(*cars) for cars in LOTS), names


def _day(requests: float, returns: float) -> Array:
    """For one lot's cars in the morning and in the evening: the chance, and the mean rentals."""
    chance, rentals = np.zeros((2, CARS + 1, CARS + 1))
    back = [_poisson(returns, CARS - left) for left in range(CARS + 1)]
    for cars in range(CARS + 1):
        for rented, likely in enumerate(_poisson(requests, cars)):
            left = cars - rented
            chance[cars, left:] += likely * back[left]
            rentals[cars, left:] += likely * back[left] * rented
    return np.array([chance, rentals / chance])


def _poisson(mean: float, most: int) -> Array:
    """The chances of 0 to `most`, which stands for all that are larger too."""
    chances = np.cumprod([math.exp(-mean), *(mean / np.arange(1, 4 * CARS))])
    return np.append(chances[:most], chances[most:].sum())
