"""Keeping watch over the process that checks one file, so that the file can harm no other."""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

import psutil

from tuiplay.checker.verdict import Verdict, is_lesson

MEMORY = 2 * 2**30
"""The most that one file may take."""
GRACE = 1.0
"""Seconds past the limit, for starting Python and for handing in a verdict."""
CENSUS = 0.1
"""Seconds between looks at its memory and its children."""
ONE_THREAD = "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"


class Child(ExitStack):
    """Closing it ends the process and all that it has started, and removes its scratch folder."""

    def __init__(self, file: str, against: str | None, seconds: float, memory: int) -> None:
        super().__init__()
        self.file, self.against, self.seconds, self.memory = file, against, seconds, memory
        self._family, self._pids = set[psutil.Process](), set[int]()

    def start(self, heard: bool) -> None:
        """If it is to be `heard`, what a rule prints goes to our standard error."""
        folder = tempfile.TemporaryDirectory(prefix="tuiplay-", ignore_cleanup_errors=True)
        scratch = self.enter_context(folder)
        self._told = self.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        own = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), scratch) | dict.fromkeys(ONE_THREAD, "1")
        own["PYTHONPATH"] = os.pathsep.join(str(Path(each).absolute()) for each in sys.path)
        own["PYTHONHASHSEED"] = "0"  # The order of a set must not change a mark.
        arguments = self.file, self.against or "", str(self.seconds)
        module = "tuiplay.lessons.checking" if is_lesson(self.file) else "tuiplay.checker.child"
        self._process = psutil.Popen(
            [sys.executable, "-P", "-m", module, *arguments],
            stdin=subprocess.PIPE,
            stdout=self._told,
            stderr=None if heard else subprocess.DEVNULL,
            env=os.environ | own,
            start_new_session=True,
        )
        self.callback(self._kill)
        self._begun = self._counted = time.monotonic()

    def poll(self) -> Verdict | None:
        """None while it is at work."""
        now, status = time.monotonic(), self._process.poll()
        if status is not None:
            return self._verdict("error", _ending(status))
        if now > self._begun + self.seconds + GRACE:
            return self._verdict("timeout", f"It was stopped after {self.seconds:g} s.")
        if now > self._counted + CENSUS:
            self._counted = now
            if self._census() > self.memory:
                why = f"It was stopped for taking more than {self.memory / 2**30:.2g} GB of memory."
                return self._verdict("error", why)
        return None

    def _census(self) -> int:
        """Notes its descendants, which may outlive it, and adds up their memory."""
        # To find descendants psutil reads about every process, so it is asked only if one is new.
        if not self._pids.issuperset(pids := psutil.pids()):
            self._family.update(family_of(self._process))
        self._pids = set(pids)  # Only now, since a signal may cut the search short.
        self._family = {each for each in self._family if each.is_running()}
        used = 0
        for each in self._family:
            with suppress(psutil.Error):
                used += each.memory_info().rss
        return used

    def _kill(self) -> None:
        self._census()
        kill(self._process, self._family)
        self._family.clear()
        self._process.communicate()

    def _verdict(self, cause: str, why: str) -> Verdict:
        """The last that it has told, or else the cause of its end."""
        self._kill()
        self._told.seek(0)
        fields, final = None, False
        with suppress(EOFError, pickle.UnpicklingError):
            while not final:
                fields, final = pickle.load(self._told)
        if fields is None:
            passed = None if cause == "timeout" else False
            return Verdict(self.file, self.against, passed, cause=cause, explanation=why)
        verdict = replace(Verdict(**fields), file=self.file)
        return verdict if final else replace(verdict, notes=[*verdict.notes, why])


def family_of(process: psutil.Process) -> list[psutil.Process]:
    """It and its descendants, unless it has ended."""
    with suppress(psutil.Error):
        return [process, *process.children(recursive=True)]
    return []


def kill(leader: psutil.Process, family: Iterable[psutil.Process]) -> None:
    """End the leader's group, and its family, some of whom may have left the group."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(leader.pid, signal.SIGKILL)
    for each in family:
        with suppress(psutil.Error):
            each.kill()


def _ending(status: int) -> str:
    if status < 0:
        return f"It crashed Python ({signal.strsignal(-status)})."
    return f"It ended Python, with exit status {status}."
