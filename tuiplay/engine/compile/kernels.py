"""Which tasks have been compiled, and when compiling another pays."""

import sys
import threading
import warnings
from collections import defaultdict
from collections.abc import Hashable
from typing import Any

from tuiplay.engine.compile.layout import Kernel, Order, Task, constants_of, layout_of
from tuiplay.engine.core.algorithm import Algorithm

IMPORT_SECONDS, LOAD_SECONDS, COMPILE_SECONDS = 0.3, 0.15, 3.2
"""What a kernel costs: importing Numba once, and then loading it from disk or compiling it."""


class Notice(UserWarning):
    """Something that the user should know, though the work goes on."""


_kernels: dict[Hashable, Kernel | None] = {}
_due: dict[Hashable, bool] = {}
_interpreted: defaultdict[Hashable, float] = defaultdict(float)
_refused: set[Algorithm] = set()
_preparing: list[threading.Thread] = []
_lock = threading.Lock()


def ready(task: Task, state: Any, algorithm: Algorithm) -> Kernel | None:
    """The compiled task, if no waiting is needed."""
    return _kernels.get(_key(task, state, algorithm)) if _kernels else None


def compiled(task: Task, state: Any, algorithm: Algorithm) -> Kernel | None:
    """The compiled task, however long that takes; None if it has to run interpreted."""
    key = _key(task, state, algorithm)
    return (
        _kernels[key] if key in _kernels else _make(key, _order(task, state, algorithm), algorithm)
    )


def if_worthwhile(
    task: Task, state: Any, algorithm: Algorithm, spent: float, elapsed: float, remaining: float
) -> Kernel | None:
    """The compiled task, if the wait is shorter than the rest of this job, or than earlier jobs.

    `spent` is the seconds interpreted since the last ask, `elapsed` those of this job so far, and
    `remaining` an estimate of the rest. That is trusted only after a while, since the first
    episodes are the longest.
    """
    key = _key(task, state, algorithm)
    total = _interpreted[key] = _interpreted[key] + spent
    importing = IMPORT_SECONDS * ("numba" not in sys.modules)

    def pays(wait: float) -> bool:
        long = remaining > wait and total > wait * min(0.15, 1.5 * wait / remaining)
        return long or total - elapsed > wait

    if key in _kernels or not (remaining == float("inf") or pays(importing + LOAD_SECONDS)):
        return _kernels.get(key)
    if remaining < float("inf") and not pays(importing + COMPILE_SECONDS):
        if key not in _due:
            from tuiplay.engine.compile.making import lost_without

            order = _order(task, state, algorithm)
            _due[key] = lost_without(order, remaining - importing) > COMPILE_SECONDS
        if not _due[key]:
            return None
    return compiled(task, state, algorithm)


def prepare(task: Task, state: Any, algorithm: Algorithm) -> None:
    """Compile in the background. Asks made while another is under way are dropped."""
    if not busy() and (key := _key(task, state, algorithm)) not in _kernels:
        arguments = key, _order(task, state, algorithm), algorithm
        _preparing[:] = [threading.Thread(target=_make, args=arguments, daemon=True)]
        _preparing[0].start()


def busy() -> bool:
    return _lock.locked() or any(thread.is_alive() for thread in _preparing)


def _key(task: Task, state: Any, algorithm: Algorithm) -> Hashable:
    return task, algorithm.original, constants_of(state)


def _order(task: Task, state: Any, algorithm: Algorithm) -> Order:
    return Order(task, algorithm.learn, layout_of(state), algorithm.source is not None)


def _make(key: Hashable, order: Order, algorithm: Algorithm) -> Kernel | None:
    with _lock:
        if key not in _kernels:
            _kernels[key] = None if algorithm.original in _refused else _compile(order, algorithm)
    return _kernels[key]


def _compile(order: Order, algorithm: Algorithm) -> Kernel | None:
    from tuiplay.engine.compile.making import kernel_or_reason

    if not isinstance(made := kernel_or_reason(order, algorithm), str):
        return made
    _refused.add(algorithm.original)
    warnings.warn(f"{algorithm.name} runs interpreted, which is slower: {made}", Notice, 1)
    return None
