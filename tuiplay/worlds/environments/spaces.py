"""The actions and the states that an environment says it has."""

import math
from collections.abc import Mapping, Sized
from enum import EnumType
from itertools import product
from numbers import Integral
from typing import Any

import numpy as np

from tuiplay.engine.envs.copies import layers_of
from tuiplay.engine.envs.observations import Ranges, atoms, declared_row
from tuiplay.engine.world import MAX_STATES

ACTION_COUNTS = "action_space n_actions num_actions nA action_size action_count nb_actions"
ACTION_LISTS = "action_space actions ACTIONS possible_actions action_list"
STATE_COUNTS = "observation_space n_states num_states nS"
MAX_ACTIONS = 10_000
MAX_PAIRS = 2**24


def _ranges(space: Any) -> Ranges:
    """Empty unless it is a number, or a space of whole numbers."""
    if isinstance(space, Integral):
        return (range(int(space)),)
    if (parts := getattr(space, "spaces", None)) is not None:
        listed = [parts[k] for k in sorted(parts, key=str)] if isinstance(parts, Mapping) else parts
        each = [_ranges(part) for part in listed]
        return sum(each, ()) if all(each) and type(space).__name__ != "OneOf" else ()
    if type(space).__name__ == "MultiBinary":
        return (range(2),) * math.prod(space.shape)
    if (sizes := getattr(space, "nvec", getattr(space, "n", None))) is not None:
        lows = np.broadcast_to(getattr(space, "start", 0), np.shape(sizes))
        highs = lows + sizes - 1
    elif hasattr(space, "low") and np.asarray(space.low).dtype.kind in "iub":
        lows, highs = space.low, space.high
    else:
        return ()
    bounds = zip(np.ravel(lows).tolist(), np.ravel(highs).tolist(), strict=True)
    return tuple(range(low, high + 1) for low, high in bounds)


def _size(ranges: Ranges) -> int:
    return math.prod(max(0, each.stop - each.start) for each in ranges)


def _attributes(env: Any, names: str) -> list[Any]:
    """Those of a wrapper come before those of what it wraps."""
    found = (getattr(each, name, None) for each in layers_of(env) for name in names.split())
    return [each for each in found if each is not None]


def actions(env: Any, kind: str) -> list[tuple[Any, ...]]:
    """What `step` may take. A list of actions leaves open whether it is them, or their places."""
    spaces = _attributes(env, ACTION_COUNTS)
    if spaces and hasattr(space := spaces[0], "sample") and hasattr(space, "shape"):
        if not (ranges := _ranges(space)) or isinstance(getattr(space, "spaces", 0), Mapping):
            raise ValueError(
                f"{kind} has the actions {' '.join(str(space).split())}: wrap it so that its "
                "action_space is Discrete"
            )
        _require_few(kind, _size(ranges))
        if space.shape == ():
            return [tuple(ranges[0])]
        every = product(*ranges)
        return [tuple(np.reshape(each, space.shape) if space.shape else each for each in every)]
    counted = [ranges[0] for ranges in map(_ranges, spaces + _attributes(env, "actions")) if ranges]
    lists = [
        each
        for each in _attributes(env, ACTION_LISTS)
        if isinstance(each, list | tuple | range | str | Mapping | np.ndarray | EnumType)
    ]
    sized: list[Sized] = [*counted, *lists]
    if not sized:
        raise ValueError(f"{kind} does not say how many actions it has: set env.n_actions")
    _require_few(kind, count := len(sized[0]))
    listed = [tuple(each) for each in lists if len(each) == count][:1]
    if listed and all(isinstance(each, Integral) for each in listed[0]) and not counted:
        return [listed[0], tuple(range(count)), listed[0]]
    return [tuple(counted[0] if counted else range(count)), *listed]


def _require_few(kind: str, count: int) -> None:
    if not 1 <= count <= MAX_ACTIONS:
        raise ValueError(f"{kind} has {count:,} actions: it needs from 1 to {MAX_ACTIONS:,}")


def states(env: Any, seen: list[Any], width: int) -> Ranges:
    """Empty unless the observations that were `seen` bear them out, since many a wrapper changes
    their form and leaves their space as it was. `width` is the number of actions."""
    ranges = next(map(_ranges, _attributes(env, STATE_COUNTS)), ())
    if not 0 < _size(ranges) <= min(MAX_STATES, MAX_PAIRS // width):
        return ()
    try:
        for key in seen:
            declared_row(key, ranges)
    except ValueError:
        alike = len(first := list(atoms(seen[0]))) == len(ranges)
        binding = hasattr(getattr(env, "observation_space", None), "contains")
        if not (binding and alike and all(isinstance(each, int) for each in first)):
            return ()
    return ranges
