"""What is known of Gymnasium's own environments, beyond what they say of themselves."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from tuiplay.engine.envs.stepped_world import SteppedWorld
from tuiplay.engine.features.settings import SETTINGS as FEATURES
from tuiplay.engine.world import Axis
from tuiplay.worlds.building import build_world
from tuiplay.worlds.built_in import cart_pole, mountain_car
from tuiplay.worlds.gym.exporting import PhysicsEnv, gymnasium
from tuiplay.worlds.gym.layers import Layers, is_trusted

ACROBOT_SETTINGS = {"alpha": 0.2, "epsilon": 0.0, "tiles": 2}
ACROBOT_AXES = "cos θ₁", "sin θ₁", "cos θ₂", "sin θ₂", "spin 1", "spin 2"


class Classic(NamedTuple):
    actions: Sequence[str] = ()
    settings: Mapping[str, Any] = {}
    drawn: str = ""
    """Its own picture."""
    grid: Callable[[Any], str] | None = None
    """Its map, from its core. Its actions are then the moves on that."""
    fell: Callable[[Any], bool] | None = None
    """Whether the end that it has just come to is a fall."""
    lasting: bool = False
    """Whether to succeed is to go on until the time-out."""


def _lake_map(core: Any) -> str:
    """A letter of the lake's own is only drawn. It must not pass for one of ours."""
    return "\n".join(re.sub("[^ABD-Z]", "?", b"".join(row).decode()) for row in core.desc)


def _cliff_map(core: Any) -> str:
    return "\n".join(["." * 12] * 3 + ["S" + "C" * 10 + "G"])


def _fell_in_hole(env: Any) -> bool:
    core = env.unwrapped
    try:
        return bool(core.desc.item(core.s) == b"H")
    except (AttributeError, IndexError, TypeError):  # A subclass keeps its state in another way.
        return False


def _always(env: Any) -> bool:
    return True


CLASSICS = {
    "TaxiEnv": Classic(("south", "north", "east", "west", "pick up", "drop off"), drawn="taxi"),
    "BlackjackEnv": Classic(("stick", "hit"), {"alpha": 0.05}, "blackjack"),
    "FrozenLakeEnv": Classic(
        ("left", "down", "right", "up"),
        {"gamma": 0.99, "alpha": 0.1},
        grid=_lake_map,
        fell=_fell_in_hole,
    ),
    "CliffWalkingEnv": Classic(("up", "right", "down", "left"), grid=_cliff_map),
    "MountainCarEnv": Classic(mountain_car.ACTIONS),
    "CartPoleEnv": Classic(cart_pole.ACTIONS, fell=_always, lasting=True),
    "AcrobotEnv": Classic(("torque −1", "no torque", "torque +1")),
}


def classic_of(layers: Layers) -> Classic:
    """A blank one, if it is none of them."""
    return next((each for kind, each in CLASSICS.items() if layers.is_a(kind)), Classic())


def with_known_axes(world: SteppedWorld, layers: Layers) -> SteppedWorld:
    """A continuous one with its axes, picture and settings, as far as no wrapper changes them."""
    core, pole = layers.core, layers.is_a("CartPoleEnv")
    if pole:
        defaults = {**world.defaults, "gamma": cart_pole.SETTINGS["gamma"]}
        world = replace(world, defaults=defaults)
    if isinstance(core, PhysicsEnv):
        like = core.world
    elif is_trusted(core) and (pole or layers.is_a("MountainCarEnv")):
        like = build_world((cart_pole if pole else mountain_car).spec(), "")
    elif is_trusted(core) and layers.is_a("AcrobotEnv") and not layers.odd:
        box = (Axis(name, *span) for name, span in zip(ACROBOT_AXES, world.ranges, strict=True))
        like = replace(world, box=tuple(box), defaults=ACROBOT_SETTINGS, drawn="acrobot")
    else:
        return world
    seen_alike = layers.only(gymnasium.RewardWrapper)
    paid_alike = layers.only(gymnasium.ObservationWrapper)
    paid_alike &= not getattr(core, "_sutton_barto_reward", False)
    kept = {k: v for k, v in like.defaults.items() if (seen_alike if k in FEATURES else paid_alike)}
    if layers.limit:  # Its own is in the world already.
        kept.pop("max_steps", None)
    known = {name: getattr(like, name) for name in ("box", "drawn") if seen_alike}
    return replace(
        world, defaults={**world.defaults, **kept}, lasting=like.lasting, curve=like.curve, **known
    )
