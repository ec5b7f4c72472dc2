"""The controls for a setup, made from the settings' own declarations."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from tuiplay import worlds
from tuiplay.engine.core.algorithm import COMMON, Algorithm, in_order
from tuiplay.engine.core.policy_setting import PolicySetting
from tuiplay.engine.core.settings import FOLLOW, Setting
from tuiplay.engine.features.settings import SETTINGS as FEATURES
from tuiplay.engine.world import World
from tuiplay.render import words
from tuiplay.rules.featuring import choices_in
from tuiplay.rules.setup import RESTARTING, Setup
from tuiplay.ui.widgets.controls import MIXED, Control, chooser

TAKEN = (
    "speed",
    "chosen",
    "learners",
    *"ABCD",
    "preset",
    "algorithms",
    "setting",
    "values",
    "unit",
)
"""The screens' own controls. That of a rule's setting with such a name gets a space after it."""
SMALL_STEPS = [float(f"{k}e{power}") for power in range(-7, -2) for k in (1, 2, 5)]


def _shown(setting: Setting, value: Any) -> str:
    if value is None:
        return FOLLOW
    if isinstance(value, float):
        # The book's small steps are powers of two, which decimals would round.
        halved = 1e-4 < value < 0.03 and math.log2(value).is_integer()
        return f"1/{1 / value:.0f}" if halved else words.plain(value)
    if setting.choices:
        return str(value).lower()
    return words.tally(value, 5) if setting.whole and setting.stops else str(value)


def control_for(setting: Setting, value: Any, mixed: bool = False) -> Control:
    return Control(
        setting.name + " " * (setting.name in TAKEN),
        setting.label,
        MIXED if mixed else _shown(setting, value).replace("epsilon", "ε"),
        value,
        setting.choices or ((None,) if setting.default is None else ()) + setting.stops,
        slider=len(setting.stops) > 1,
        help=setting.help + " Changing it starts afresh." * (setting.name in RESTARTING),
        parse=None if setting.choices else setting.parse,
    )


def _usual(setup: Setup) -> Mapping[str, Any]:
    """Its settings, had the user chosen nothing but the features."""
    return _defaults(setup.world, setup.algorithm, *setup.features.items())


@lru_cache(maxsize=2)
def _defaults(world: World, rule: Algorithm, *features: tuple[str, Any]) -> Mapping[str, Any]:
    return vars(Setup(world, rule, dict(features)).settings)


def _stops_around(setting: Setting, usual: float) -> tuple[float, ...]:
    """A slider can come back to the usual value, and that of α can go down to a tenth of it."""
    stops = {*setting.stops, usual}
    if setting.name == "alpha":
        stops |= {each for each in SMALL_STEPS if usual / 10.001 < each < setting.stops[0]}
    return tuple(sorted(stops))


def setting_controls(
    setups: Sequence[Setup], altered: Mapping[str, float] | None = None
) -> tuple[list[Control], list[Control]]:
    """The everyday settings, and the others, that any of these setups uses."""
    everyday, others, features = list[Control](), list[Control](), list[Control]()
    declared = {k: v for s in setups for k, v in s.algorithm.settings.items()}
    for name, setting in in_order(declared).items():
        if name in ("gamma", "max_steps") and all(setup.world.bandit for setup in setups):
            continue  # Nothing follows a pull.
        if values := [getattr(setup.settings, name) for setup in setups if setup.uses(name)]:
            if isinstance(setting, PolicySetting):
                if setups[0].world.mdp.actions == 1:  # There is only one policy.
                    continue
                offered = *setting.choices, *setups[0].world.policies, *values
                setting = replace(setting, choices=tuple(dict.fromkeys(offered)))
            elif setting.choices:
                setting = replace(setting, choices=choices_in(setups[0].world, setting))
                if len(setting.choices) == 1:
                    continue
            elif setting.stops and (usual := _usual(setups[0]).get(name)) is not None:
                setting = replace(setting, stops=_stops_around(setting, usual))
            control = control_for(setting, values[0], len(set(values)) > 1)
            if name == "initial_q" and all(
                s.algorithm.table != "Q" or s.algorithm.only_v for s in setups
            ):
                control = replace(control, label="start at")
            if altered and name in altered:
                about = f"It was set to {control.text}, and the rule has changed it by itself."
                control = replace(control, text="→" + words.value(altered[name], 5), help=about)
            # A rule that declares nothing is given every setting, though it may use none.
            spare = name not in COMMON and all(
                s.algorithm.declares_nothing for s in setups if s.uses(name)
            )
            if name in FEATURES:
                features.append(control)
            else:
                (everyday if setting.everyday and not spare else others).append(control)
    if any(each.approximating for each in setups):
        return features + everyday, others
    return everyday, others + [replace(each, tucked=True) for each in features]


def algorithm_control(
    name: str, label: str, current: Algorithm, known: Callable[[], Sequence[Algorithm]]
) -> Control:
    """The first screen must not wait for every algorithm to be imported."""
    stops, about = (current,), current.summary
    return Control(name, label, current.title, current, stops, help=about, others=known)


def world_control(world: World) -> Control:
    return chooser("world", "world", world.name, worlds.NAMES, world.about)


def speed_control(speed: float, stops: Sequence[float], unit: str) -> Control:
    limits = Setting("speed", 1.0, "", "", 0.1, 1e9)
    return Control(
        "speed",
        "speed",
        "max" if speed == stops[-1] else f"{words.tally(speed, 4) if speed >= 1 else speed}/s",
        speed,
        stops,
        slider=True,
        help=f"{unit.capitalize()} a second. At max it runs flat out, compiled.",
        parse=lambda text: stops[-1] if text.strip() in ("max", "inf") else limits.parse(text),
    )
