"""The reward per step, since the last reading."""

from tuiplay.engine.core.loop import Run
from tuiplay.engine.probes.measure import Measure


class Reward(Measure):
    WORDS = "reward per step"
    PER_STEP = True
    total: float = 0.0
    steps: int = 0

    def moved(self, run: Run) -> None:
        self.total += run.last.R
        self.steps += 1

    def read(self, run: Run) -> float:
        mean = self.total / max(1, self.steps)
        self.total, self.steps = 0.0, 0
        return mean
