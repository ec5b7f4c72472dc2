"""Which tasks have been compiled, and compiling more. Numba is imported only when asked for."""

import threading
import warnings
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import fields, is_dataclass, replace
from operator import attrgetter
from typing import Any

from tuiplay.engine.algorithm import Algorithm
from tuiplay.engine.storage import is_fixed, leaves

WORTH_COMPILING_SECONDS = 1.5

Task = Callable[[Any, Any], None]
Kernel = Callable[[Any], None]

_kernels: dict[Hashable, Kernel | None] = {}
_preparing: dict[Hashable, threading.Thread] = {}
_refusals: dict[Algorithm, str] = {}
_interpreted: defaultdict[Hashable, float] = defaultdict(float)
_constants: dict[type, Callable[[Any], Hashable]] = {}
_lock = threading.Lock()


class Notice(UserWarning):
    """Something that the user should know, though the work goes on."""


def ready(task: Task, state: Any, algorithm: Algorithm) -> Kernel | None:
    """The compiled task, if no waiting is needed."""
    return _kernels.get(_key(task, state, algorithm))


def compiled(task: Task, state: Any, algorithm: Algorithm) -> Kernel | None:
    """The compiled task, however long that takes; None if it has to run interpreted."""
    key = _key(task, state, algorithm)
    if key not in _kernels:
        with _lock:
            if key not in _kernels:
                _kernels[key] = None if algorithm in _refusals else _compile(task, state, algorithm)
    return _kernels[key]


def if_worthwhile(
    task: Task, state: Any, algorithm: Algorithm, spent: float, remaining: float
) -> Kernel | None:
    """The compiled task, once interpreting it has cost or will cost more than the wait.

    `spent` is the seconds interpreted since the last ask, and `remaining` an estimate of the rest.
    """
    key = _key(task, state, algorithm)
    _interpreted[key] += spent
    if _interpreted[key] + remaining > WORTH_COMPILING_SECONDS:
        return compiled(task, state, algorithm)
    return _kernels.get(key)


def time_left(elapsed: float, share_done: float) -> float:
    """An estimate, but none from the first moments: the first episodes are the longest."""
    return elapsed * (1 / max(share_done, 1e-9) - 1) if elapsed > 0.25 else 0.0


def prepare(task: Task, state: Any, algorithm: Algorithm) -> None:
    """Compile in the background. Asks made while another is under way are dropped."""
    key = _key(task, state, algorithm)
    if key not in _kernels and not busy():
        arguments = (task, _outline(state), algorithm)
        _preparing[key] = threading.Thread(target=compiled, args=arguments, daemon=True)
        _preparing[key].start()


def busy() -> bool:
    return _lock.locked() or any(thread.is_alive() for thread in list(_preparing.values()))


def _compile(task: Task, state: Any, algorithm: Algorithm) -> Kernel | None:
    if (reason := _obstacle()) is None:
        from tuiplay.engine.native import compile_task

        try:
            return compile_task(task, state, algorithm)
        except Exception:
            if algorithm.source is None:
                raise
            reason = "Numba cannot compile it"
    _refusals[algorithm] = reason
    warnings.warn(f"{algorithm.name} runs interpreted, which is slower: {reason}", Notice, 1)
    return None


def _obstacle() -> str | None:
    """Why nothing can be compiled, and what to do about it."""
    try:
        from tuiplay.engine.native import SWITCHED_OFF
    except (ImportError, OSError) as error:  # OSError: its shared library does not load.
        missing = isinstance(error, ModuleNotFoundError) and error.name in ("numba", "llvmlite")
        cause = "is not installed" if missing else f"does not load ({error})"
        return f'Numba {cause}. In your tuiplay checkout, run pip install ".[fast]"'
    return "NUMBA_DISABLE_JIT is set" if SWITCHED_OFF else None


def _key(task: Task, state: Any, algorithm: Algorithm) -> Hashable:
    kind = type(state)
    if kind not in _constants:
        _constants[kind] = attrgetter(
            *(path for path, _, field in leaves(state) if is_fixed(field))
        )
    return task, algorithm, _constants[kind](state)


def _outline(state: Any) -> Any:
    """A copy whose numbers stay as they are while the original goes on; arrays are shared."""
    parts = {field.name: getattr(state, field.name) for field in fields(state)}
    return replace(state, **{name: _outline(p) for name, p in parts.items() if is_dataclass(p)})
