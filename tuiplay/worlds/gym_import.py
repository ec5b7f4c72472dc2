"""Importing a Gymnasium environment: by its table if that describes it, or else to be stepped."""

import re
from contextlib import suppress
from dataclasses import replace
from operator import eq
from typing import Any

from tuiplay.engine.core.algorithm import COMMON, usual
from tuiplay.engine.envs.stepped import SteppedWorld
from tuiplay.engine.features.settings import SETTINGS as FEATURES
from tuiplay.engine.world import Axis, World
from tuiplay.worlds.boxes import within
from tuiplay.worlds.building import build_world, unnamed
from tuiplay.worlds.built_in import cart_pole, mountain_car
from tuiplay.worlds.fields import place
from tuiplay.worlds.gym_export import WorldEnv
from tuiplay.worlds.gym_names import gymnasium, likely_name, make_env
from tuiplay.worlds.gym_physics import PhysicsEnv
from tuiplay.worlds.gym_probe import mismatch
from tuiplay.worlds.gym_stepping import fell_in_hole, named, plain_state
from tuiplay.worlds.stepping import stepped_world

TAXI_ACTIONS = ["south", "north", "east", "west", "pick up", "drop off"]
ACTIONS = {
    "TaxiEnv": TAXI_ACTIONS,
    "BlackjackEnv": ["stick", "hit"],
    "FrozenLakeEnv": ["left", "down", "right", "up"],
    "CliffWalkingEnv": ["up", "right", "down", "left"],
    "MountainCarEnv": [*mountain_car.ACTIONS],
    "CartPoleEnv": [*cart_pole.ACTIONS],
    "AcrobotEnv": ["torque −1", "no torque", "torque +1"],
}
BLACKJACK_SETTINGS = {"alpha": 0.05}
ACROBOT_SETTINGS = {"alpha": 0.2, "epsilon": 0.0, "tiles": 2}
ACROBOT_AXES = "cos θ₁", "sin θ₁", "cos θ₂", "sin θ₂", "spin 1", "spin 2"
LAKE_SETTINGS = {"gamma": 0.99, "alpha": 0.1}
LONGEST = int(COMMON["max_steps"].high)
ENDS = re.compile(r",\s*(low|high)\s*=\s*(\[[^]]*\]|[^,]*)", re.IGNORECASE)
HARMLESS = (
    gymnasium.wrappers.TimeLimit,
    gymnasium.wrappers.OrderEnforcing,
    gymnasium.wrappers.PassiveEnvChecker,
    gymnasium.wrappers.RecordEpisodeStatistics,
    gymnasium.wrappers.RenderCollection,
)
# Modules whose `step` and `reset` are known to follow the table, and need not be played.
STOCK = "gymnasium.envs.toy_text.", "gymnasium.envs.classic_control."
TRUSTED = ("gymnasium.core", "gymnasium.wrappers.", *STOCK, WorldEnv.__module__)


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
    with place(source if isinstance(source, str) else _kind(source)):
        env = make_env(source) if isinstance(source, str) else source
        world = table_world(env)
    if not isinstance(world, str):
        return world
    stepped = _stepped(env, world)
    with suppress(ValueError):
        if _is_stock(env) and (name := likely_name(env, _step_limit(_layers(env)))):
            again = make_env(name)
            tables = (getattr(each.unwrapped, "P", None) for each in (env, again))
            if eq(*tables) and plain_state(_stepped(again, world)) == plain_state(stepped):
                return named(stepped, name)
    return unnamed(stepped)


def _stepped(env: Any, why: str) -> SteppedWorld:
    layers, core, limit = _layers(env), env.unwrapped, _step_limit(_layers(env))
    # The loop keeps the step limit itself, so that `max_steps` can change it.
    inner = next(each for each in layers if not (isinstance(each, HARMLESS) and _is_trusted(each)))
    lake, stock = _is(core, "FrozenLakeEnv"), _is_stock(env)
    settings = LAKE_SETTINGS if lake else BLACKJACK_SETTINGS if _is(core, "BlackjackEnv") else {}
    names = next((names for kind, names in ACTIONS.items() if _is(core, kind)), None)
    # Only these wrappers are sure to leave the meaning of actions alone.
    plain = (*HARMLESS, gymnasium.RewardWrapper, gymnasium.ObservationWrapper)
    kept = all(isinstance(each, plain) for each in layers[:-1]) and _is_trusted(core)
    world = stepped_world(
        inner,
        _kind(env),
        why,
        trusted=stock and type(core).__module__.startswith(STOCK[0]),
        settings=settings | ({"max_steps": min(limit, LONGEST)} if limit else {}),
        action_names=names if kept else None,
        fell=fell_in_hole if lake else None,
    )
    if world.box:
        return _as_classic(world, layers)
    return replace(world, drawn="blackjack") if stock and _is(core, "BlackjackEnv") else world


