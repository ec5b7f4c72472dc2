"""What `step` and `reset` take and return, in each of their usual forms."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

Key = tuple[Any, ...]
"""A state, an action or an entry, as a flat tuple: 3 is (3,), and ((1, 2), 0) is (1, 2, 0)."""

LONGEST_KEY = 64
PLAIN = frozenset({int, float, bool, str})
AS_PLAIN: dict[type, type] = {np.int64: int, np.float64: float, np.float32: float, np.bool_: bool}
"""For the usual NumPy numbers, whose `item` is slow."""
REAL, FLAG = (float, int, Real), (bool, np.bool_)
DONE = *FLAG, *REAL


class Outcome(NamedTuple):
    observation: Key
    reward: float
    terminated: bool
    truncated: bool
    one_flag: bool
    """Whether the world has only `done`, so that `terminated` may also mean a time-out."""


def outcome_of(result: Any) -> Outcome | None:
    """None if this is not what a world's `step` returns."""
    if not (isinstance(result, (tuple, list)) and 3 <= len(result) <= 5):
        return None
    observation, reward, done, *rest = result
    if not (isinstance(reward, REAL) and isinstance(done, DONE) and done in (0, 1)):
        return None
    two = bool(rest) and isinstance(rest[0], FLAG)
    return Outcome(key_of(observation), float(reward), bool(done), two and bool(rest[0]), not two)


def state_and_action(arguments: tuple[Any, ...]) -> tuple[Key | None, Key]:
    """What `step` was given. There is a state only if it is called as `step(state, action)`."""
    if len(arguments) == 2 and not isinstance(arguments[1], bool):
        return key_of(arguments[0]), key_of(arguments[1:])
    return None, key_of(arguments[0]) if arguments else ()


def first_observation(result: Any) -> Key:
    """From what `reset` returns, with or without an `info`."""
    paired = isinstance(result, tuple) and len(result) == 2 and isinstance(result[1], dict)
    return key_of(result[0] if paired else result)


def key_of(value: Any) -> Key:
    """Empty for what is too large, or too changeable, to name a state."""
    if (kind := type(value)) in PLAIN:
        return (value,)
    if kind in AS_PLAIN:
        return (AS_PLAIN[kind](value),)
    if value is None:
        return ()
    if isinstance(value, (tuple, list)):
        if len(value) > LONGEST_KEY:
            return ()
        return tuple(value) if PLAIN.issuperset(map(type, value)) else sum(map(key_of, value), ())
    if isinstance(value, np.ndarray):
        return tuple(value.ravel().tolist()) if value.size <= LONGEST_KEY else ()
    if isinstance(value, np.generic):
        return (value.item(),)
    if isinstance(value, Mapping):
        return key_of([*value.values()]) if len(value) <= LONGEST_KEY else ()
    return () if kind.__hash__ is None else (value,)


def shown(key: Key) -> Any:
    """As the script would write it, and as JSON can hold it."""
    atoms = tuple(each if isinstance(each, int | float | str) else str(each) for each in key)
    return atoms[0] if len(atoms) == 1 else atoms
