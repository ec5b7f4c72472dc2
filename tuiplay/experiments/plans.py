"""What a job runs, what it keeps of that, and how it is cut into pieces of work."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tuiplay.engine.storage import Array
from tuiplay.experiments import machine
from tuiplay.rules.rivals import episode_word
from tuiplay.rules.setup import Setup

PIECE = {"episode": 2**16, "step": 2**19}
PULLS = 2**18
LEDGER_ROWS = PULLS // 2
"""A longer run is always a piece by itself."""
POINTS_PER_DECADE = 100
MAX_STEP_POINTS = 10_000
ALWAYS = ("return", "length")
"""The measures that every run has."""
SCORES = ("return", "final_return", "steps", "falls")
MIN_PIECES = 16
JUDGED_RUNS = 200
RESULT_NUMBERS = 1000
"""About the memory that a result takes besides its arrays."""


@dataclass(frozen=True)
class Plan:
    setups: tuple[Setup, ...]
    length: int
    """Of each run, in the unit."""
    runs: int
    keep: str = "curves"
    evaluate_every: int = 0
    unit: str = "episode"
    """Or "step"."""
    asked: tuple[str, ...] = ()
    """The measures to plot."""
    fewest_pieces: int = MIN_PIECES
    """For each setup, if there are runs enough."""
    sweeping: bool = False
    """Whether all the rules of its job are planners."""
    pulls: int = 0
    """In each piece, if all are bandits: a smaller one would go mostly on setting it up."""
    judged: int = JUDGED_RUNS
    """Runs that keep their greedy policy. In a continuous world that takes all the weights."""

    def __post_init__(self) -> None:
        if any(setup.world.external for setup in self.setups):  # Each run gets a fresh copy of it.
            object.__setattr__(self, "fewest_pieces", self.runs)

    @property
    def noun(self) -> str:
        """The unit, for people."""
        return episode_word(self.setups) if self.unit == "episode" else self.unit

    @property
    def measures(self) -> tuple[str, ...]:
        """Those that take a probe."""
        return tuple(name for name in self.asked if name not in ALWAYS)

    @property
    def plotted(self) -> tuple[str, ...]:
        by_steps = all(setup.world.curve == "steps" for setup in self.setups)
        return self.asked or ("length" if by_steps else "return",)

    @property
    def score(self) -> str:
        """That which plots and verdicts go by."""
        return "steps" if self.plotted[0] == "length" else self.plotted[0]

    @property
    def scores(self) -> tuple[str, ...]:
        return (*SCORES, *(each for name in self.measures for each in (name, f"final_{name}")))

    @property
    def stride(self) -> int:
        return 1 if self.unit == "episode" else -(-self.length // MAX_STEP_POINTS)

    @property
    def points(self) -> int:
        return len(self.x) if self.keep == "log" else -(-self.length // self.stride)

    @property
    def rows(self) -> int:
        """In the ledger, for each run. Where few episodes are kept, it is emptied on the way."""
        few = self.unit == "episode" and self.keep in ("log", "summary")
        return min(self.length, LEDGER_ROWS) if few else self.points

    @property
    def keeps_runs(self) -> bool:
        return self.keep in ("runs", "log")

    @property
    def x(self) -> Array:
        """The episode or step of each point of a curve."""
        if self.keep == "log":
            powers = np.arange(math.log10(self.length) * POINTS_PER_DECADE) / POINTS_PER_DECADE
            return np.unique(np.append(10**powers, self.length).round().astype(int))
        return np.minimum(np.arange(1, self.points + 1) * self.stride, self.length)

    @property
    def total(self) -> int:
        return len(self.setups) * self.runs * self.length

    @property
    def block(self) -> int:
        """Runs in a piece. It ignores the number of workers, so sums always round the same way."""
        if self.pulls:
            return max(1, self.pulls // self.length)
        return max(1, min(PIECE[self.unit] // self.length, self.runs // self.fewest_pieces))

    @property
    def bin(self) -> int:
        """Points of a curve in each of a plot: more where there are few runs to average."""
        if self.keep == "log":
            return 1
        if self.sweeping:  # There is no noise to average away.
            return max(1, self.points // 1000)
        return max(1, self.points // (100 if self.runs >= 200 else 50))

    def binned(self, values: Array) -> Array:
        """The mean of each bin, along the last axis."""
        starts = np.arange(0, self.points, self.bin)
        return np.add.reduceat(values, starts, axis=-1) / np.diff(starts, append=self.points)

    def kept_runs(self, array: str) -> int:
        """How many of the first runs have a row in the result's array of that name."""
        if array in ("policies", "phases", "judged"):
            return min(self.runs, self.judged)
        return self.runs if self.keeps_runs and array != "behaviour" else 1

    def pieces(self) -> Iterator[tuple[int, int]]:
        """(first run, index of the setup): all setups advance together."""
        for first in range(0, self.runs, self.block):
            for index in range(len(self.setups)):
                yield first, index

    def require_memory(self, workers: int) -> None:
        tables = [setup.world.table_size + setup.weight_count for setup in self.setups]
        kept_runs = self.runs if self.keeps_runs else 0
        # Episodes may be short, and with a budget of steps nobody knows how short.
        episodes = self.rows if self.unit == "episode" else max(self.points, self.length // 10)
        numbers = sum(tables) * (4 + kept_runs) + 8 * workers * (episodes + max(tables))
        paired = 2 * len(self.scores) * min(self.runs, len(tables))
        policies = sum(tables) * self.kept_runs("policies") // 8
        numbers += policies + len(tables) * (paired + RESULT_NUMBERS)
        per_episode = (2 + len(self.measures)) * (kept_runs + 3 * (self.keep != "summary"))
        if self.evaluate_every:
            per_episode += math.ceil(2 * self.kept_runs("judged") / self.evaluate_every)
        needed = 8 * (
            numbers
            + len(self.setups) * (episodes if self.keep == "runs" else self.points) * per_episode
        )
        if needed > (memory := machine.memory()) * 0.75:
            less = {"runs": "keep only curves", "curves": "keep only a summary"}.get(self.keep)
            raise ValueError(
                f"this needs {needed / 1e9:,.1f} GB of memory and the machine has "
                f"{memory / 1e9:.1f} GB: ask for less" + f", or {less}" * bool(less)
            )
