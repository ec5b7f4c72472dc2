"""Importing a Gymnasium environment: by its table if that describes it, or else to be stepped."""

import re
from contextlib import suppress
from dataclasses import replace
from operator import eq
from typing import Any

from tuiplay.engine.core.algorithm import COMMON
from tuiplay.engine.envs.stepped_world import SteppedWorld
from tuiplay.engine.world import World
from tuiplay.worlds.building import unnamed
from tuiplay.worlds.environments.boxes import within
from tuiplay.worlds.environments.stepping import stepped_world
from tuiplay.worlds.fields import place
from tuiplay.worlds.gym.classics import classic_of, with_known_axes
from tuiplay.worlds.gym.layers import HARMLESS, TOYS, Layers, is_trusted
from tuiplay.worlds.gym.names import gymnasium, likely_name, make_env
from tuiplay.worlds.gym.published import table_world
from tuiplay.worlds.gym.states import plain_state

LONGEST = int(COMMON["max_steps"].high)
ENDS = re.compile(r",\s*(low|high)\s*=\s*(\[[^]]*\]|[^,]*)", re.IGNORECASE)


def import_world(source: Any) -> World:
    if isinstance(source, str) and (ends := ENDS.findall(source)):
        given = {key.lower(): text.strip("[] ").split(",") for key, text in ends}
        whole = import_world(ENDS.sub("", source))
        with place(source):
            if len(given) < len(ends):
                raise ValueError("give each option once")
            return within(whole, **given)
    if isinstance(source, type):
        return stepped_world(source)  # Which says what to pass.
    with place(source if isinstance(source, str) else Layers(source).kind):
        layers = Layers(make_env(source) if isinstance(source, str) else source)
        world = table_world(layers)
    return _named(layers, why=world) if isinstance(world, str) else world


def _named(layers: Layers, why: str) -> World:
    """A stepped world, with a name only if that gives the same one again."""
    world = _stepped(layers, why)
    with suppress(ValueError):
        if layers.stock and (name := likely_name(layers.env, layers.limit)):
            again = Layers(make_env(name))
            tables = (getattr(each.core, "P", None) for each in (layers, again))
            if eq(*tables) and plain_state(_stepped(again, why)) == plain_state(world):
                return replace(world, name=name, title=name, spec={"stepped": name})
    return unnamed(world)


def _stepped(layers: Layers, why: str) -> SteppedWorld:
    classic, limit = classic_of(layers), layers.limit
    # The loop keeps the step limit itself, so that `max_steps` can change it.
    inner = next(x for x in layers.all if not (isinstance(x, HARMLESS) and is_trusted(x)))
    # Only these wrappers are sure to leave the meaning of actions alone.
    kept = layers.only(gymnasium.RewardWrapper, gymnasium.ObservationWrapper)
    world = stepped_world(
        inner,
        layers.kind,
        why,
        trusted=layers.stock and type(layers.core).__module__.startswith(TOYS),
        settings={**classic.settings} | ({"max_steps": min(limit, LONGEST)} if limit else {}),
        action_names=classic.actions if kept and is_trusted(layers.core) else None,
        fell=classic.fell,
    )
    world = replace(world, lasting=classic.lasting)
    if world.box:
        return with_known_axes(world, layers)
    return replace(world, drawn=classic.drawn) if layers.stock and classic.drawn else world
