"""Taking many steps at one go, which in a stepped world has to be prepared for."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import MethodType
from typing import Any
from weakref import WeakKeyDictionary

from tuiplay.engine.core.assembly import configure
from tuiplay.engine.core.declarations import Context
from tuiplay.engine.core.loop import Run
from tuiplay.engine.envs.stepped import MOST_STEPS, Stepped
from tuiplay.engine.world import World


@contextmanager
def stretch(run: Run, context: Context, steps: int) -> Iterator[int]:
    """For taking up to so many steps at one go. Gives how many of them may be taken."""
    if not isinstance(world := run.world, Stepped):
        yield steps
        return
    if not run.continuous:
        configure(run.agent, context)  # Its model may need more room.
    with world.outside, _timed(run, world, context):
        yield min(steps, MOST_STEPS // 2)


TIMED_STEPS = 1000
_times: WeakKeyDictionary[World, dict[str, list[float]]] = WeakKeyDictionary()
"""For each algorithm's first steps: their number, their seconds, and the environment's."""


def compilable_share(context: Context) -> float:
    """How much of the time compiling could save: not what a stepped environment takes."""
    if not context.world.external:
        return 1.0
    steps, whole, theirs = _times_of(context)
    return max(1e-3, (1 - theirs / whole) if steps else 0.0)


def _times_of(context: Context) -> list[float]:
    return _times.setdefault(context.world, {}).setdefault(context.algorithm.name, [0, 0.0, 0.0])


@contextmanager
def _timed(run: Run, world: Stepped, context: Context) -> Iterator[None]:
    times, calls = _times_of(context), (world.reset, world.move)

    def clocked(call: Callable[[int], Any], A: int) -> Any:
        begun, answer = time.perf_counter(), call(A)
        times[2] += time.perf_counter() - begun
        return answer

    if timing := times[0] < TIMED_STEPS:
        world.reset, world.move = (MethodType(clocked, each) for each in calls)
    steps, begun = run.agent.steps, time.perf_counter()
    try:
        yield
    finally:
        world.reset, world.move = calls
        times[0] += (run.agent.steps - steps) * timing
        times[1] += (time.perf_counter() - begun) * timing
