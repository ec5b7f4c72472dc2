"""The random walks of Examples 6.2, 7.1 and 9.1. States 0 and `states` + 1 are the two ends."""

from typing import Any

import numpy as np

from tuiplay.engine.core.settings import Setting
from tuiplay.worlds.columns import packed

MOST_OUTCOMES = 4_000_000
OPTIONS = (
    Setting("states", 5, "states", "States between the two ends.", 1, 100_000),
    Setting("left", 0.0, "left", "What the left end pays.", -1e9, 1e9),
    Setting("jump", 1, "jump", "The longest move.", 1, 100_000),
)


def spec(states: int, left: float, jump: int) -> dict[str, Any]:
    if 2 * jump * states > MOST_OUTCOMES:
        raise ValueError(f"states × jump must be at most {MOST_OUTCOMES // 2:,}")
    every, right = np.arange(states + 2), states + 1
    moves = np.delete(np.arange(-jump, jump + 1), jump)
    following = np.clip(every[:, None] + moves, 0, right)
    following[0], following[right] = 0, right
    rewards = np.select([following == 0, following == right], [left, 1.0])
    rewards[[0, right]] = 0
    names = ["left end", *("ABCDE" if states == 5 else map(str, every[1:-1])), "right end"]
    far = f"up to {jump:,} states" if jump > 1 else "one state"
    return {
        "title": "Random walk",
        "about": f"Nothing to choose, only to predict: it moves {far} left or right at random, "
        f"and the right end pays 1 (Example {'9.1' if jump > 1 else '7.1' if left else '6.2'}).",
        "chapter": 6,
        "algo": "td",
        "drawn": "walk",
        "settings": {"alpha": 0.1, "initial_q": (left + 1) / 2},
        "states": names,
        "action_names": [["walk"]],
        "columns": packed(
            {
                "start": every == right // 2,
                "actions": np.ones_like(every),
                "outcomes": np.full_like(every, len(moves)),
                "probability": np.full(following.size, 1 / len(moves)),
                "next": following.ravel(),
                "reward": rewards.ravel(),
                "ends": following.ravel() % right == 0,
            }
        ),
    }
