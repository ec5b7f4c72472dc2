"""The process in which a watched script runs: `python -m tuiplay.watching.child TABLE GAMMA FILE…`.

It takes orders on standard input, and ends if that does. It answers on standard output. What the
script prints goes to standard error.
"""

import io
import json
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from queue import SimpleQueue
from types import FrameType
from typing import Any

from tuiplay.scripts.running import is_own, run_script
from tuiplay.scripts.steps import Key, first_observation, key_of, outcome_of
from tuiplay.watching.observer import Observer, title_of

QUIET_SECONDS = 0.5


class Child(io.TextIOBase):
    """It is also the script's standard input."""

    def __init__(self, table: str | None, gamma: float | None) -> None:
        self.table, self.gamma = table, gamma
        self._from, self._to = (open(os.dup(k), mode, 0) for k, mode in enumerate(("rb", "wb")))  # noqa: SIM115, PTH123
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._orders, self._typed = SimpleQueue[Any](), SimpleQueue[str]()
        self._lock, self._pid = threading.RLock(), os.getpid()
        self._observers: dict[object, Observer] = {}
        self._observer: Observer | None = None
        self._starts: dict[int, Key] = {}
        self._sent: object = None
        self._left, self._until, self._deadline = 1, 0, float("inf")
        self._stepped, self._unshown, self._close, self._broken = 0.0, False, False, False
        for work in (self._listen, self._show_when_quiet):
            threading.Thread(target=work, daemon=True).start()

    def send(self, kind: str, what: object) -> None:
        with self._lock:
            unsent = memoryview(pickle.dumps((kind, what)))
            while unsent:
                unsent = unsent[self._to.write(unsent) :]

    def _listen(self) -> None:
        for line in self._from:
            order = json.loads(line)
            (self._typed if isinstance(order, str) else self._orders).put(order)
        if sys.platform != "win32":
            os.killpg(self._pid, signal.SIGKILL)
        os._exit(1)

    def _show_when_quiet(self) -> None:
        """A script that waits, as for a plot's window, must not leave an old picture up."""
        while True:
            time.sleep(QUIET_SECONDS / 2)
            with self._lock:
                if self._unshown and time.monotonic() > self._stepped + QUIET_SECONDS:
                    self.guarded(self._catch_up)

    def _catch_up(self) -> None:
        if self._observer:
            self._observer.peek()
            self._show("sight")

    def readline(self, size: int = -1) -> str:  # type: ignore[override]
        self.send("input", None)
        return self._typed.get()

    def read(self, size: int | None = -1) -> str:
        return self.readline()

    def guarded(self, work: Callable[[], object]) -> None:
        """Whatever goes wrong with watching, the script goes on."""
        try:
            if not self._broken and os.getpid() == self._pid:
                with self._lock:
                    work()
        except Exception as error:
            self._broken = True
            self.send("note", f"It can no longer be watched ({type(error).__name__}: {error}).")

    def hear(self, world: Any, name: str, given: tuple[Any, ...], call: Callable[[], Any]) -> Any:
        result, frame = call(), sys._getframe()
        if name == "reset":
            self._starts[id(world)] = first_observation(result)
        else:
            self.guarded(lambda: self._step(world, given, result, frame))
        return result

    def _step(self, world: Any, given: tuple[Any, ...], result: Any, frame: FrameType) -> None:
        if not (outcome := outcome_of(result)):
            return
        spec = getattr(getattr(world, "unwrapped", None), "spec", None)
        options = {k: v for k, v in getattr(spec, "kwargs", {}).items() if k != "render_mode"}
        kind = title_of(world), repr(options)
        if kind not in self._observers:
            self._observers[kind] = Observer(world, self.table, self.gamma)
        observer = self._observer = self._observers[kind]
        steps = observer.steps
        if began := id(world) in self._starts:
            steps.reset(self._starts.pop(id(world)))
        if len(given) == 2 and not isinstance(given[1], bool):  # step(state, action)
            steps.digest()
            steps.observation, given = key_of(given[0]), given[1:]
        if began or self._until or len(steps.log) > 500:
            steps.digest()
        action, late = key_of(given[:1]), time.monotonic() > self._deadline
        arrived = bool(self._until) and steps.episodes >= self._until
        stop = self._left <= 0 or arrived or (late and self._close)
        ends = outcome.terminated or outcome.truncated
        unhurried = self._left < 10_000
        self._close = stop or late or self._left == 1 or (bool(self._until) and ends)
        if self._close or observer.curious or (unhurried and (began or ends)):
            observer.take_closely(frame, action, outcome)
        if stop:
            self._show("paused")
            self._left, self._until, seconds = self._orders.get()
            self._deadline = time.monotonic() + seconds
        self._left -= 1
        steps.step(action, outcome)
        self._stepped, self._unshown = time.monotonic(), True

    def _show(self, kind: str) -> None:
        assert self._observer
        sight = self._observer.sight()
        same, self._sent, self._unshown = sight.world is self._sent, sight.world, False
        self.send(kind, (replace(sight, world=None) if same else sight, same))

    def finish(self) -> None:
        if self._observer:
            self._observer.finish()
            self._show("sight")


def failure(error: BaseException) -> str:
    """One line, with where in the user's code it was."""
    frames = [each for each in traceback.extract_tb(error.__traceback__) if is_own(each.filename)]
    file, line = (frames[-1].filename, frames[-1].lineno) if frames else ("", None)
    what = str(error)
    if isinstance(error, SyntaxError) and error.filename:
        file, line, what = error.filename, error.lineno, error.msg
    where = f"{Path(file).name}, line {line}: " * bool(line)
    return " ".join(f"{where}{type(error).__name__}{': ' * bool(what)}{what}".split())


def main(table: str, gamma: str, file: str, *arguments: str) -> int:
    child = sys.stdin = Child(table or None, float(gamma) if gamma else None)
    try:
        run_script(Path(file), arguments, child.hear)
    except SystemExit:
        raise
    except BaseException as error:
        child.send("failed", failure(error))
        return 1
    finally:
        child.guarded(child.finish)
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
