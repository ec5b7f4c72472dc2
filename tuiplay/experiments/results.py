"""What a job gives back."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from tuiplay.experiments.export import export
from tuiplay.experiments.judgement import JUDGED
from tuiplay.experiments.result_charts import chart_of
from tuiplay.experiments.runs import Runs, score_index
from tuiplay.experiments.scores import lower_is_better
from tuiplay.experiments.slides import draw
from tuiplay.experiments.statistics import Estimate, Moments, margin
from tuiplay.files import PathLike


def _same(have: object, wanted: object) -> bool:
    """0.1 + 0.2, from `np.arange`, is found as 0.3."""
    if isinstance(have, float) and isinstance(wanted, float):
        return math.isclose(have, wanted)
    return have == wanted


class Result(Runs):
    def save(self, path: PathLike) -> None:
        """Write CSV, JSON or NPZ, by the extension."""
        Sweep((self,), None).save(path)

    def plot(self, path: PathLike, measure: str | None = None) -> None:
        """Write PNG, SVG or PDF, by the extension."""
        Sweep((self,), None).plot(path, measure)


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
        i, j, index = self.results.index(a), self.results.index(b), score_index(a.plan, measure)
        mean, products = self.paired.mean[index], self.paired.squares[index]
        squares = products[i, i] + products[j, j] - 2 * products[i, j]
        return Estimate(float(mean[i] - mean[j]), float(margin(squares, self.paired.runs)))

    def save(self, path: PathLike) -> None:
        """Write CSV, JSON or NPZ, by the extension."""
        export(self.results, path)

    def plot(self, path: PathLike, measure: str | None = None) -> None:
        """Write PNG, SVG or PDF, by the extension."""
        draw(chart_of(self.results, measure), path)
