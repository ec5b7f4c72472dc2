"""Two to four learners on one world and seed, kept level by episode."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tuiplay.engine.storage import Array
from tuiplay.experiments.charts import smoothed
from tuiplay.experiments.plans import Plan
from tuiplay.experiments.results import Sweep
from tuiplay.simulation.setups import RESTARTING, Setup
from tuiplay.simulation.simulation import Simulation

SPEEDS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, math.inf)
BOOK_EPISODES = 500
CROWD = 1000
CROWD_EPISODES = 2000
NEWCOMERS = ("sarsa", "q-learning", "expected-sarsa", "sarsa-lambda")

WORK_SECONDS = 0.016


class Race:
    def __init__(self, setups: Sequence[Setup]) -> None:
        self.speed: float = 200
        self.chosen: int | None = None
        """The learner that changes go to; None for all."""
        self.start(setups)

    def start(self, setups: Sequence[Setup], pause_at: int | None = BOOK_EPISODES) -> None:
        self.lanes = [Simulation.of(setup) for setup in setups]
        self.chosen, self._goal = None, 0.0
        self.play(pause_at)

    @property
    def setups(self) -> list[Setup]:
        return [lane.setup for lane in self.lanes]

    @property
    def episodes(self) -> int:
        return min(lane.episodes for lane in self.lanes)

    @property
    def targets(self) -> list[Simulation]:
        return self.lanes if self.chosen is None else [self.lanes[self.chosen]]

    def play(self, pause_at: int | None = None) -> None:
        self.playing, self.pause_at, self._ticked = True, pause_at, time.perf_counter()
        self._goal = max(lane.episodes for lane in self.lanes) + 1.0

    def step(self) -> None:
        self.playing = False
        for lane in self.lanes:
            lane.step()

    def tick(self) -> None:
        now = time.perf_counter()
        if not self.playing:
            return
        ahead = max(lane.episodes for lane in self.lanes)
        allowed = min(now - self._ticked, 1.0) * self.speed
        # A slow learner holds the others back, so that their curves end together.
        self._goal = min(self._goal + allowed, max(ahead, self.episodes + min(allowed + 1, 10_000)))
        self._ticked, goal = now, int(min(self._goal, self.pause_at or math.inf))
        try:
            for lane in self.lanes:
                lane.learner.run_until(episode=goal, seconds=WORK_SECONDS / len(self.lanes))
                if self.speed > 500 or lane.steps > 100_000:
                    lane.learner.prepare_compiled()
        except Exception:
            self.playing = False
            raise
        self.playing = self.episodes < (self.pause_at or math.inf)

    def change(self, name: str, value: Any) -> None:
        if name in RESTARTING:
            shared, chosen = name != "initial_q", self.chosen
            self.start(
                [
                    lane.setup.but(**{name: value})
                    if shared or lane in self.targets
                    else lane.setup
                    for lane in self.lanes
                ]
            )
            self.chosen = chosen
            return
        for lane in self.targets:
            if lane.setup.uses(name):
                lane.change(**{name: value})

    def resize(self, count: int) -> None:
        """A newcomer catches up with the others."""
        del self.lanes[count:]
        self.chosen = None
        while len(self.lanes) < count:
            present = [setup.algorithm.name for setup in self.setups]
            algo = next(name for name in NEWCOMERS if name not in present)
            self.lanes.append(Simulation.of(self.setups[0].but(algo=algo)))
            if not self.playing:
                self.play(max(1, self.lanes[0].episodes))

    def crowd_plan(self) -> Plan:
        """Many seeds of each learner, with its present settings throughout."""
        episodes = min(CROWD_EPISODES, max(BOOK_EPISODES, self.episodes))
        plan = Plan(tuple(self.setups), episodes, CROWD, "runs")
        # Each run's table is kept too, which a huge world cannot afford a thousand times.
        return replace(plan, runs=min(CROWD, 2**26 // self.setups[0].world.mdp.available.size))


def crowd_bands(sweep: Sweep, measure: str, window: int) -> list[tuple[Array, ...]]:
    """For each learner: episodes, the mean curve, and the edges of the middle 80% of curves."""
    bands = []
    for result in sweep:
        stride = result.episodes // 125
        curves = smoothed(result.lengths if measure == "steps" else result.returns, window)
        curves, x = curves[:, stride - 1 :: stride], np.arange(stride, result.episodes + 1, stride)
        bands.append((x, curves.mean(axis=0), *np.quantile(curves, [0.1, 0.9], axis=0)))
    return bands