def _as_classic(world: SteppedWorld, layers: list[Any]) -> SteppedWorld:
    """With what is known of the classics, as far as no wrapper changes it."""
    core, odd = layers[-1], [each for each in layers[:-1] if not isinstance(each, HARMLESS)]
    pole, limit = _is(core, "CartPoleEnv"), _step_limit(layers)
    if pole:
        defaults = {**world.defaults, "gamma": cart_pole.SETTINGS["gamma"]}
        source = replace(world.source, fell=_always)
        world = replace(world, lasting=True, source=source, defaults=defaults)
    if isinstance(core, PhysicsEnv):
        like = core.world
    elif _is_trusted(core) and (pole or _is(core, "MountainCarEnv")):
        like = build_world((cart_pole if pole else mountain_car).spec(), "")
    elif _is_trusted(core) and _is(core, "AcrobotEnv") and not odd:
        box = (Axis(name, *span) for name, span in zip(ACROBOT_AXES, world.ranges, strict=True))
        like = replace(world, box=tuple(box), defaults=ACROBOT_SETTINGS, drawn="acrobot")
    else:
        return world
    seen_alike = all(isinstance(each, gymnasium.RewardWrapper) for each in odd)
    paid_alike = all(isinstance(each, gymnasium.ObservationWrapper) for each in odd)
    paid_alike &= not getattr(core, "_sutton_barto_reward", False)
    kept = {k: v for k, v in like.defaults.items() if (seen_alike if k in FEATURES else paid_alike)}
    kept |= {"max_steps": min(limit, LONGEST)} if limit else {}
    known = {name: getattr(like, name) for name in ("box", "drawn") if seen_alike}
    return replace(
        world, defaults={**world.defaults, **kept}, lasting=like.lasting, curve=like.curve, **known
    )


def _always(env: Any) -> bool:
    return True


def _is_stock(env: Any) -> bool:
    layers = _layers(env)
    harmless = all(isinstance(each, HARMLESS) for each in layers[:-1])
    ours = type(layers[-1]).__module__.startswith(STOCK)
    return harmless and ours and all(map(_is_trusted, layers))


def table_world(env: Any) -> World | str:
    """The world in the table, or why the environment can be known only by stepping it."""
    layers, core = _layers(env), env.unwrapped
    for wrapper in layers[:-1]:
        if not isinstance(wrapper, HARMLESS):
            return f"its table does not describe the wrapper {type(wrapper).__name__}"
    limit, trusted = _step_limit(layers), all(map(_is_trusted, layers))
    custom = "custom-" + re.sub(r"[^\w.-]", "-", _kind(env))
    if trusted and isinstance(core, WorldEnv):  # Its world has the noise and timed changes too.
        world = core.world
        spec = {**world.spec, "settings": {**world.defaults, "max_steps": limit}}
        same = limit == usual(world, "max_steps")
        return world if same else unnamed(build_world(spec, custom))
    if not hasattr(core, "P") or not hasattr(core, "initial_state_distrib"):
        return "it does not publish its table (P and initial_state_distrib)"
    if getattr(core, "fickle_passenger", False) and getattr(core, "fickle_probability", 1):
        return "its table does not describe the fickle passenger"
    try:
        name = _name(env, spec := _spec(env))
        world = build_world(spec, name or custom)
    except ValueError as error:
        if trusted:
            raise
        return f"its table cannot be read: {error}"
    if not trusted and (found := mismatch(layers, world, limit)):
        return f"its table does not describe it: {found}"
    return world if name else unnamed(world)


