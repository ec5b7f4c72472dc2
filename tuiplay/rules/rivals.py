"""What several setups have in common, and how they differ."""

import warnings
from collections.abc import Collection, Sequence
from typing import Any

from tuiplay.engine.compile.kernels import Notice
from tuiplay.engine.core.algorithm import built_ins, setting_named
from tuiplay.engine.features.settings import SETTINGS as FEATURES
from tuiplay.rules.setup import Setup


def require_used(names: Collection[str], setups: Sequence[Setup]) -> None:
    """Refuse a setting that would do nothing: the user meant something by it."""
    rules = dict.fromkeys(setup.algorithm for setup in setups)
    for setup in setups:
        setup.require_heeded(names)
        if "max_steps" in names and (caveat := setup.world.caveat_on(setup.settings.max_steps)):
            warnings.warn(caveat, Notice, 1)
    for name in names:
        if name in ("world", "algo") or any(setup.uses(name) for setup in setups):
            continue
        if name == "gamma":
            raise ValueError(f"{next(iter(rules)).name} seeks the reward per step, so no gamma")
        if not any(name in rule.settings for rule in rules):
            if name in FEATURES:
                raise ValueError(f"{next(iter(rules)).name} needs a table of values, so no {name}")
            alike = sorted(built_ins(), key=lambda r: r.predicts != setups[0].algorithm.predicts)
            users = ", ".join(each.name for each in alike if name in each.settings)
            chosen = " or ".join(rule.name for rule in rules)
            raise ValueError(
                f"{name} is not used by {chosen}" + f": it is for {users}" * bool(users)
            )
        needs = (f"{k} {' or '.join(values)}" for k, *values in setting_named(name, *rules).needs)
        raise ValueError(f"{name} is not used here: it needs {' and '.join(needs)}")


def episode_word(setups: Sequence[Setup]) -> str:
    """What people call an episode of theirs."""
    if all(each.algorithm.plans for each in setups):
        return "sweep"
    return "pull" if all(each.world.bandit for each in setups) else "episode"


def usual_curve(setups: Sequence[Setup]) -> str:
    for planner in (each for each in setups if each.algorithm.plans):  # It has no returns.
        return planner.curve
    curves = {each.curve for each in setups}
    if curves == {"error", "weighted_error"}:
        return "weighted_error"
    return curves.pop() if len(curves) == 1 else setups[0].world.curve


def varied(setups: Sequence[Setup], ignoring: str = "") -> list[str]:
    """The settings that take more than one value."""
    values: dict[str, set[Any]] = {}
    for setup in setups:
        for name, value in setup.told.items():
            values.setdefault(name, set()).add(value)
    return [name for name, seen in values.items() if len(seen) > 1 and name != ignoring]
