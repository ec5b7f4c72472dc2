"""What a job gives back."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from tuiplay.engine.routes import Route, find_route
from tuiplay.engine.settings import unknown
from tuiplay.engine.storage import Array
from tuiplay.experiments.pieces import MEASURES, Tally
from tuiplay.experiments.plans import Plan
from tuiplay.experiments.statistics import Estimate, Moments, margin
from tuiplay.files import PathLike
from tuiplay.simulation.setups import Setup

TOTALS = (
    "steps",
    "truncated_episodes",
    "overflowed_runs",
    "greedy_ended",
    "greedy_return_if_ended",
)


def _measure(name: str) -> int:
    if name not in MEASURES:
        raise unknown("measure", name, MEASURES)
    return MEASURES.index(name)


def _same(have: object, wanted: object) -> bool:
    """0.1 + 0.2, from `np.arange`, is found as 0.3."""
    if isinstance(have, float) and isinstance(wanted, float):
        return math.isclose(have, wanted)
    return have == wanted


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """All the runs of one combination of settings."""

    setup: Setup
    plan: Plan
    tally: Tally
    arrays: dict[str, Array]

    def __repr__(self) -> str:
        mean, spread = self.estimate()
        return f"<Result {self.settings}: {self.runs} runs, return {mean:.4g} ± {spread:.2g}>"

    @property
    def settings(self) -> dict[str, Any]:
        return self.setup.in_effect

    @property
    def runs(self) -> int:
        return self.tally.scores.runs

    @property
    def episodes(self) -> int:
        return self.plan.episodes

    @property
    def returns(self) -> Array:
        """(runs, episodes): the undiscounted sum of rewards."""
        return self._per_run("returns")

    @property
    def lengths(self) -> Array:
        return self._per_run("lengths")

    @property
    def q(self) -> Array:
        """(runs, states, actions); −inf where a state does not offer the action."""
        return self._per_run("q")

    @property
    def greedy_returns(self) -> Array:
        """(runs, evaluations); −inf where the greedy episode never ended."""
        self._evaluated()
        return self._per_run("greedy_returns")

    @property
    def mean_returns(self) -> Array:
        return self.curve("returns").mean

    @property
    def mean_lengths(self) -> Array:
        return self.curve("lengths").mean

    @property
    def evaluated_episodes(self) -> Array:
        every = self._evaluated()
        return np.arange(every, self.episodes + 1, every)

    @property
    def greedy_ended_shares(self) -> Array:
        """At each evaluation, the share of runs whose greedy episode ended."""
        self._evaluated()
        return np.asarray(self.tally.counts["curve_ended"] / self.runs)

    @property
    def mean_greedy_returns(self) -> Array:
        """At each evaluation, the mean over those runs; NaN if there were none."""
        self._evaluated()
        ended = self.tally.counts["curve_ended"]
        return np.where(ended, self.tally.counts["curve_greedy"] / np.maximum(ended, 1), np.nan)

    @property
    def steps(self) -> int:
        return int(self.tally.counts["steps"])

    @property
    def truncated_episodes(self) -> int:
        return int(self.tally.counts["truncated"])

    @property
    def overflowed_runs(self) -> int:
        """Runs whose Q-values stopped being finite numbers."""
        return int(self.tally.counts["overflowed"])

    @property
    def greedy_ended(self) -> float:
        """The share of runs in which one greedy episode, after the last update, ended."""
        return float(self.tally.counts["ended"] / self.runs)

    @property
    def greedy_return_if_ended(self) -> float:
        """The mean return of those episodes; NaN if there were none."""
        ended = self.tally.counts["ended"]
        return float(self.tally.counts["greedy"] / ended) if ended else math.nan

    @property
    def route(self) -> Route:
        """The greedy route of run 0, in the world's last phase."""
        q = self.arrays["q"][0]
        mdp = self.setup.world.phases[-1].mdp
        return find_route(mdp, q, self.setup.settings.initial_q)

    def estimate(self, measure: str = "return") -> Estimate:
        """Per episode: "return", "final_return" (the last 100 episodes), "steps" or "falls"."""
        scores, index = self.tally.scores, _measure(measure)
        return Estimate(float(scores.mean[index]), float(scores.margin[index]))

    def curve(self, name: str) -> Moments:
        if name not in self.tally.curves:
            raise ValueError("curves were not kept: pass keep='curves' or keep='runs'")
        return self.tally.curves[name]

    def save(self, path: PathLike) -> None:
        """Write CSV, JSON or NPZ, by the extension."""
        Sweep((self,), None).save(path)

    def plot(self, path: PathLike) -> None:
        """Write PNG, SVG or PDF, by the extension."""
        Sweep((self,), None).plot(path)

    def summary(self) -> dict[str, Any]:
        summary: dict[str, Any] = {"episodes": self.episodes, "runs": self.runs}
        for measure in MEASURES:
            summary[f"mean_{measure}"], summary[f"{measure}_margin"] = self.estimate(measure)
        return summary | {name: getattr(self, name) for name in TOTALS}

    def _per_run(self, name: str) -> Array:
        if self.plan.keep != "runs":
            raise ValueError(f"{name} of each run were not kept: pass keep='runs'")
        return self.arrays[name]

    def _evaluated(self) -> int:
        if not self.plan.evaluate_every:
            raise ValueError("the greedy policy was not evaluated on the way: pass evaluate_every")
        return self.plan.evaluate_every


@dataclass(frozen=True, eq=False)
class Sweep:
    """One Result for each combination. Run k of each has the same seed."""

    results: tuple[Result, ...]
    paired: Moments | None

    def __iter__(self) -> Iterator[Result]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.results)

    def __getitem__(self, index: int) -> Result:
        return self.results[index]

    def find(self, **settings: Any) -> Result:
        """The one result with these settings."""
        found = [
            each
            for each in self
            if all(_same(each.settings.get(name), value) for name, value in settings.items())
        ]
        if len(found) != 1:
            raise ValueError(f"{len(found)} results have the settings {settings}: see table()")
        return found[0]

    def table(self) -> list[dict[str, Any]]:
        """One row of settings and totals for each result, ready for `pandas.DataFrame`."""
        return [each.settings | each.summary() for each in self]

    def best(self, measure: str = "return") -> Result:
        sign = -1 if measure in ("steps", "falls") else 1
        return max(
            self, key=lambda each: (not each.overflowed_runs, sign * each.estimate(measure).mean)
        )

    def difference(self, a: Result, b: Result, measure: str = "return") -> Estimate:
        """a − b, paired run by run. If it does not exclude zero, they cannot be told apart."""
        if self.paired is None:
            return Estimate(math.nan, math.nan)
        i, j, index = self.results.index(a), self.results.index(b), _measure(measure)
        mean, products = self.paired.mean[index], self.paired.squares[index]
        squares = products[i, i] + products[j, j] - 2 * products[i, j]
        return Estimate(float(mean[i] - mean[j]), float(margin(squares, self.paired.runs)))

    def save(self, path: PathLike) -> None:
        """Write CSV, JSON or NPZ, by the extension."""
        from tuiplay.experiments.export import export

        export(self.results, path)

    def plot(self, path: PathLike) -> None:
        """Write PNG, SVG or PDF, by the extension."""
        from tuiplay.experiments.charting import chart_of
        from tuiplay.experiments.slides import draw

        draw(chart_of(self.results), path)
