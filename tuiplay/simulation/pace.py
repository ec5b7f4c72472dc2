"""How long interpreted work still has to go."""

import time
from bisect import bisect_right


class Pace:
    def __init__(self) -> None:
        self._times, self._shares = [time.perf_counter()], [0.0]

    def time_left(self, share_done: float) -> float:
        """At the rate of the latter half of the time so far: the first episodes are the longest."""
        now = time.perf_counter()
        then = bisect_right(self._times, (self._times[0] + now) / 2) - 1
        if now - self._times[-1] > 0.1 * (now - self._times[0]):
            self._shares.append(share_done)
            self._times.append(now)
        rate = (share_done - self._shares[then]) / max(now - self._times[then], 1e-9)
        # While nothing finishes, it is as likely to be in its second half as in its first.
        return (1 - share_done) / rate if rate > 0 else now - self._times[0]
