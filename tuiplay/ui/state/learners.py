"""Simulations that work on a thread of their own, since one step can take any time at all."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, Self

from tuiplay.rules.loading import load_algorithm
from tuiplay.rules.setup import Setup
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.simulation import Simulation

PATIENCE = 0.05
"""Seconds that the screen waits for an errand, before it goes on with the frames that it has."""
STUCK_SECONDS = 1


class Learners:
    """Only errands touch `lanes`. The screen reads `frames`, which each errand leaves behind."""

    def __init__(self, lanes: Sequence[Simulation]) -> None:
        self.lanes, self.playing = list(lanes), False
        self._thread = ThreadPoolExecutor(1)
        self._errand: Future[None] | None = None
        self._turn: Future[None] | None = None
        self._failure: Exception | None = None
        self._begun, self._summoned = 0.0, threading.Event()
        self._look()

    @property
    def setups(self) -> list[Setup]:
        return [frame.setup for frame in self.frames]

    @property
    def episodes(self) -> int:
        return min(frame.curve.episodes for frame in self.frames)

    @property
    def work(self) -> int:
        """The steps that it would take to learn all this again."""
        return sum(frame.steps for frame in self.frames)

    @property
    def busy(self) -> bool:
        """Whether an errand has outlasted the screen's patience."""
        return bool(self._errand and not self._errand.done())

    @property
    def stuck(self) -> bool:
        """Whether it has been busy for so long that held keys must not pile up more steps."""
        return self.busy and time.monotonic() - self._begun > STUCK_SECONDS

    def with_lanes(self, lanes: Sequence[Simulation]) -> Self:
        """Other learners, at this pace."""
        raise NotImplementedError

    def halt(self) -> None:
        self.playing = False

    def twin(self, lanes: int | None = None) -> Self:
        """A copy of the first so many, which plays if these did. These pause."""
        playing, other = self.playing, self.with_lanes(self.copies()[:lanes])
        other.playing = playing
        return other

    def tick(self) -> None:
        """Do the work that has fallen due."""
        self.raise_failure()
        if self.playing and not self.busy:
            self.do(self._advance)

    def pause(self, then: Callable[[Simulation], object] = Simulation.explain) -> None:
        self.playing = False
        if not self.stuck:
            self.do(lambda: [then(lane) for lane in self.lanes])

    def _advance(self) -> None:
        raise NotImplementedError

    def do(self, errand: Callable[[], object]) -> None:
        """Errands run in order. A failure pauses, and is raised here or by the next call."""
        patience = 0 if self.busy else PATIENCE
        if patience:
            self._begun = time.monotonic()
        self._errand = self._thread.submit(self._attempt, errand, self._look)
        self._summoned.set()
        wait([self._errand], patience)
        self.raise_failure()

    def raise_failure(self) -> None:
        if failure := self._failure:
            self._failure = None
            raise failure

    def change(self, lanes: Sequence[int], shared: Setup, **changes: Any) -> None:
        """A setting that comes into use takes its value from `shared`."""

        def errand() -> None:
            for lane in [self.lanes[k] for k in lanes]:
                rule = changes.get("algo", lane.setup.algorithm)
                idle = {k: v for k, v in shared.given.items() if not lane.setup.uses(k)}
                known = {"world", "algo", *load_algorithm(rule).settings}
                wanted = {k: v for k, v in (idle | changes).items() if k in known}
                lane.take_up(lane.setup.but(**wanted))

        self.do(errand)

    def copies(self, *, to_read: bool = False) -> list[Simulation]:
        """Pauses. Each learner at its furthest, or shortly before a step that will not end.

        Copying a large table is slow, so one that is only `to_read` is itself where that will do.
        """
        self.playing = False
        under_way = [each for each in (self._errand, self._turn) if each]
        still = not wait(under_way, 3 * PATIENCE).not_done
        return [
            lane
            if to_read and still and not lane.in_the_past
            else lane.copy(None if still else frame.setup)
            for lane, frame in zip(self.lanes, self.frames, strict=False)
        ]

    def _attempt(self, *parts: Callable[[], object]) -> None:
        for part in parts:
            try:
                part()
            except Exception as failure:
                self.playing, self._failure = False, failure

    def _look(self) -> None:
        self.frames = [Frame.of(lane, self._recent_steps()) for lane in self.lanes]

    def _recent_steps(self) -> float:
        return 2

    def _rested(self, seconds: float) -> bool:
        """Leaves the interpreter to others. False if an errand came, which must not wait."""
        self._summoned.clear()
        return not (self.busy or self._summoned.wait(seconds))

    def _keep_doing(self, errand: Callable[[], bool]) -> None:
        """For as long as it returns True, with other errands taking their turns in between."""

        def turn() -> None:
            if errand():
                self._keep_doing(errand)

        self._turn = self._thread.submit(self._attempt, turn)
