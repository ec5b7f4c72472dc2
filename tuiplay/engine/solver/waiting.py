"""Waiting for code that ignores signals, such as SuperLU's, so that Ctrl-C still works."""

import ctypes
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait

from tuiplay.engine.storage import T

_thread_dict = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThreadState_GetDict", ctypes.pythonapi))


def interruptibly(work: Callable[[], T]) -> T:
    """`work()`, on a thread that Ctrl-C leaves behind to finish by itself."""
    answer: Future[T] = Future()

    def run() -> None:
        # SciPy lists SuperLU's memory in this dict. Were Python to drop it on exit, that memory
        # would be freed while in use.
        _held = ctypes.cast(_thread_dict(), ctypes.py_object).value
        try:
            answer.set_result(work())
        except BaseException as error:
            answer.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    while not wait([answer], 0.1).done:  # On Windows, an endless wait ignores Ctrl-C too.
        pass
    return answer.result()
