"""The world in an environment's table `P`, if that describes it."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from tuiplay.engine.core.algorithm import usual
from tuiplay.engine.world import World
from tuiplay.worlds.building import build_world, unnamed
from tuiplay.worlds.environments.stepping import custom_name
from tuiplay.worlds.gym.classics import classic_of
from tuiplay.worlds.gym.exporting import WorldEnv, gymnasium
from tuiplay.worlds.gym.layers import Layers
from tuiplay.worlds.gym.names import likely_name, make_env
from tuiplay.worlds.gym.probe import mismatch


def table_world(layers: Layers) -> World | str:
    """The world, or why the environment can be known only by stepping it."""
    core, limit, custom = layers.core, layers.limit, custom_name(layers.kind)
    if why := _left_out(layers):
        return why
    if layers.trusted and isinstance(core, WorldEnv):  # Its world has noise and timed changes too.
        world = core.world
        spec = {**world.spec, "settings": {**world.defaults, "max_steps": limit}}
        same = limit == usual(world, "max_steps")
        return world if same else unnamed(build_world(spec, custom))
    if not hasattr(core, "P") or not hasattr(core, "initial_state_distrib"):
        return "it does not publish its table (P and initial_state_distrib)"
    try:
        name = _name(layers, spec := _spec(layers))
        world = build_world(spec, name or custom)
    except ValueError as error:
        if layers.trusted:
            raise
        return f"its table cannot be read: {error}"
    if not layers.trusted and (found := mismatch(layers.all, world, limit)):
        return f"its table does not describe it: {found}"
    return world if name else unnamed(world)


def as_published(env: Any) -> tuple[World | None, str, list[str]]:
    """Without playing it: the world in its table, any reason to doubt that, and its actions."""
    layers = Layers(env)
    if any(isinstance(each, gymnasium.ActionWrapper) for each in layers.odd):
        return None, "a wrapper changes its actions", []
    doubt, names = _left_out(layers), list(classic_of(layers).actions)
    if isinstance(layers.core, WorldEnv):
        world = replace(layers.core.world, defaults={"max_steps": layers.limit})
        varies = len(world.phases) > 1 or world.mdp.noisy
        doubt = "it has noise or timed changes" if varies else doubt
        return world, doubt, list(world.action_names[0]) * (len(world.action_names) == 1)
    try:
        return build_world(_spec(layers), layers.kind), doubt, names
    except (AttributeError, ValueError):
        return None, "this world publishes no table", names


def _left_out(layers: Layers) -> str:
    """What no table of its core could say."""
    core = layers.core
    if layers.odd:
        return f"its table does not describe the wrapper {type(layers.odd[0]).__name__}"
    if getattr(core, "fickle_passenger", False) and getattr(core, "fickle_probability", 1):
        return "its table does not describe the fickle passenger"
    return ""


def _name(layers: Layers, spec: dict[str, Any]) -> str | None:
    """A name counts only if it gives the same world again."""
    with suppress(ValueError):
        name = likely_name(layers.env, layers.limit)
        if name and _spec(Layers(make_env(name))) == spec:
            return name
    return None


def _spec(layers: Layers) -> dict[str, Any]:
    core, classic = layers.core, classic_of(layers)
    grid = classic.grid(core) if classic.grid else ""
    letters, names = grid.replace("\n", ""), classic.actions
    try:
        transitions = [
            {
                "state": state,
                "action": names[action] if names else action,
                "next": int(following),
                "probability": float(probability),
                "reward": float(reward),
                "ends": bool(ends),
                "fall": bool(letters)
                and (letters[following] == "H" or ("C" in letters and bool(reward == -100))),
            }
            for state in range(len(core.P))
            for action in range(len(core.P[state]))
            for probability, following, reward, ends in core.P[state][action]
        ]
    except (LookupError, TypeError, ValueError):
        raise ValueError("P[state][action] is not (probability, next, reward, done) rows") from None
    spec = {
        "states": list(range(len(core.P))),
        "start": {str(s): float(p) for s, p in enumerate(core.initial_state_distrib) if p},
        "transitions": transitions,
        "continuing": not any(row["ends"] for row in transitions),
        "settings": {**classic.settings} | ({"max_steps": layers.limit} if layers.limit else {}),
    }
    if classic.drawn:
        spec["drawn"] = classic.drawn
    if grid:
        tiles: dict[str, Any] = {letter: {} for letter in sorted(set(letters) - set("SFHG.C"))}
        spec["picture"] = {"map": grid, "moves": list(names)} | ({"tiles": tiles} if tiles else {})
    return spec
