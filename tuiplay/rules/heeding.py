"""Whether a user's rule feels a setting: found by a short trial with it and one without."""

from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from tuiplay.engine.core.algorithm import Algorithm
from tuiplay.engine.core.loop import advance
from tuiplay.engine.storage import array
from tuiplay.rules.examining import trial
from tuiplay.rules.target import in_two_steps

HALF, LONG_HALF, LATE = 50, 2500, 10**9
MARKED = {"epsilon": 0.8, "alpha": 0.5, "epsilon_decay": 0.5, "epsilon_episodes": 2}
"""With these, any schedule shows at once."""
PLAINLY = "leave agent.epsilon to choose, expected_q and super().begin_episode"
SHAPING = {
    "alpha_schedule": ("alpha", "write step_size(agent, S, A) in place of agent.alpha"),
    "epsilon_schedule": ("epsilon", PLAINLY),
    "exploration": ("epsilon", PLAINLY),
}
"""Settings that the toolkit applies to another, and how a rule gets that done."""


def objection(rule: Algorithm, name: str, choice: Any) -> str | None:
    """A rule that takes α or ε as a plain number would seem to follow these, and would not."""
    plain, advice = SHAPING.get(name, ("", ""))
    unusual = plain in rule.settings and choice != rule.settings[name].default
    if unusual and ignores(rule, name, choice) and not ignores(rule, plain, 0.1):
        return f"{rule.name} would ignore {name} {choice}: {advice}"
    return None


def ignores(rule: Algorithm, name: str, value: Any) -> bool:
    brief = _tried(rule, HALF)  # A replay buffer may have to fill before anything is learned.
    half = LONG_HALF if brief and not any(brief.tables[0]) and not rule.only_v else HALF
    usual, other = _tried(rule, half), _tried(rule, half, **{name: value})
    return bool(usual and other and usual.tables == other.tables)


def explores_at_no_epsilon(rule: Algorithm) -> bool:
    """Whether it goes on taking actions that it knows to be worse, even at ε = 0."""
    found = _tried(rule, HALF, epsilon=0.0) if "epsilon" in rule.settings else None
    return bool(found and found.epsilon == 0 and found.needless_costs >= 2)


class _Outcome(NamedTuple):
    tables: list[bytes]
    epsilon: float
    needless_costs: int
    """Episodes of the second half that ended badly, if it knew better by then."""


@lru_cache(maxsize=64)
def _tried(rule: Algorithm, half: int, **changes: Any) -> _Outcome | None:
    """The second half seems late in a run, since a rule may warm up first. None if it fails."""
    context = in_two_steps(rule, MARKED | changes)
    with suppress(ValueError), np.errstate(all="ignore"), trial(context) as (run, context):
        agent: Any = run.agent
        for run.until_episode, leap in ((half, 0), (2 * half, LATE)):
            best, *others = array(agent.Q)[1]
            run.episode_start = agent.steps = agent.steps + leap
            run.until_step = agent.steps + 2 * half
            advance(run, context.algorithm.learn)
        costs = (array(run.ledger.returns)[half : 2 * half] < 0).sum() * (best > max(others))
        tables = [array(getattr(agent, k)).tobytes() for k in ("Q", "V", "visits") if rule.has(k)]
        return _Outcome(tables, getattr(agent, "epsilon", 0.0), int(costs))
    return None
