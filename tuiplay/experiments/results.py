"""What a job gives back."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from tuiplay.engine.core.record import counted
from tuiplay.engine.parts.prediction import BEHAVIOUR, POLICY
from tuiplay.engine.probes.measure import curve_name
from tuiplay.engine.world import World
from tuiplay.experiments.export import dataframe, export
from tuiplay.experiments.judgement import JUDGED
from tuiplay.experiments.result_charts import chart_of
from tuiplay.experiments.runs import Runs, score_index
from tuiplay.experiments.scores import lower_is_better
from tuiplay.experiments.slides.drawing import draw
from tuiplay.experiments.statistics import Estimate, Moments, Samples
from tuiplay.files import PathLike
from tuiplay.rules.loading import is_live_rule, load_algorithm
from tuiplay.rules.rivals import varied

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _same(have: object, wanted: object) -> bool:
    """0.1 + 0.2, from `np.arange`, is found as 0.3."""
    if isinstance(have, float) and isinstance(wanted, float):
        return math.isclose(have, wanted)
    return have == wanted


class Exportable:
    """What a result, a sweep and a figure of the book can all be turned into."""

    @property
    def _all(self) -> Sequence["Result"]:
        raise NotImplementedError

    def table(self) -> list[dict[str, Any]]:
        """One row of settings and totals for each result, ready for `pandas.DataFrame`."""
        return [{**each.setup.told, **each.summary()} for each in self._all]

    def to_dataframe(self, keep: str | None = None) -> Any:
        """The rows of the CSV file. `keep` asks for less detail: "curves" or "summary"."""
        return dataframe(self._all, keep)

    def save(self, path: PathLike) -> None:
        """Write CSV, JSON or NPZ, by the extension."""
        export(self._all, path)

    def plot(
        self, path: PathLike | None = None, measure: str | None = None, *, curves: bool = False
    ) -> "Figure":
        """A Matplotlib figure: means over runs, with 95% intervals.

        With a `path`, it is written as PNG, SVG or PDF. A `measure` other than "return" and
        "length" must have been among the job's `measures`. A setting with three values or
        more is the x-axis, unless `curves` are asked for.
        """
        chart = chart_of(self._all, measure, curves)
        ended = any(each.tally.counts["episodes"] for each in self._all)
        if not (ended or any(np.isfinite(each.y).any() for each in chart.series)):
            raise ValueError(
                "no episode finished, so there is nothing to plot: "
                "lower max_steps, or pass measures=['reward']"
            )
        return draw(chart, path)


class Result(Runs, Exportable):
    @property
    def _all(self) -> Sequence["Result"]:
        return (self,)


@dataclass(frozen=True, eq=False)
class Sweep(Exportable):
    """One Result for each combination. Run k of each has the same seed."""

    results: tuple[Result, ...]
    paired: Moments | Samples | None

    def __repr__(self) -> str:
        names = ", ".join(varied([each.setup for each in self]))
        runs = f", {counted(self[0].runs, 'run')} each" if self.results else ""
        return f"<Sweep of {counted(len(self), 'result')}{f' over {names}' * bool(names)}{runs}>"

    @property
    def _all(self) -> Sequence[Result]:
        return self.results

    @cached_property
    def _places(self) -> dict[Result, int]:
        return {result: k for k, result in enumerate(self.results)}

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

    def best(self, measure: str | None = None, **settings: Any) -> Result:
        """Among those with these settings. Results in different worlds have no one best."""
        if not (found := self._having(settings)):
            raise ValueError(f"no result has the settings {settings}: see table()")
        if len(worlds := dict.fromkeys(each.setup.world for each in found)) > 1:
            example = f"best(world={next(iter(worlds)).name!r})"
            raise ValueError(f"each of these {len(worlds)} worlds has its own best: ask {example}")
        return Sweep(tuple(found), None).ranked(measure)[0]

    def _score(self, measure: str | None) -> str:
        """By default, the first measure that was asked for, or else the return."""
        asked = self.results and self[0].plan.asked
        return curve_name(measure or (self[0].plan.score if asked else "return"))

    def ranked(self, measure: str | None = None) -> list[Result]:
        """From the best. Those that overflowed, or have no such score, come last."""
        score = self._score(measure)
        sign = 1 if lower_is_better(score) else -1

        def rank(result: Result) -> tuple[bool, bool, float]:
            mean = result.estimate(score).mean
            return bool(result.overflowed_runs), math.isnan(mean), sign * mean

        return sorted(self, key=rank)

    def _having(self, settings: dict[str, Any]) -> list[Result]:
        wanted, found = dict(settings), list(self)
        if isinstance(wanted.get("world"), World):
            wanted["world"] = wanted["world"].name
        for each in (POLICY, BEHAVIOUR):
            if each.name in wanted and not isinstance(wanted[each.name], str | int | float):
                wanted[each.name] = each.parse(wanted[each.name])
        if is_live_rule(wanted.get("algo")):
            source = load_algorithm(wanted.pop("algo")).source
            found = [each for each in found if each.setup.algorithm.source == source]
        return [
            each
            for each in found
            if all(_same(each.settings.get(name), value) for name, value in wanted.items())
        ]

    def difference(self, a: Result, b: Result, measure: str | None = None) -> Estimate:
        """a − b, paired run by run. If it does not exclude zero, they cannot be told apart."""
        if (measure := self._score(measure)) in JUDGED:
            runs = min(a.judged_runs, b.judged_runs)
            return Estimate.of(a.judged(measure)[:runs] - b.judged(measure)[:runs])
        if self.paired is None or a.lacks(measure) or b.lacks(measure):
            return Estimate(math.nan, math.nan)
        if a not in self._places or b not in self._places:
            raise ValueError("both results must be of this sweep")
        return self.paired.gap(score_index(a.plan, measure), self._places[a], self._places[b])
