"""Whose values a rule learns, where its file does not say."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np

from tuiplay.engine.core.algorithm import Algorithm
from tuiplay.engine.core.declarations import Context
from tuiplay.engine.core.loop import advance
from tuiplay.engine.core.settings import Settings
from tuiplay.engine.storage import array
from tuiplay.engine.world import World
from tuiplay.rules.examining import trial
from tuiplay.worlds.building import build_world

EPISODES = 200
BOLD = {"epsilon": 1.0, "alpha": 1.0, "gamma": 0.9}


@cache
def _two_steps() -> World:
    """Only the second action matters. The best pays a little, and the three others cost 1."""
    rows = []
    for A in range(4):
        last = {"action": str(A), "next": "c", "ends": True}
        rows += [
            {"state": "a", "action": str(A), "next": "b", "reward": 0},
            last | {"state": "b", "reward": -1 if A else 0.001},
            last | {"state": "c", "reward": 0},  # A rule may choose an action even at the end.
        ]
    return build_world({"start": "a", "transitions": rows}, "two steps")


def in_two_steps(rule: Algorithm, chosen: Mapping[str, Any]) -> Context:
    settings = Settings(**{k: chosen.get(k, each.default) for k, each in rule.settings.items()})
    return Context(_two_steps(), rule, settings)


def learns_greedy_values(rule: Algorithm) -> bool:
    """Whether the best reward reaches the first step, and the cost of exploring does not."""
    if hasattr(rule.module, "TARGET_POLICY") or not rule.has_usual_value or rule.table != "Q":
        return False
    context = in_two_steps(rule, BOLD)
    with suppress(ValueError), np.errstate(all="ignore"), trial(context) as (run, context):
        lowest, run.until_step = 0.0, 2 * EPISODES
        for run.until_episode in range(EPISODES // 2, EPISODES + 1):
            advance(run, context.algorithm.learn)
            first, second = array(run.agent.Q)[:2]
            lowest = min(lowest, first.min())
        explored = -array(run.ledger.returns)[EPISODES // 2 : EPISODES].sum()
        return bool(explored >= 5 and first.max() > 0 and second.min() / 100 < lowest)
    return False
