"""Checking scripts in forks of one process that has loaded the checker, to spare starting each.

A fork does all that the child of `tuiplay.check` does. Nothing limits its memory.
"""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path

from tuiplay.checker import child
from tuiplay.checker.processes import ONE_THREAD
from tuiplay.checker.verdict import Verdict

SECONDS = 60


@contextmanager
def forking(folder):
    """Gives a function like `tuiplay.check`."""
    env = os.environ | dict.fromkeys(ONE_THREAD, "1") | {"TMPDIR": str(folder)}
    env |= {"PYTHONHASHSEED": "0", "PYTHONPATH": str(Path(child.__file__).parents[2])}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-P", __file__], env=env, **pipes) as server:

        def check(file, against=None):
            told = Path(tempfile.mkdtemp(dir=folder), "told")
            pickle.dump((str(file), against, told), server.stdin)
            server.stdin.flush()
            assert server.stdout.read(1)
            with told.open("rb") as verdicts:
                final = False
                while not final:
                    fields, final = pickle.load(verdicts)
            return Verdict(**fields)

        yield check


def serve():
    for name in ("numpy.ma", "numpy.random", "tuiplay.checker.scripts.examining"):
        import_module(name)
    while sys.stdin.buffer.peek():
        file, against, told = pickle.load(sys.stdin.buffer)
        if not os.fork():
            os.setsid()
            signal.alarm(SECONDS)
            os.dup2(os.open(told, os.O_WRONLY | os.O_CREAT), 1)
            child.main(file, against, partial(child._examine, file, against, SECONDS))
        os.wait()
        os.write(1, b".")


if __name__ == "__main__":
    serve()
