"""Pacing one simulation: paused, at so many steps a second, toward a goal, or flat out."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from tuiplay.engine import kernels
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.setups import Setup
from tuiplay.simulation.simulation import Simulation

FLAT_OUT = math.inf
SPEEDS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 10_000, 100_000, FLAT_OUT)
TICK_WORK_SECONDS = 0.012
FLASH_SECONDS = 0.3
SLICE_SECONDS = 0.008


class Player:
    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self.speed: float = 100
        self.playing = False
        self.until: str | None = None
        """An event to hurry to, and pause at."""
        self.until_episode: int | None = None
        self.rate = 0.0
        """Steps a second, as measured."""
        self._owed, self._ticked, self._steps = 0.0, 0.0, 0
        self._lock, self._turnstile = threading.Lock(), threading.Lock()
        self._worker: threading.Thread | None = None
        self._frame: Frame | None = None
        self._failure: Exception | None = None

    @contextmanager
    def held(self) -> Iterator[Simulation]:
        """The simulation, standing still."""
        # The worker queues here too, so it cannot take the lock straight back for ever.
        with self._turnstile:
            self._lock.acquire()
        try:
            yield self._simulation
        finally:
            self._lock.release()

    @property
    def setup(self) -> Setup:
        return self._simulation.setup

    @property
    def compiling(self) -> bool:
        return self.playing and kernels.busy() and not self._simulation.learner.was_compiled

    def frame(self) -> Frame:
        with self.held() as simulation:
            old, last = self._frame, simulation.learner.last
            # A large world's frame is costly, and most keys change only how it is shown.
            unchanged = old and old.last is last and old.curve is simulation.curve
            if (
                old
                and unchanged
                and old.steps == simulation.steps
                and old.setup is simulation.setup
                and not old.fall
            ):
                return old
            flash = min(self.speed * FLASH_SECONDS, 100) if self.playing else 0
            self._frame = Frame.of(simulation, max(2, flash))
            return self._frame

    def replace(self, simulation: Simulation) -> None:
        with self.held():
            self._simulation, self._steps = simulation, simulation.steps

    def restart(self, **changes: object) -> None:
        self.replace(Simulation.of(self.setup.but(**changes)))

    def play(self, until: str | None = None, until_episode: int | None = None) -> None:
        self.playing, self.until, self.until_episode = True, until, until_episode
        self._owed, self._ticked, self._steps = 1.0, time.perf_counter(), self._simulation.steps

    def pause(self) -> None:
        was_playing, self.playing, self.until, self.until_episode = self.playing, False, None, None
        if was_playing:
            with self.held() as simulation:
                simulation.explain()

    @property
    def period(self) -> float:
        """Seconds until the next tick is worth drawing."""
        if self.until or self.until_episode:
            return 0.01
        return 0.1 if self.speed == FLAT_OUT else max(1 / 12, 1 / self.speed)

    def tick(self) -> None:
        """Do the work that has fallen due. A failure pauses, and is raised here."""
        now = time.perf_counter()
        elapsed, self._ticked = now - self._ticked, now
        try:
            with self.held() as simulation:
                if failure := self._failure:
                    self._failure = None
                    raise failure
                if self.playing:
                    self._advance(simulation, elapsed)
                self.rate = (simulation.steps - self._steps) / max(elapsed, 1e-3)
                self._steps = simulation.steps
        except Exception:
            self.playing = False
            raise

    def _advance(self, simulation: Simulation, elapsed: float) -> None:
        learner = simulation.learner
        if self.until or self.until_episode:
            if self.until_episode:
                learner.run_until(episode=self.until_episode, seconds=TICK_WORK_SECONDS)
                arrived = simulation.episodes >= self.until_episode
            else:
                arrived = simulation.run_until(self.until or "", 10**12, TICK_WORK_SECONDS)
            if arrived:
                self.playing, self.until, self.until_episode = False, None, None
                simulation.explain()
            elif simulation.steps > 100_000:
                learner.prepare_compiled()
            return
        if self.speed > 10_000:
            learner.prepare_compiled()
        if self.speed == FLAT_OUT:
            simulation.step()
            if not (self._worker and self._worker.is_alive()):
                self._worker = threading.Thread(target=self._run_flat_out, daemon=True)
                self._worker.start()
            return
        self._owed += min(elapsed, 2.0) * self.speed
        due = int(self._owed + 0.05)  # Timers run a little early too.
        self._owed -= due
        if due:
            learner.run_until(step=simulation.steps + due - 1, seconds=TICK_WORK_SECONDS)
            simulation.step()

    def _run_flat_out(self) -> None:
        while True:
            with self.held() as simulation:
                hurrying = self.until or self.until_episode
                if not self.playing or self.speed != FLAT_OUT or hurrying:
                    return
                try:
                    simulation.learner.run_until(seconds=SLICE_SECONDS)
                except Exception as failure:
                    self._failure = failure
                    return
            if not simulation.learner.was_compiled:
                time.sleep(
                    SLICE_SECONDS * 2
                )  # Leave the interpreter to the screen and the compiler.
