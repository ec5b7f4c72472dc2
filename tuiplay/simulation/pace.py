"""How long interpreted work still has to go."""

import time
from bisect import bisect_right
from typing import NamedTuple


class Mark(NamedTuple):
    time: float
    share_done: float
    time_left: float


class Pace:
    def __init__(self) -> None:
        self._marks = [Mark(time.perf_counter(), 0.0, 0.0)]

    @property
    def elapsed(self) -> float:
        return time.perf_counter() - self._marks[0].time

    def time_left(self, share_done: float) -> float:
        """The least estimate of the latter half of the time so far.

        The first episodes are the longest, and one stall must not be taken for a long job.
        """
        now, begun = time.perf_counter(), self._marks[0].time
        middle = bisect_right(self._marks, (begun + now) / 2, key=lambda mark: mark.time)
        then, *since = self._marks[middle - 1 :]
        rate = (share_done - then.share_done) / max(now - then.time, 1e-9)
        # While nothing finishes, it is as likely to be in its second half as in its first.
        left = (1 - share_done) / rate if rate > 0 else now - begun
        if now - self._marks[-1].time > 0.1 * (now - begun):
            self._marks.append(Mark(now, share_done, left))
        return min([left, *(mark.time_left for mark in since)])
