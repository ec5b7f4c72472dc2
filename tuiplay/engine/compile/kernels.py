"""Which tasks have been compiled, and when compiling another pays."""

import sys
import threading
import warnings
from collections import defaultdict
from collections.abc import Hashable
from pathlib import Path
from typing import Any

from tuiplay.engine.compile import cache
from tuiplay.engine.compile.fingerprint import fingerprint
from tuiplay.engine.compile.layout import Kernel, Order, Task, constants_of, layout_of
from tuiplay.engine.core.algorithm import Algorithm

IMPORT_SECONDS, LOAD_SECONDS, COMPILE_SECONDS = 0.55, 0.15, 3.2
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
            name, lost = fingerprint(_order(task, state, algorithm)), remaining - importing
            _due[key] = cache.holds(name) or _lost_so_far(name, lost) > COMPILE_SECONDS
        if not _due[key]:
            return None
    return compiled(task, state, algorithm)


def _lost_so_far(name: str, seconds: float) -> float:
    """For want of a kernel, by every process. A job that is run again and again so gets one."""
    seconds = max(0.0, seconds) + float(cache.load(f"lost-{name}") or 0)
    cache.save(f"lost-{name}", str(seconds).encode())
    return seconds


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
    reason = "its random numbers are its own" if algorithm.draws_at_random else None
    refusal = _refusal_key(order, algorithm) if order.checked else ""
    reason = reason or (refusal and (cache.load(refusal) or b"").decode()) or _obstacle()
    if reason is None:
        from tuiplay.engine.compile import native, strict

        try:
            return native.compile_order(order)
        except Exception as error:
            if not order.checked:
                raise
            reason = strict.reason_for(error, [algorithm.name, *algorithm.imports])
            if not isinstance(error, MemoryError | OSError):
                cache.save(refusal, reason.encode())
    _refused.add(algorithm.original)
    warnings.warn(f"{algorithm.name} runs interpreted, which is slower: {reason}", Notice, 1)
    return None


def _refusal_key(order: Order, algorithm: Algorithm) -> str:
    """Of the note that spares later processes the attempt. A stale one would only cost time."""
    return "refused-" + fingerprint(
        [algorithm.name, algorithm.source, dict(algorithm.imports), order.task.__name__],
        [sys.version, [each.read_bytes() for each in sorted(Path(__file__).parent.glob("*.py"))]],
    )


def _obstacle() -> str | None:
    """Why nothing can be compiled, and what to do about it."""
    try:
        from tuiplay.engine.compile.native import SWITCHED_OFF
    except (ImportError, OSError) as error:  # OSError: its shared library does not load.
        missing = isinstance(error, ModuleNotFoundError) and error.name in ("numba", "llvmlite")
        cause = "is not installed" if missing else f"does not load ({error})"
        return f'Numba {cause}. In your tuiplay checkout, run pip install ".[fast]"'
    return "NUMBA_DISABLE_JIT is set" if SWITCHED_OFF else None
