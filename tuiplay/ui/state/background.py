"""Jobs that run while the screen stays live."""

import threading
from collections.abc import Sequence
from concurrent.futures import CancelledError

from tuiplay.experiments.figures import Figure
from tuiplay.experiments.jobs import Job
from tuiplay.experiments.plans import Plan
from tuiplay.experiments.results import Sweep
from tuiplay.experiments.sheet_data import Sheet


class Background:
    def __init__(self, plans: Sequence[Plan], figure: Figure | None = None) -> None:
        self.jobs = [Job(plan) for plan in plans]
        self.figure = figure
        self.sheet: Sheet | None = None
        """The figure, once it is done."""
        self.failure: Exception | None = None
        self.cancelled = False
        self.judged: list[Sweep] = []
        """The results as they were when `judge` last looked."""
        self.all_judged = False
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        return self._thread.is_alive() and not self.cancelled

    @property
    def share_done(self) -> float:
        shares = [job.monitor.share_done for job in self.jobs] or [bool(self.sheet)]
        return sum(shares) / len(shares)

    @property
    def sweeps(self) -> list[Sweep]:
        return [job.so_far for job in self.jobs]

    def judge(self) -> None:
        """Work out the greedy measures of the results so far: call it off the UI's thread."""
        over, sweeps = not self.running, self.sweeps
        for result in (result for sweep in sweeps for result in sweep):
            result.estimate("greedy_success")
        self.judged, self.all_judged = sweeps, over

    def cancel(self) -> None:
        self.cancelled = self.running or self.cancelled
        for job in self.jobs:
            job.cancel()

    def _work(self) -> None:
        try:
            for job in self.jobs:
                job.run()
            self.sheet = self.figure.sheet(self.sweeps) if self.figure else None
        except CancelledError:
            pass
        except Exception as failure:
            self.failure = failure
