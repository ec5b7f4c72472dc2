"""Importing a Gymnasium environment that publishes its table of transitions."""

import warnings
from typing import Any

from tuiplay.engine.world import World
from tuiplay.extras import require
from tuiplay.worlds.building import build_world
from tuiplay.worlds.fields import place

TAXI_ACTIONS = ["south", "north", "east", "west", "pick up", "drop off"]
LAKE_SETTINGS = {"gamma": 0.99, "alpha": 0.1}


def import_world(source: Any) -> World:
    gymnasium = require("gymnasium", "gym")
    env = _make(gymnasium, source[4:].strip()) if isinstance(source, str) else source
    name = f"gym:{env.spec.id if env.spec else type(env.unwrapped).__name__}"
    with place(name):
        return build_world(_spec(gymnasium, env), name)


def _make(gymnasium: Any, identifier: str) -> Any:
    if ":" in identifier:  # Gymnasium would import that module; only a named file may run code.
        raise ValueError(f"gym:{identifier}: make the environment in Python and pass the object")
    known = {name.lower(): name for name in gymnasium.registry}
    try:
        with warnings.catch_warnings(action="ignore"):
            return gymnasium.make(known.get(identifier.lower(), identifier))
    except (gymnasium.error.Error, ImportError) as error:
        raise ValueError(f"gym:{identifier}: {' '.join(str(error).split())}") from None


def _spec(gymnasium: Any, env: Any) -> dict[str, Any]:
    core = env.unwrapped
    if not hasattr(core, "P") or not hasattr(core, "initial_state_distrib"):
        raise ValueError("it does not publish its table (P and initial_state_distrib)")
    if getattr(core, "fickle_passenger", False):
        raise ValueError("its table does not describe the fickle passenger")
    picture = _picture(core)
    letters = picture["map"].replace("\n", "") if picture else ""
    names = picture.get("moves", TAXI_ACTIONS if type(core).__name__ == "TaxiEnv" else None)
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
        "settings": _step_limit(gymnasium, env) | (LAKE_SETTINGS if "F" in letters else {}),
    }
    return spec | ({"picture": picture} if picture else {})


def _step_limit(gymnasium: Any, env: Any) -> dict[str, int]:
    """The tightest time limit among the wrappers, none of which may change what P says."""
    wrappers, limits = gymnasium.wrappers, []
    harmless = (
        wrappers.OrderEnforcing,
        wrappers.PassiveEnvChecker,
        wrappers.RecordEpisodeStatistics,
    )
    while env is not env.unwrapped:
        if isinstance(env, wrappers.TimeLimit):
            limits.append(int(env._max_episode_steps))
        elif not isinstance(env, harmless):
            raise ValueError(f"its table does not describe the wrapper {type(env).__name__}")
        env = env.env
    return {"max_steps": min(limits)} if limits else {}


def _picture(core: Any) -> dict[str, Any]:
    kinds = {kind.__name__ for kind in type(core).__mro__}
    if "FrozenLakeEnv" in kinds:
        rows = [b"".join(row).decode() for row in core.desc]
        return {"map": "\n".join(rows), "moves": ["left", "down", "right", "up"]}
    if "CliffWalkingEnv" in kinds:
        rows = ["." * 12] * 3 + ["S" + "C" * 10 + "G"]
        return {"map": "\n".join(rows), "moves": ["up", "right", "down", "left"]}
    return {}
