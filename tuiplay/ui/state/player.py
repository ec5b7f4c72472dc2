"""Pacing one simulation: paused, at so many steps a second, toward a goal, or flat out."""

import math
import time
from collections.abc import Sequence

from tuiplay.engine.compile import kernels
from tuiplay.rules.setup import Setup
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.simulation import Simulation
from tuiplay.ui.state.learners import Learners

FLAT_OUT = math.inf
SPEEDS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 10_000, 100_000, FLAT_OUT)
TICK_WORK_SECONDS = 0.012
FLASH_SECONDS = 0.3
SLICE_SECONDS = 0.008
EVENTS = {"fall": "fall", "exploration": "exploratory action", "route": "change of greedy route"}
GIVE_UP_STEPS, GIVE_UP_SECONDS = 1_000_000, 5


class Player(Learners):
    def __init__(self, simulation: Simulation, speed: float = 100) -> None:
        self.simulation, self.speed = simulation, speed
        self.until: str | None = None
        """An event to hurry to, and pause at."""
        self.until_episode: int | None = None
        self.rate = 0.0
        """Steps a second, as measured."""
        self._owed = self._ticked = self._spent = 0.0
        self._steps = self._first_step = 0
        self._flat_out: object = None
        super().__init__([simulation])
        if simulation.setup.algorithm.source:  # Only a step shows whether it picks its own actions.
            self.do(simulation.explain)

    @property
    def frame(self) -> Frame:
        return self.frames[0]

    @property
    def setup(self) -> Setup:
        return self.frame.setup

    @property
    def compiling(self) -> bool:
        return self.playing and kernels.busy() and not self.simulation.learner.was_compiled

    @property
    def hurrying(self) -> bool:
        return self.playing and bool(self.until or self.until_episode)

    @property
    def period(self) -> float:
        """Seconds until the next tick is worth drawing."""
        if self.hurrying:
            return 0.01
        return 0.1 if self.speed == FLAT_OUT else max(1 / 12, 1 / self.speed)

    @property
    def _effort(self) -> int:
        """About how many of a table's steps one of its own is worth, when interpreted."""
        return 15 if self.setup.approximating else 1

    def with_lanes(self, lanes: Sequence[Simulation]) -> "Player":
        other = Player(lanes[0], self.speed)
        other.play()
        other.playing = self.playing
        return other

    def play(self, until: str | None = None, until_episode: int | None = None) -> None:
        if reason := self._why_never(until):
            raise ValueError(f"There will be no {EVENTS[until or '']}: {reason}.")
        self.until, self.until_episode, self.playing = until, until_episode, True
        self._owed, self._spent, self._ticked = 1.0, 0.0, time.perf_counter()
        self._steps = self._first_step = self.frame.steps

    def tick(self) -> None:
        """Flat out it runs by itself, and a key need not wait for a frame that is hardly newer."""
        running = self.speed == FLAT_OUT and self._turn and not self._turn.done()
        if running and time.perf_counter() - self._ticked < self.period * 0.6:
            return self.raise_failure()
        super().tick()

    def save(self, path: str) -> None:
        """Waits for the step under way, so call it off the UI's thread."""
        self._thread.submit(self.simulation.save, path).result()

    def _look(self) -> None:
        self.state = self.simulation.state
        """Where the next action is taken: at an episode's end the frame lingers elsewhere."""
        super()._look()

    def _why_never(self, event: str | None) -> str | None:
        frame, mdps = self.frame, [phase.mdp for phase in self.setup.world.phases]
        if event in ("route", "exploration") and frame.setup.algorithm.follows:
            return f"{frame.setup.algorithm.title} keeps to the policy that it was given"
        if event in ("fall", "exploration") and frame.setup.algorithm.plans:
            return f"{frame.setup.algorithm.title} takes no actions"
        if event == "route" and frame.setup.world.stepped:
            return f"a route needs a table, and {frame.setup.world.title} has none"
        if event == "fall" and not (frame.setup.world.lasting or any(m.has_falls for m in mdps)):
            return f"{frame.setup.world.title} has nowhere to fall"
        if event == "exploration" and frame.uniform_epsilon == 0:
            return "ε is 0, so every action is greedy"
        return None

    def _recent_steps(self) -> float:
        return max(2, min(self.speed * FLASH_SECONDS, 100) * self.playing)

    def _advance(self) -> None:
        simulation, now = self.simulation, time.perf_counter()
        elapsed, self._ticked = now - self._ticked, now
        if self.until or self.until_episode:
            self._hurry(min(elapsed, 1.0))
        elif self.speed == FLAT_OUT:
            simulation.learner.prepare_compiled()
            simulation.step()
            turn = self._flat_out = object()
            self._keep_doing(lambda: turn is self._flat_out and self._run_flat_out())
        else:
            if self.speed * self._effort > 10_000:
                simulation.learner.prepare_compiled()
            self._owed += min(elapsed, 2.0) * self.speed
            due = int(self._owed + 0.05)  # Timers run a little early too.
            self._owed -= due
            if due:
                last = simulation.steps + due
                simulation.learner.run_until(step=last - 1, seconds=TICK_WORK_SECONDS)
                simulation.step()
        self.rate = (simulation.steps - self._steps) / max(elapsed, 1e-3)
        self._steps = simulation.steps

    def _hurry(self, elapsed: float) -> None:
        simulation, event, episode = self.simulation, self.until, self.until_episode or 0
        self._spent += elapsed
        if event:
            left = max(0, self._first_step + GIVE_UP_STEPS - simulation.steps)
            arrived = simulation.run_until(event, left, TICK_WORK_SECONDS)
            if not arrived and (not left or self._spent > GIVE_UP_SECONDS):
                steps = simulation.steps - self._first_step
                raise ValueError(f"Gave up: no {EVENTS[event]} came in {steps:,} steps.")
        else:
            simulation.learner.run_until(episode=episode, seconds=TICK_WORK_SECONDS)
            arrived = simulation.episodes >= episode
        if arrived:
            self.playing = False
            simulation.explain()
        elif simulation.steps * self._effort > 100_000:
            simulation.learner.prepare_compiled()

    def _run_flat_out(self) -> bool:
        if not self.playing or self.speed != FLAT_OUT or self.hurrying:
            return False
        learner = self.simulation.learner
        if learner.was_compiled or self._rested(2 * SLICE_SECONDS):  # For the screen and compiler.
            learner.run_until(seconds=SLICE_SECONDS / (4 if self.compiling else 1))
        return True
