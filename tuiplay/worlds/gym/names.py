"""From a name such as `gym:FrozenLake-v1,is_slippery=false` to an environment, and back."""

import warnings
from typing import Any

from tuiplay.engine.core.settings import unknown
from tuiplay.extras import require
from tuiplay.hints import signature_of
from tuiplay.worlds.fields import number, whole

gymnasium = require("gymnasium", "gym")

LIMIT = "max_episode_steps"
TRUTHS = {"true": True, "false": False, "1": True, "0": False}
# What users register themselves is unknown to the next process.
STOCK = (
    *("FrozenLake", "FrozenLake8x8", "CliffWalking", "CliffWalkingSlippery", "Taxi", "Blackjack"),
    *("MountainCar", "CartPole", "Acrobot"),
)


def make_env(name: str) -> Any:
    identifier, *pairs = (part.strip() for part in name[4:].split(","))
    if ":" in identifier:  # Gymnasium would import that module; only a named file may run code.
        raise ValueError("make the environment in Python and pass the object")
    known = {each.lower(): each for each in gymnasium.registry}
    identifier = known.get(identifier.lower(), identifier)
    env, options = _make(identifier, {}), {}
    for pair in pairs:
        key, equals, text = (part.strip() for part in pair.partition("="))
        key, usual = key.lower().replace("-", "_"), _usual_options(env)
        if not equals or key in options:
            raise ValueError(f"give each option once, as name=value, not {pair!r}")
        if key not in usual:
            raise unknown("option", key, usual)
        options[key] = _value(key, text, usual[key])
    return _make(identifier, options) if options else env


def likely_name(env: Any, limit: int | None) -> str | None:
    """What `env` was made from, if it is one of Gymnasium's. It may have been changed since."""
    core = env.unwrapped
    stock = type(core).__module__.startswith("gymnasium.")
    if not (stock and core.spec and core.spec.name in STOCK and core.spec.id in gymnasium.registry):
        return None
    given, parts = core.spec.kwargs | {LIMIT: limit or -1}, [f"gym:{core.spec.id}"]
    for key, usual in _usual_options(env).items():
        if (value := given.get(key, usual)) != usual and value is not None:
            parts.append(f"{key}={str(bool(value)).lower() if isinstance(usual, bool) else value}")
    return ",".join(parts)


def _make(identifier: str, options: dict[str, Any]) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):
            return gymnasium.make(identifier, **options)
    except Exception as error:  # A constructor can fail in any way on an option's value.
        opening = "Gymnasium refuses these options: " if options else ""
        raise ValueError(opening + " ".join(str(error).split())) from None


def _usual_options(env: Any) -> dict[str, Any]:
    """The options that a name can hold, with their defaults, which tell their types."""
    registered = gymnasium.spec(env.unwrapped.spec.id)
    parameters = signature_of(type(env.unwrapped)).parameters
    usual = {key: each.default for key, each in parameters.items()} | registered.kwargs
    plain = {key: value for key, value in usual.items() if isinstance(value, int | float | str)}
    return plain | {LIMIT: registered.max_episode_steps or -1}


def _value(key: str, text: str, usual: object) -> object:
    if isinstance(usual, bool):
        if text.lower() not in TRUTHS:
            raise ValueError(f"{key} must be true or false, not {text!r}")
        return TRUTHS[text.lower()]
    if isinstance(usual, int):
        return whole(text, key, -(10**12), 10**12)
    return number(text, key) if isinstance(usual, float) else text
