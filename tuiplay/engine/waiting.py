"""Waiting for code that ignores signals, such as SuperLU's, so that Ctrl-C still works."""

import atexit
import ctypes
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait

from tuiplay.engine.storage import T

_thread_dict = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThreadState_GetDict", ctypes.pythonapi))


def interruptibly(work: Callable[[], T], outlast: bool = True) -> T:
    """`work()`, on a thread that Ctrl-C leaves behind to finish by itself.

    Python waits for it on exit, unless `outlast` is false."""
    answer: Future[T] = Future()

    def run() -> None:
        # SciPy lists SuperLU's memory in this dict. Were Python to drop it on exit, that memory
        # would be freed while in use.
        _held = ctypes.cast(_thread_dict(), ctypes.py_object).value
        try:
            answer.set_result(work())
        except BaseException as error:
            answer.set_exception(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    try:
        while not wait([answer], 0.1).done:  # On Windows, an endless wait ignores Ctrl-C too.
            pass
    except BaseException:
        thread.join(0.1)
        if outlast:
            atexit.register(_outlast, thread)
        raise
    return answer.result()


def _outlast(thread: threading.Thread) -> None:
    """A normal exit frees BLAS's buffers, which would crash the thread. One by Ctrl-C does not."""
    if not isinstance(getattr(sys, "last_value", None), KeyboardInterrupt):
        thread.join()