def as_published(env: Any) -> tuple[World | None, str, list[str]]:
    """Without playing it: the world in its table, any reason to doubt that, and its actions."""
    layers, core = _layers(env), env.unwrapped
    odd = [each for each in layers[:-1] if not isinstance(each, HARMLESS)]
    names = next((names for kind, names in ACTIONS.items() if _is(core, kind)), [])
    if any(isinstance(each, gymnasium.ActionWrapper) for each in odd):
        return None, "a wrapper changes its actions", []
    doubt = f"its table does not describe the wrapper {type(odd[0]).__name__}" if odd else ""
    if getattr(core, "fickle_passenger", False):
        doubt = "its table does not describe the fickle passenger"
    if isinstance(core, WorldEnv):
        world = replace(core.world, defaults={"max_steps": _step_limit(layers)})
        varies = len(world.phases) > 1 or world.mdp.noisy
        doubt = "it has noise or timed changes" if varies else doubt
        return world, doubt, list(world.action_names[0]) * (len(world.action_names) == 1)
    try:
        return build_world(_spec(env), _kind(env)), doubt, names
    except (AttributeError, ValueError):
        return None, "this world publishes no table", names


def _name(env: Any, spec: dict[str, Any]) -> str | None:
    """A name counts only if it gives the same world again."""
    with suppress(ValueError):
        name = likely_name(env, _step_limit(_layers(env)))
        if name and _spec(make_env(name)) == spec:
            return name
    return None


def _layers(env: Any) -> list[Any]:
    return [env] if env is env.unwrapped else [env, *_layers(env.env)]


def _kind(env: Any) -> str:
    core = env.unwrapped
    return str(core.spec.id) if getattr(core, "spec", None) else type(core).__name__


def _is(core: Any, kind: str) -> bool:
    return any(each.__name__ == kind for each in type(core).__mro__)


def _is_trusted(layer: Any) -> bool:
    """Goes by where the code was defined, since a patch may copy `__module__`."""
    return all(
        getattr(method, "__self__", None) is layer
        and getattr(method, "__globals__", {}).get("__name__", "").startswith(TRUSTED)
        for method in (getattr(layer, name, None) for name in ("step", "reset"))
    )


def _step_limit(layers: list[Any]) -> int | None:
    timed = [each for each in layers if isinstance(each, gymnasium.wrappers.TimeLimit)]
    limits = [int(each._max_episode_steps) for each in timed]
    if isinstance(layers[-1], WorldEnv):
        limits.append(layers[-1].max_steps)
    return min(limits, default=None)


def _spec(env: Any) -> dict[str, Any]:
    core, limit = env.unwrapped, _step_limit(_layers(env))
    picture = _picture(core)
    letters = picture["map"].replace("\n", "") if picture else ""
    names = picture.get("moves", TAXI_ACTIONS if _is(core, "TaxiEnv") else None)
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
    settings = LAKE_SETTINGS if _is(core, "FrozenLakeEnv") else {}
    spec = {
        "states": list(range(len(core.P))),
        "start": {str(s): float(p) for s, p in enumerate(core.initial_state_distrib) if p},
        "transitions": transitions,
        "continuing": not any(row["ends"] for row in transitions),
        "settings": settings | ({"max_steps": limit} if limit else {}),
    }
    spec |= {"drawn": "taxi"} if _is(core, "TaxiEnv") else {}
    return spec | ({"picture": picture} if picture else {})


def _picture(core: Any) -> dict[str, Any]:
    if _is(core, "FrozenLakeEnv"):
        # A letter of the lake's own is only drawn. It must not pass for one of ours.
        drawn = "\n".join(re.sub("[^ABD-Z]", "?", b"".join(row).decode()) for row in core.desc)
        tiles: dict[str, Any] = {letter: {} for letter in sorted(set(drawn) - set("SFHG\n"))}
        picture = {"map": drawn, "moves": ACTIONS["FrozenLakeEnv"]}
        return picture | ({"tiles": tiles} if tiles else {})
    if _is(core, "CliffWalkingEnv"):
        rows = ["." * 12] * 3 + ["S" + "C" * 10 + "G"]
        return {"map": "\n".join(rows), "moves": ACTIONS["CliffWalkingEnv"]}
    return {}
