"""The exact answers to set beside a watched loop. Importing this loads SciPy."""

from functools import lru_cache

import numpy as np

from tuiplay.engine.routes import greedy_policy
from tuiplay.engine.world import World
from tuiplay.simulation.exact import Solution, solve
from tuiplay.watching.sight import Answers, Sight


def find_answers(sight: Sight) -> Answers:
    if sight.doubt or not (world := sight.world):
        return Answers()
    limit = world.defaults.get("max_steps")
    most = _best(world, 0.0, 1.0, limit)
    total = most.start_value if most else None
    if "γ" not in sight.settings:
        return Answers(world, total)
    gamma, worth = sight.settings["γ"][0], None
    if sight.table and np.isfinite(sight.q).all():
        try:
            worth = solve(world, gamma=gamma, policy=greedy_policy(sight.q)).start_value
        except ValueError:
            worth = None
    epsilon = sight.settings.get("ε", (0.0, ""))[0]
    exploring = _best(world, epsilon, gamma, None) if epsilon else None
    return Answers(world, total, _best(world, 0.0, gamma, None), exploring, worth)


@lru_cache(maxsize=8)
def _best(world: World, epsilon: float, gamma: float, horizon: int | None) -> Solution | None:
    try:
        return solve(world, epsilon=epsilon, gamma=gamma, horizon=horizon)
    except ValueError:  # The return is unbounded.
        return None
