"""The share of actions that were optimal, since the last reading."""

from typing import Any

from tuiplay.engine.core.declarations import derived
from tuiplay.engine.core.loop import Run
from tuiplay.engine.probes.measures.regret import gaps
from tuiplay.engine.probes.measures.reward import Reward
from tuiplay.engine.storage import Table


class Optimal(Reward):
    WORDS = "share of optimal actions"
    SHARE = BY_GAMMA = True
    gap: Table[float] = derived(gaps)

    def moved(self, run: Run) -> None:
        self.total += self.gap[run.world.phase * run.world.states + run.last.S, run.last.A] == 0
        self.steps += 1


class OptimalOnBandit(Optimal):
    gap: Table[float] = derived(lambda _: 0)

    def moved(self, run: Any) -> None:
        self.total += run.world.true_values[run.last.A] == run.world.best
        self.steps += 1
