"""What features ask of the other settings."""

from collections.abc import Collection
from dataclasses import replace

from tuiplay.engine.core.declarations import Context
from tuiplay.engine.core.settings import Setting, Settings
from tuiplay.engine.features.path import rows_needed
from tuiplay.engine.features.sets import features_of, objection_to
from tuiplay.engine.features.settings import TABLE
from tuiplay.engine.world import World

DENSE = "fourier", "polynomial"
STEP_SIZES = "alpha", "policy_alpha"


def with_fitting_alpha(context: Context, given: Collection[str]) -> Settings:
    """Only tiles allow an α above 1. One that is not given is shared among dense features, or
    else the weights would diverge (Sutton and Barto, 9.6)."""
    settings, declared = context.settings, context.algorithm.settings.get("alpha")
    kind = settings.features if context.approximating else None
    if declared and kind != "tiles":
        replace(declared, stretch=0).parse(settings.alpha)
    for name in STEP_SIZES * (kind in DENSE):
        if name in vars(settings) and name not in given:
            shared = getattr(settings, name) / features_of(context.world, settings).count
            setattr(settings, name, float(f"{shared:.1g}"))
    return settings


def choices_in(world: World, setting: Setting) -> tuple[str | bool, ...]:
    """Those of a setting that the world allows."""
    return tuple(each for each in setting.choices if not _objection(world, setting.name, each))


def require_features(context: Context) -> None:
    """Raises ValueError if they do not fit the world, or memory."""
    world, settings = context.world, context.settings
    kind = settings.features if context.approximating else TABLE
    for name, choice in (vars(settings) | {"features": kind}).items():
        if objection := _objection(world, name, choice):
            raise ValueError(objection)
    if context.approximating:
        rows = world.mdp.states + (rows_needed(context) if world.box else 0)
        features_of(world, settings).require_room(rows)


def _objection(world: World, name: str, choice: object) -> str | None:
    if name == "features":
        return objection_to(choice, world)
    if name in ("alpha_schedule", "epsilon_schedule") and choice == "visits" and world.box:
        return f"{name} cannot count visits in {world.name}: no state comes twice"
    return None
