"""What several setups have in common, and how they differ."""

from collections.abc import Collection, Sequence
from typing import Any

from tuiplay.engine.core.algorithm import built_ins, setting_named
from tuiplay.engine.features.settings import SETTINGS as FEATURES
from tuiplay.rules.setup import Setup


def require_used(names: Collection[str], setups: Sequence[Setup]) -> None:
    """Refuse a setting that would do nothing: the user meant something by it."""
    rules = dict.fromkeys(setup.algorithm for setup in setups)
    for setup in setups:
        setup.require_heeded(names)
    if "epsilon_schedule" in names:
        _require_room_to_fall([each for each in setups if each.uses("epsilon_schedule")])
    for name in names:
        if name in ("world", "algo") or any(setup.uses(name) for setup in setups):
            continue
        if name == "gamma":
            raise ValueError(f"{next(iter(rules)).name} seeks the reward per step, so no gamma")
        having = [each for each in setups if name in each.algorithm.settings]
        if having and all(name in each.algorithm.unheeded.settings for each in having):
            for each in having:
                true = each.algorithm.unheeded.settings[name]
                if true is None or true != vars(each.settings)[name]:
                    raise ValueError(
                        f"{each.algorithm.name} would ignore {name}: it never reads it"
                    )
            continue
        if not having:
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


def _require_room_to_fall(setups: Sequence[Setup]) -> None:
    """A schedule starts from ε, which a user may take to be 1, or may not know to be 0."""
    falling = [each for each in setups if each.settings.epsilon_schedule != "constant"]
    floors = (each.settings.epsilon_floor * each.uses("epsilon_floor") for each in falling)
    pairs = zip(falling, floors, strict=True)
    if falling and all(s.settings.epsilon <= low and "epsilon" not in s.given for s, low in pairs):
        start = falling[0].settings.epsilon
        raise ValueError(f"epsilon starts at {start:g}, so has nowhere to fall: give a larger one")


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
