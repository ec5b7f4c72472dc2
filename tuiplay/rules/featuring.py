"""What features ask of the other settings."""

from collections.abc import Collection
from dataclasses import replace

from tuiplay.engine.core.declarations import Context
from tuiplay.engine.core.settings import Setting, Settings
from tuiplay.engine.envs.stepped import SteppedWorld
from tuiplay.engine.features.path import rows_needed
from tuiplay.engine.features.sets import features_of
from tuiplay.engine.features.settings import TABLE
from tuiplay.engine.world import World


def with_fitting_alpha(context: Context, given: Collection[str]) -> Settings:
    """Only tiles allow an α above 1. One that is not given is shared among dense features, or
    else the weights would diverge (Sutton and Barto, 9.6)."""
    settings, declared = context.settings, context.algorithm.settings.get("alpha")
    kind = settings.features if context.approximating else None
    if declared and kind != "tiles":
        replace(declared, stretch=0).parse(settings.alpha)
    for name in ("alpha", "policy_alpha") * (kind in ("fourier", "polynomial")):
        if name in vars(settings) and name not in given:
            shared = getattr(settings, name) / features_of(context.world, settings).count
            setattr(settings, name, float(f"{shared:.1g}"))
    return settings


def choices_in(world: World, setting: Setting) -> tuple[str | bool, ...]:
    """Those of a setting that the world allows."""
    idle = {"visits"} if world.box and setting.name.endswith("_schedule") else set()
    if setting.name == "features":
        if isinstance(world, SteppedWorld) and not (world.box or world.source.ranges):
            return (TABLE,)  # Its states have no coordinates.
        idle = {*[TABLE] * bool(world.box), *["given"] * (world.features is None)}
    return tuple(each for each in setting.choices if each not in idle)


def require_features(context: Context) -> None:
    """Raises ValueError if they do not fit the world, or memory."""
    world, settings = context.world, context.settings
    if context.approximating:
        rows = world.mdp.states + (rows_needed(context) if world.box else 0)
        features_of(world, settings).require_room(rows)
    elif world.box:
        raise ValueError(f"{world.name} is continuous, so no table will do: try features=tiles")
    for name in ("alpha_schedule", "epsilon_schedule") * bool(world.box):
        if vars(settings).get(name) == "visits":
            raise ValueError(f"{name} cannot count visits in {world.name}: no state comes twice")
