"""Making a world of any object with `reset` and `step`, after a short trial of it."""

import inspect
import math
import random
import re
import warnings
import zlib
from collections.abc import Mapping, Sized
from dataclasses import replace
from enum import EnumType
from itertools import product
from numbers import Integral
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from tuiplay.engine.compile.kernels import Notice
from tuiplay.engine.core.algorithm import COMMON
from tuiplay.engine.envs.copies import Copy, freeze, is_users, layers_of
from tuiplay.engine.envs.observations import Ranges, atoms, declared_row
from tuiplay.engine.envs.outside import Outside, Source
from tuiplay.engine.envs.stepped import Shape, SteppedWorld
from tuiplay.engine.world import MAX_STATES, Axis, Phase, WorldError, mesh_of
from tuiplay.worlds import boxes
from tuiplay.worlds.fields import CONTROL

ACTION_COUNTS = "action_space n_actions num_actions nA action_size action_count nb_actions"
ACTION_LISTS = "action_space actions ACTIONS possible_actions action_list"
STATE_COUNTS = "observation_space n_states num_states nS"
MAX_ACTIONS = 10_000
MAX_PAIRS = 2**24
MAX_UNDECLARED = 100_000
TRIAL_EPISODES, TRIAL_STEPS = 4, 25


def stepped_world(
    env: Any,
    kind: str = "",
    why: str = "",
    *,
    trusted: bool = False,
    settings: Mapping[str, Any] = {},
    action_names: Any = None,
    fell: Any = None,
) -> SteppedWorld:
    """`why` says why it has no table. A `trusted` one is known to keep to its spaces and seed."""
    if isinstance(env, type):
        raise ValueError(f"{env.__name__} is a class: pass an environment, {env.__name__}()")
    kind = kind or type(env).__name__
    if not why:
        own = "its P is not read: pass that to tuiplay.from_table"
        why = own if hasattr(env, "P") else "it publishes none"
    choices = _actions(env, kind)
    room = min(MAX_UNDECLARED, MAX_PAIRS // len(choices[0]))
    seeding = "once" if all(map(_takes_seed, layers_of(env))) else "never"
    try:
        source = Source(kind, freeze(env), choices[0], (), room, seeding, fell)
    except RecursionError:
        raise ValueError(f"{kind} is nested too deeply to be copied") from None
    trial, repeatable = _Trial([], [], []), True
    if not trusted:
        source, trial, repeatable = _tried(source, choices)
    box: tuple[Axis, ...] = ()
    if ranges := _declared(env, trial.observations, len(source.actions)):
        source = replace(source, ranges=ranges, room=math.prod(map(len, ranges)))
    elif _continuous(trial.observations):
        source = replace(source, dimensions=boxes.dimensions(kind, trial.observations[0]))
        box = boxes.axes(source, getattr(env, "observation_space", None))
        source, settings = replace(source, room=len(mesh_of(box))), boxes.usual(box) | {**settings}
    if not repeatable:
        words = "the same seed does not repeat it: it has state or chance outside its own object"
        warnings.warn(f"{kind}: {words}", Notice, 2)
    names = action_names or (getattr(each, "name", each) for each in choices[-1])
    shape = Shape(source.room, len(source.actions), f"{kind} is only stepped, since {why}")
    return SteppedWorld(
        "custom-" + re.sub(r"[^\w.-]", "-", kind),
        (Phase(0, shape),),
        (tuple(CONTROL.sub(" ", str(each)) for each in names),),
        title=kind,
        about="An environment with no table: it can be learned, but not solved.",
        defaults={name: COMMON[name].parse(value) for name, value in settings.items()},
        spec={"stepped": kind, "digest": _digest(source, trial), "settings": dict(settings)},
        drawn="plane",
        box=box,
        source=source,
        repeatable=repeatable,
    )


def ranges_of(space: Any) -> Ranges:
    """Empty unless it is a number, or a space of whole numbers."""
    if isinstance(space, Integral):
        return (range(int(space)),)
    if (parts := getattr(space, "spaces", None)) is not None:
        listed = [parts[k] for k in sorted(parts, key=str)] if isinstance(parts, Mapping) else parts
        each = [ranges_of(part) for part in listed]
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


def _actions(env: Any, kind: str) -> list[tuple[Any, ...]]:
    """What `step` may take. A list of actions leaves open whether it is them, or their places."""
    spaces = _attributes(env, ACTION_COUNTS)
    if spaces and hasattr(space := spaces[0], "sample") and hasattr(space, "shape"):
        if not (ranges := ranges_of(space)) or isinstance(getattr(space, "spaces", 0), Mapping):
            raise ValueError(
                f"{kind} has the actions {' '.join(str(space).split())}: wrap it so that its "
                "action_space is Discrete"
            )
        _require_few(kind, _size(ranges))
        if space.shape == ():
            return [tuple(ranges[0])]
        every = product(*ranges)
        return [tuple(np.reshape(each, space.shape) if space.shape else each for each in every)]
    counted = [
        ranges[0] for ranges in map(ranges_of, spaces + _attributes(env, "actions")) if ranges
    ]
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


def _require_few(kind: str, actions: int) -> None:
    if not 1 <= actions <= MAX_ACTIONS:
        raise ValueError(f"{kind} has {actions:,} actions: it needs from 1 to {MAX_ACTIONS:,}")


def _takes_seed(layer: Any) -> bool:
    try:
        inspect.signature(layer.reset).bind_partial(seed=0)
    except (AttributeError, TypeError, ValueError):
        return False
    return True


class _Trial(NamedTuple):
    observations: list[Any]
    outcomes: list[Any]
    generators: list[Any]

    def same(self, other: "_Trial") -> bool:
        return self[:2] == other[:2] and _listed(self.generators) == _listed(other.generators)


def _listed(state: Any) -> Any:
    if isinstance(state, dict | list):
        return [*map(_listed, state.values() if isinstance(state, dict) else state)]
    return state.tolist() if isinstance(state, np.ndarray) else state


def _play(source: Source) -> _Trial:
    outside, draws, outcomes = Outside(source, 0, 0), random.Random(0), list[Any]()
    with outside:
        while len(outcomes) < TRIAL_EPISODES * TRIAL_STEPS:
            outcomes.append(outside.reset())
            for _ in range(TRIAL_STEPS):
                outcomes.append(outside.step(draws.randrange(len(source.actions))))
                if any(outcomes[-1][2:]):
                    break
    return _Trial(list(outside.rows), outcomes, Copy(outside.remember().frozen).generators())


def _tried(source: Source, choices: list[tuple[Any, ...]]) -> tuple[Source, _Trial, bool]:
    """The way of calling it that works, in which actions do most, and which repeats if any does."""
    found, failures = [], []
    for seeding in [source.seeding] + ["always"] * (source.seeding == "once"):
        for actions in choices[:2]:
            way = replace(source, actions=actions, seeding=seeding)
            try:
                trial = _play(way)
                found.append((way, trial, trial.same(_play(way))))
            except WorldError as error:
                failures.append(error)
        if any(repeats for *_, repeats in found):
            break
    if not found:
        raise failures[0]

    def merit(each: tuple[Source, _Trial, bool]) -> tuple[bool, bool, bool]:
        """Given what it does not know, an environment stays put, or always makes the same move."""
        variety = [len(set(trial.outcomes)) for _, trial, _ in (each, *found)]
        return each[2], 1.5 * variety[0] > max(variety), each[0].seeding != "always"

    return max(found, key=merit)


def _declared(env: Any, seen: list[Any], actions: int) -> Ranges:
    """Many a wrapper changes the form of observations, and leaves their space as it was."""
    ranges = next(map(ranges_of, _attributes(env, STATE_COUNTS)), ())
    if not 0 < _size(ranges) <= min(MAX_STATES, MAX_PAIRS // actions):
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


def _continuous(seen: list[Any]) -> bool:
    """Rounded numbers and the centres of bins come again and again; continuous ones never do."""
    columns = zip(*map(atoms, seen), strict=False)
    fine = (
        {
            x
            for x in column
            if isinstance(x, float) and not math.isclose(x, round(x, 4), rel_tol=1e-7)
        }
        for column in columns
    )
    return any(len(values) > 0.4 * TRIAL_EPISODES * TRIAL_STEPS for values in fine)


def _digest(source: Source, trial: _Trial) -> int:
    """Tells apart the environments of one sweep, and is the same in every process."""
    parts: list[Any] = [trial.outcomes]
    for each in source.frozen.kept:
        if isinstance(each, FunctionType) and is_users(each):
            code, cells = each.__code__, (cell.cell_contents for cell in each.__closure__ or ())
            values = [*code.co_consts, *(each.__defaults__ or ()), *cells, code.co_code]
        else:
            values = [] if isinstance(each, type) else [*getattr(each, "__dict__", {}).values()]
            values.append(type(each).__name__)
        parts += (value for value in values if isinstance(value, int | float | str | bytes))
    return zlib.crc32(repr(parts).encode())
