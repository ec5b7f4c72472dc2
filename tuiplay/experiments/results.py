"""What a job gives back."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tuiplay.engine.core.settings import unknown
from tuiplay.engine.probes import measures
from tuiplay.engine.routes import Route, find_route
from tuiplay.engine.storage import Array
from tuiplay.engine.world import Phase
from tuiplay.experiments.judgement import JUDGED, is_exact, judge
from tuiplay.experiments.plans import Plan, curve_name
from tuiplay.experiments.scores import lower_is_better
from tuiplay.experiments.statistics import Estimate, Moments, margin
from tuiplay.experiments.tallies import Tally
from tuiplay.files import PathLike
from tuiplay.rules.setup import Setup

TOTALS = ("steps", "truncated_episodes", "overflowed_runs", "judged_runs", "greedy_sampled")


class Measured(NamedTuple):
    """A measure after each episode or, with a budget of steps, after steps."""

    x: Array
    mean: Array
    margin: Array
    values: Any
    """(runs, points), if each run's were kept."""


def _score(plan: Plan, name: str) -> int:
    name = "steps" if name == "length" else name
    if name.removeprefix("final_") in measures.NAMES and name not in plan.scores:
        raise ValueError(
            f"{name} was not measured: pass measures=[{name.removeprefix('final_')!r}]"
        )
    if name not in plan.scores:
        raise unknown("measure", name, (*plan.scores, *JUDGED))
    return plan.scores.index(name)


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
        """In each run. With a budget of steps, the mean number that were finished."""
        return round(int(self.tally.counts["episodes"]) / self.runs)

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
    def v(self) -> Array:
        """(runs, states); 0 where the agent never decides."""
        return self._per_run("v")

    @property
    def greedy_returns(self) -> Array:
        """(judged runs, evaluations)"""
        return self._on_the_way("greedy_return")

    @property
    def greedy_successes(self) -> Array:
        return self._on_the_way("greedy_success")

    @property
    def mean_returns(self) -> Array:
        return self.curve("return").mean

    @property
    def mean_lengths(self) -> Array:
        return self.curve("length").mean

    @property
    def evaluated_episodes(self) -> Array:
        every = self._evaluated()
        return np.arange(every, self.plan.length + 1, every)

    @property
    def mean_greedy_returns(self) -> Array:
        return np.asarray(self.greedy_returns.mean(axis=0))

    @property
    def mean_greedy_successes(self) -> Array:
        return np.asarray(self.greedy_successes.mean(axis=0))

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
    def judged_runs(self) -> int:
        """The greedy measures are of so many of the first runs."""
        return min(self.runs, self.plan.kept_runs("policies"))

    @property
    def greedy_sampled(self) -> bool:
        """Whether the world is too large for the greedy measures to be exact."""
        return not is_exact(self.setup.world)

    @property
    def route(self) -> Route:
        """The greedy route of run 0, in the world as it stood at that run's end."""
        return find_route(self.phase.mdp, self.arrays["q"][0], self.setup.settings.initial_q)

    @property
    def phase(self) -> Phase:
        return self.setup.world.phases[int(self.arrays["phases"][0])]

    def estimate(self, measure: str = "return") -> Estimate:
        """Per episode: "return", "final_return" (the last 100 episodes), "steps" or "falls".

        Of the final greedy policy, within the step limit: "greedy_success" or "greedy_return".
        """
        if measure in JUDGED:
            return Estimate.of(self.judged(measure))
        scores, index = self.tally.scores, _score(self.plan, measure)
        return Estimate(float(scores.mean[index]), float(scores.margin[index]))

    def judged(self, measure: str) -> Array:
        """A greedy measure, for each judged run."""
        return self._judgement[:, JUDGED.index(measure)]

    @cached_property
    def _judgement(self) -> Array:
        runs = np.arange(self.judged_runs)
        if self.overflowed_runs:
            return np.full((len(runs), len(JUDGED)), np.nan)
        return judge(self.setup, self.arrays["policies"][runs], self.arrays["phases"][runs], runs)

    def _on_the_way(self, measure: str) -> Array:
        self._evaluated()
        return self.arrays["judged"][: self.judged_runs, :, JUDGED.index(measure)]

    def measure(self, name: str) -> Measured:
        _score(self.plan, name := curve_name(name))
        curve = self.curve(name)
        usual = {"return": "returns", "length": "lengths"}.get(name, "")
        values = self.arrays.get(name, self.arrays.get(usual))
        return Measured(self.plan.x, curve.mean, curve.margin, values)

    def curve(self, name: str) -> Moments:
        if self.tally.curves and name not in self.tally.curves:
            raise ValueError(f"{name} has no curve: ask estimate({name!r})")
        if name not in self.tally.curves:
            raise ValueError("curves were not kept: pass keep='curves' or keep='runs'")
        return self.tally.curves[name]

    def save(self, path: PathLike) -> None:
        """Write CSV, JSON or NPZ, by the extension."""
        Sweep((self,), None).save(path)

    def plot(self, path: PathLike, measure: str | None = None) -> None:
        """Write PNG, SVG or PDF, by the extension."""
        Sweep((self,), None).plot(path, measure)

    @property
    def budget(self) -> dict[str, int]:
        return {"episodes" if self.plan.unit == "episode" else "steps_per_run": self.plan.length}

    def summary(self) -> dict[str, Any]:
        summary: dict[str, Any] = self.budget | {"runs": self.runs}
        for measure in (*self.plan.scores, *JUDGED):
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
        found = self._having(settings)
        if len(found) != 1:
            raise ValueError(f"{len(found)} results have the settings {settings}: see table()")
        return found[0]

    def table(self) -> list[dict[str, Any]]:
        """One row of settings and totals for each result, ready for `pandas.DataFrame`."""
        return [each.settings | each.summary() for each in self]

    def best(self, measure: str = "return", **settings: Any) -> Result:
        """Among those with these settings. Results in different worlds have no one best."""
        found, sign = self._having(settings), -1 if lower_is_better(measure) else 1
        if not found:
            raise ValueError(f"no result has the settings {settings}: see table()")
        if len(worlds := dict.fromkeys(each.setup.world for each in found)) > 1:
            example = f"best(world={next(iter(worlds)).name!r})"
            raise ValueError(f"each of these {len(worlds)} worlds has its own best: ask {example}")
        return max(
            found, key=lambda each: (not each.overflowed_runs, sign * each.estimate(measure).mean)
        )

    def _having(self, settings: dict[str, Any]) -> list[Result]:
        return [
            each
            for each in self
            if all(_same(each.settings.get(name), value) for name, value in settings.items())
        ]

    def difference(self, a: Result, b: Result, measure: str = "return") -> Estimate:
        """a − b, paired run by run. If it does not exclude zero, they cannot be told apart."""
        if measure in JUDGED:
            runs = min(a.judged_runs, b.judged_runs)
            return Estimate.of(a.judged(measure)[:runs] - b.judged(measure)[:runs])
        if self.paired is None:
            return Estimate(math.nan, math.nan)
        i, j, index = self.results.index(a), self.results.index(b), _score(a.plan, measure)
        mean, products = self.paired.mean[index], self.paired.squares[index]
        squares = products[i, i] + products[j, j] - 2 * products[i, j]
        return Estimate(float(mean[i] - mean[j]), float(margin(squares, self.paired.runs)))

    def save(self, path: PathLike) -> None:
        """Write CSV, JSON or NPZ, by the extension."""
        from tuiplay.experiments.export import export

        export(self.results, path)

    def plot(self, path: PathLike, measure: str | None = None) -> None:
        """Write PNG, SVG or PDF, by the extension."""
        from tuiplay.experiments.result_charts import chart_of
        from tuiplay.experiments.slides import draw

        draw(chart_of(self.results, measure), path)
