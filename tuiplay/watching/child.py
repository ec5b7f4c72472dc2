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
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from queue import SimpleQueue
from types import FrameType
from typing import Any

from tuiplay.scripts.failures import failure
from tuiplay.scripts.running import run_script
from tuiplay.scripts.steps import Key, first_observation, outcome_of, state_and_action
from tuiplay.watching.observer import Observer, title_of

QUIET_SECONDS = 0.5


class Relay(io.TextIOBase):
    """Holds the script between its steps, as ordered. It is also the script's standard input."""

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
        """Its order: to stop after so many steps, at that episode, or at that time."""
        self._stepped = 0, 0.0
        """How many steps it has taken, and when the latest was."""
        self._unshown = self._close = self._broken = False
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
                if self._unshown and time.monotonic() > self._stepped[1] + QUIET_SECONDS:
                    self.guarded(self._catch_up)

    def _catch_up(self) -> None:
        if self._observer:
            self._observer.look(None)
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
        stepped, result, frame = self._stepped, call(), sys._getframe()
        if name == "reset":
            self._starts[id(world)] = first_observation(result)
        elif self._stepped == stepped:  # One that only hands on another's is not a second step.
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
        journal = observer.journal
        if began := id(world) in self._starts:
            journal.reset(self._starts.pop(id(world)))
        state, action = state_and_action(given)
        if state is not None:
            journal.stand_at(state)
        if began or self._until or len(journal.log) > 500:
            journal.digest()
        late = time.monotonic() > self._deadline
        arrived = bool(self._until) and journal.episodes >= self._until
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
        journal.step(action, outcome)
        self._stepped, self._unshown = (self._stepped[0] + 1, time.monotonic()), True

    def _show(self, kind: str) -> None:
        assert self._observer
        sight = self._observer.sight()
        same, self._sent, self._unshown = sight.world is self._sent, sight.world, False
        self.send(kind, (replace(sight, world=None) if same else sight, same))

    def finish(self) -> None:
        if self._observer:
            self._observer.finish()
            self._show("sight")


def main(table: str, gamma: str, file: str, *arguments: str) -> int:
    relay = sys.stdin = Relay(table or None, float(gamma) if gamma else None)
    try:
        run_script(Path(file), arguments, relay.hear)
    except SystemExit:
        raise
    except BaseException as error:
        relay.send("failed", str(failure(error, file)))
        return 1
    finally:
        relay.guarded(relay.finish)
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
