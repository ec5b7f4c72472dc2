"""Making a world of any object with `reset` and `step`, after a short trial of it."""

import math
import random
import re
import warnings
import zlib
from collections.abc import Mapping
from dataclasses import replace
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from tuiplay.engine.compile.kernels import Notice
from tuiplay.engine.core.algorithm import COMMON
from tuiplay.engine.envs.copies import Copy, freeze, is_users, layers_of
from tuiplay.engine.envs.observations import atoms
from tuiplay.engine.envs.outside import Outside, Source
from tuiplay.engine.envs.stepped import Shape
from tuiplay.engine.envs.stepped_world import SteppedWorld
from tuiplay.engine.world import Axis, Phase, WorldError, mesh_of
from tuiplay.hints import signature_of
from tuiplay.worlds.environments import boxes, spaces
from tuiplay.worlds.fields import CONTROL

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
    choices = spaces.actions(env, kind)
    room = min(MAX_UNDECLARED, spaces.MAX_PAIRS // len(choices[0]))
    seeding = "once" if all(map(_takes_seed, layers_of(env))) else "never"
    try:
        source = Source(kind, freeze(env), choices[0], (), room, seeding, fell)
    except RecursionError:
        raise ValueError(f"{kind} is nested too deeply to be copied") from None
    trial, repeatable = _Trial([], [], []), True
    if not trusted:
        source, trial, repeatable = _tried(source, choices)
    box: tuple[Axis, ...] = ()
    if ranges := spaces.states(env, trial.observations, len(source.actions)):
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
    limits = (getattr(each, "__dict__", {}).get("_max_episode_steps") for each in layers_of(env))
    return SteppedWorld(
        custom_name(kind),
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
        inner_limit=min(filter(None, limits), default=None),
    )


def custom_name(kind: str) -> str:
    return "custom-" + re.sub(r"[^\w.-]", "-", kind)


def _takes_seed(layer: Any) -> bool:
    try:
        signature_of(layer.reset).bind_partial(seed=0)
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
