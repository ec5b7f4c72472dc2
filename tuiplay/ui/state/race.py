"""Two to four learners on one world and seed, kept level by episode."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from tuiplay.engine.storage import Array
from tuiplay.engine.world import World
from tuiplay.experiments.chart_data import smoothed
from tuiplay.experiments.plans import Plan
from tuiplay.render.live_charts import window_for
from tuiplay.rules.fit import rivals_in
from tuiplay.rules.rivals import usual_curve
from tuiplay.rules.setup import Setup
from tuiplay.simulation.simulation import Simulation
from tuiplay.ui.state.background import Background
from tuiplay.ui.state.learners import Learners

SPEEDS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, math.inf)
BOOK_EPISODES = 500
SWEEPS = 100
CROWD = 1000
STEPPED_CROWD = 50
CROWD_EPISODES = 2000
WORK_SECONDS = 0.016


class Race(Learners):
    def __init__(
        self, lanes: Sequence[Simulation], speed: float = 200, pause_at: int = BOOK_EPISODES
    ) -> None:
        super().__init__(lanes)
        self.speed, self.pause_at = speed, pause_at
        self.chosen: int | None = None
        """The learner that changes go to; None for all."""
        self.crowd: Crowd | None = None
        self.play()

    @property
    def ahead(self) -> int:
        return max(frame.curve.episodes for frame in self.frames)

    @property
    def sweeping(self) -> bool:
        return all(setup.algorithm.plans for setup in self.setups)

    @property
    def last(self) -> int:
        """The episode at which it pauses by itself. Planners need fewer."""
        return min(self.pause_at, SWEEPS) if self.sweeping else self.pause_at

    @property
    def targets(self) -> list[int]:
        return [k for k in range(len(self.frames)) if self.chosen in (None, k)]

    def with_lanes(self, lanes: Sequence[Simulation]) -> "Race":
        other = Race(lanes, self.speed, self.pause_at)
        if len(lanes) == len(self.lanes):
            other.chosen = self.chosen
        if self.crowd and not self.crowd.running:
            other.crowd = self.crowd
        return other

    def halt(self) -> None:
        super().halt()
        if self.crowd and self.crowd.running:
            self.crowd.cancel()
            self.crowd = None

    def play(self, until: int | None = None) -> None:
        """To that episode; or else to the `last`, unless that is behind."""
        self._until = until or (self.last if self.episodes < self.last else math.inf)
        self.playing, self._ticked, self._goal = True, time.perf_counter(), self.ahead + 1.0

    def _advance(self) -> None:
        now = time.perf_counter()
        allowed = min(now - self._ticked, 1.0) * self.speed
        # A slow learner holds the others back, so that their curves end together.
        limit = max(self.ahead, self.episodes + min(allowed + 1, 10_000))
        self._goal = min(self._goal + allowed, limit)
        self._ticked, goal = now, int(min(self._goal, self._until))
        for lane in self.lanes:
            lane.learner.run_until(episode=goal, seconds=WORK_SECONDS / len(self.lanes))
            if self.speed > 500 or lane.steps > 100_000 or lane.setup.approximating:
                lane.learner.prepare_compiled()
        if all(lane.episodes >= self._until for lane in self.lanes):
            self.playing = False

    def add(self, count: int) -> None:
        """Newcomers, up to that many learners in all. They catch up with the others."""

        def errand() -> None:
            while len(self.lanes) < count:
                present = [lane.setup.algorithm.name for lane in self.lanes]
                rivals = rivals_in(self.setups[0].world)
                algo = next((each for each in rivals if each.name not in present), rivals[0])
                self.lanes.append(Simulation.of(self.setups[0].suited(algo)))

        self.do(errand)
        if not self.playing:
            self.play(max(1, self.ahead))


def seeds_in(world: World) -> int:
    """Each run's table is kept too, which a huge world cannot afford a thousand times."""
    return min(STEPPED_CROWD if world.stepped else CROWD, 2**26 // world.table_size)


class Crowd(Background):
    """Many seeds of each learner, with its present settings throughout."""

    def __init__(self, setups: Sequence[Setup], episodes: int) -> None:
        for rule in (setup.algorithm for setup in setups if setup.algorithm.plans):
            raise ValueError(f"{rule.title} leaves nothing to chance, so all seeds are alike.")
        plan = Plan(tuple(setups), min(CROWD_EPISODES, max(BOOK_EPISODES, episodes)), CROWD, "runs")
        self.measure, runs = usual_curve(setups), seeds_in(setups[0].world)
        self.plan = replace(plan, runs=runs, asked=(self.measure,) * self.measure.endswith("error"))
        super().__init__([self.plan])

    def describes(self, setups: Sequence[Setup]) -> bool:
        pairs = zip(setups, self.plan.setups, strict=False)
        return len(setups) == len(self.plan.setups) and not any(a.differences(b) for a, b in pairs)

    @cached_property
    def bands(self) -> list[tuple[Array, ...]]:
        """For each learner: episodes, the mean curve, and the edges of the middle 80% of curves."""
        bands, episodes = [], self.plan.length
        stride = episodes // 125
        x = np.arange(stride, episodes + 1, stride)
        for result in self.sweeps[0]:
            curves = smoothed(result.measure(self.measure).values, window_for(episodes))
            curves = curves[:, stride - 1 :: stride]
            bands.append((x, curves.mean(axis=0), *np.quantile(curves, [0.1, 0.9], axis=0)))
        return bands
