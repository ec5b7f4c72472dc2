"""The access-control queue, Example 10.2. The state is 11 × the priority's rank + free servers."""

from itertools import product
from math import comb
from typing import Any

import numpy as np

from tuiplay.engine.mdp import MDP
from tuiplay.worlds.tables import Table

OPTIONS = ()
SERVERS, PRIORITIES, FREEING = 10, (1, 2, 4, 8), 0.06
STATES = list(product(PRIORITIES, range(SERVERS + 1)))
NAMES = tuple(f"pays {priority}, {free} free" for priority, free in STATES)
ACTIONS = "reject", "accept"


def spec() -> dict[str, Any]:
    return {
        "title": "Access control",
        "about": "Customers pay 1, 2, 4 or 8 for one of ten servers, which are slow to come free. "
        "Whom to turn away, for the most reward per step? Example 10.2.",
        "computed": "access-control",
        "continuing": True,
        "chapter": 10,
        "algo": "differential-sarsa",
        "drawn": "servers",
        "settings": {"alpha": 0.01, "gamma": 0.99, "max_steps": 1000},
    }


def table() -> Table:
    """A server that has just been given out may come free in the same step."""
    pairs = [
        [
            (_chance(SERVERS - left, later - left) / len(PRIORITIES), S2, priority * accepted)
            for S2, (_, later) in enumerate(STATES)
            if later >= (left := free - accepted)
        ]
        for priority, free in STATES
        for accepted in range(1 + (free > 0))
    ]
    probability, following, reward = np.concatenate(pairs).T
    mdp = MDP(
        start=np.array([free == SERVERS for _, free in STATES]) / len(PRIORITIES),
        action_counts=np.array([1 + (free > 0) for _, free in STATES]),
        first=np.cumsum([0, *map(len, pairs)]),
        probability=probability.copy(),
        next_state=following.astype(np.uint32),
        reward=reward.copy(),
        noise=np.zeros(len(reward)),
        terminated=np.zeros(len(reward), bool),
        fell=np.zeros(len(reward), bool),
    )
    return mdp, NAMES, (ACTIONS,)


def _chance(busy: int, freed: int) -> float:
    return comb(busy, freed) * FREEING**freed * (1 - FREEING) ** (busy - freed)
