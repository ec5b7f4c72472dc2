"""Whose values a rule learns, and who picks its actions, where its file does not say."""

from contextlib import suppress
from functools import cache

import numpy as np

from tuiplay.engine.core.agent import NO_ACTION, Core
from tuiplay.engine.core.algorithm import Algorithm
from tuiplay.engine.core.declarations import Context
from tuiplay.engine.core.loop import advance
from tuiplay.engine.core.settings import Settings
from tuiplay.engine.parts.policies import Exploring
from tuiplay.engine.storage import array
from tuiplay.engine.world import World
from tuiplay.rules.examining import trial
from tuiplay.worlds.building import build_world

EPISODES, LATE = 200, 10**9
BOLD = {"epsilon": 1.0, "alpha": 1.0, "gamma": 0.9}


@cache
def _two_steps() -> World:
    """Only the second action matters. The best pays a little, and the three others cost 1."""
    rows = [{"state": "a", "action": str(A), "next": "b", "reward": 0} for A in range(4)]
    last = {"state": "b", "ends": True}
    rows += [last | {"action": str(A), "reward": -1 if A else 0.001} for A in range(4)]
    return build_world({"start": "a", "transitions": rows}, "two steps")


def _context(rule: Algorithm) -> Context:
    settings = Settings(**{k: BOLD.get(k, each.default) for k, each in rule.settings.items()})
    return Context(_two_steps(), rule, settings)


def returns_every_action(rule: Algorithm) -> bool:
    """Both early and late in a run, since it may do so only to warm up."""
    with suppress(ValueError), np.errstate(all="ignore"), trial(_context(rule)) as (run, context):
        run.until_episode = EPISODES
        for episode in range(EPISODES):
            run.episode_start = run.agent.steps = 2 * episode + LATE * (episode >= EPISODES // 2)
            run.until_step = run.agent.steps + 1
            advance(run, context.algorithm.learn)
            if run.action == NO_ACTION:
                return False
            run.until_step += 1
            advance(run, context.algorithm.learn)
        return True
    return False


def learns_greedy_values(rule: Algorithm) -> bool:
    """Whether the best reward reaches the first step, and the cost of exploring does not."""
    usual = rule.agent.target in (Core.target, Exploring.target) and rule.agent.value is Core.value
    if hasattr(rule.module, "TARGET_POLICY") or not usual or rule.table != "Q":
        return False
    with suppress(ValueError), np.errstate(all="ignore"), trial(_context(rule)) as (run, context):
        lowest, run.until_step = 0.0, 2 * EPISODES
        for run.until_episode in range(EPISODES // 2, EPISODES + 1):
            advance(run, context.algorithm.learn)
            first, second = array(run.agent.Q)[:2]
            lowest = min(lowest, first.min())
        explored = -array(run.ledger.returns)[EPISODES // 2 : EPISODES].sum()
        return bool(explored >= 5 and first.max() > 0 and second.min() / 100 < lowest)
    return False
