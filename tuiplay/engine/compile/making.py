"""Getting a kernel made, and the notes that one process leaves the next about that."""

import math
import sys
from pathlib import Path

from tuiplay.engine.compile import cache
from tuiplay.engine.compile.fingerprint import fingerprint
from tuiplay.engine.compile.layout import Kernel, Order
from tuiplay.engine.core.algorithm import Algorithm


def lost_without(order: Order, seconds: float) -> float:
    """The seconds that all processes have lost for want of this kernel, with these added.

    So a job that is too short to compile, but is run again and again, gets one in the end.
    """
    if cache.holds(name := fingerprint(order)):
        return math.inf
    seconds = max(0.0, seconds) + float(cache.load(f"lost-{name}") or 0)
    cache.save(f"lost-{name}", str(seconds).encode())
    return seconds


def kernel_or_reason(order: Order, algorithm: Algorithm) -> Kernel | str:
    if algorithm.draws_at_random:
        return "its random numbers are its own"
    refusal = _refusal_key(order, algorithm) if order.checked else ""
    if reason := (refusal and (cache.load(refusal) or b"").decode()) or _obstacle():
        return reason
    from tuiplay.engine.compile import native, strict

    try:
        return native.compile_order(order)
    except Exception as error:
        if not order.checked:
            raise
        reason = strict.reason_for(error, [algorithm.name, *algorithm.imports])
        if not isinstance(error, MemoryError | OSError):
            cache.save(refusal, reason.encode())
        return reason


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
