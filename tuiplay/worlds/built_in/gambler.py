"""The gambler's problem, Example 4.3. The state is the capital, and action a stakes a + 1."""

from typing import Any

import numpy as np

from tuiplay.engine.core.settings import Setting
from tuiplay.engine.mdp import MDP
from tuiplay.worlds.tables import Table

OPTIONS = [
    Setting("heads", 0.4, "heads", "The chance of winning a flip.", 0, 1, above_low=True),
    Setting("goal", 100, "goal", "The capital that ends the game with a win.", 2, 2000),
]


def spec(heads: float, goal: int) -> dict[str, Any]:
    return {
        "title": "Gambler",
        "about": f"Stake on a coin until the capital is {goal:,}, which pays 1, or 0. Example 4.3.",
        "computed": "gambler",
        "options": {"heads": heads, "goal": goal},
        "chapter": 4,
        "algo": "value-iteration",
        "drawn": "gambler",
        "settings": {"alpha": 0.01},
    }


def table(heads: float, goal: int) -> Table:
    capitals = np.arange(goal + 1)
    most = np.minimum(capitals, goal - capitals)
    capital = np.repeat(capitals, np.maximum(most, 1))
    # With 0 or the goal the game is over: there the one action stakes nothing, and pays nothing.
    stake = np.concatenate([np.arange(1, each + 1) if each else [0] for each in most])[:, None]
    chance = np.where(stake > 0, [heads, 1 - heads], [1, 0])
    real = chance > 0
    following = (capital[:, None] + stake * [1, -1])[real]
    staked = np.broadcast_to(stake > 0, real.shape)[real]
    mdp = MDP(
        start=(most > 0) / (goal - 1),
        action_counts=np.maximum(most, 1),
        first=np.concatenate([[0], np.cumsum(real.sum(axis=1))]),
        probability=chance[real],
        next_state=following.astype(np.uint32),
        reward=(staked & (following == goal)).astype(float),
        noise=np.zeros(len(following)),
        terminated=following % goal == 0,
        fell=staked & (following == 0),
    )
    stakes = tuple(f"stake {each}" for each in range(1, mdp.actions + 1))
    return mdp, tuple(f"${each}" for each in capitals), (stakes,)
