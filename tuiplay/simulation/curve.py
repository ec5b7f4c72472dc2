"""A learning curve in bounded memory, however many episodes it has seen."""

from dataclasses import field, replace

import numpy as np

from tuiplay.engine.storage import Array
from tuiplay.records import readonly

BINS = 1024
RECENT = 1000
COLUMNS = ("returns", "steps", "falls", "discounted")


@readonly
class Curve:
    episodes: int = 0
    stride: int = 1
    """Episodes in each bin. It doubles whenever the bins are full."""
    sums: Array = field(default_factory=lambda: np.zeros((len(COLUMNS), BINS)))
    recent: Array = field(default_factory=lambda: np.zeros((len(COLUMNS), 0)))
    """The latest episodes, one by one."""

    def __repr__(self) -> str:
        return f"<Curve of {self.episodes:,} episodes>"

    def extended(self, rows: Array) -> "Curve":
        """With (COLUMNS, episodes) added. The result does not depend on how they were batched."""
        done, stride, sums, taken = self.episodes, self.stride, self.sums.copy(), 0
        while taken < rows.shape[1]:
            if done == stride * BINS:
                sums = np.pad(sums[:, ::2] + sums[:, 1::2], ((0, 0), (0, BINS // 2)))
                stride *= 2
            count = min(rows.shape[1] - taken, stride * BINS - done)
            bins = np.arange(done, done + count) // stride
            for total, row in zip(sums, rows[:, taken : taken + count], strict=True):
                np.add.at(total, bins, row)  # One by one, so rounding ignores the batching.
            done, taken = done + count, taken + count
        recent = np.concatenate([self.recent, rows[:, -RECENT:]], axis=1)[:, -RECENT:]
        return Curve(done, stride, sums, recent)

    def series(
        self, column: str, *, latest: int | None = None, by_steps: bool = False
    ) -> tuple[Array, Array]:
        """Episode or step numbers, and the column's mean there; over all time or the latest."""
        if latest:
            sums = self.recent[:, -latest:]
            counts = np.ones(sums.shape[1])
        else:
            starts = np.arange(0, self.episodes, self.stride)
            sums, counts = self.sums[:, : len(starts)], np.diff(starts, append=self.episodes)
        spans = sums[COLUMNS.index("steps")] if by_steps else counts
        end = self.total("steps") if by_steps else self.episodes
        return end - spans.sum() + spans.cumsum(), sums[COLUMNS.index(column)] / counts

    def without(self, column: str) -> "Curve":
        """With NaN for what that column holds so far."""
        sums, recent, row = self.sums.copy(), self.recent.copy(), COLUMNS.index(column)
        sums[row, : -(-self.episodes // self.stride)] = recent[row] = np.nan
        return replace(self, sums=sums, recent=recent)

    def episodes_by(self, steps: Array) -> Array:
        """About how many episodes had ended after so many steps."""
        taken, ends = ([0, *self.series("steps", by_steps=by)[0]] for by in (True, False))
        return np.asarray(np.interp(steps, taken, ends))

    def recent_mean(self, column: str, latest: int = 100, since: int = 0) -> float | None:
        """Over those that began at step `since` or later, and have a return: a planner's sweeps
        have none, nor has what a change cut short."""
        returns, steps, values = self.recent[[0, 1, COLUMNS.index(column)], -latest:]
        began = self.total("steps") - steps[::-1].cumsum()[::-1]
        values = values[~np.isnan(returns + values) & (began >= since)]
        return float(values.mean()) if len(values) else None

    def total(self, column: str) -> float:
        return float(self.sums[COLUMNS.index(column)].sum())
