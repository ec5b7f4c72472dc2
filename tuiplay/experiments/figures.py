"""The book's figures: each is a file in `book/` that names ordinary sweeps and how to draw them."""

import math
import tomllib
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from tuiplay.engine.core.record import counted
from tuiplay.engine.core.settings import canonical, count, unknown
from tuiplay.engine.storage import Array
from tuiplay.experiments import FIGURES
from tuiplay.experiments.chart_data import Chart, Series
from tuiplay.experiments.jobs import Job
from tuiplay.experiments.plans import MAX_RUNS, Plan, make_plan
from tuiplay.experiments.result_charts import label_of, sweep_chart
from tuiplay.experiments.results import Exportable, Result, Sweep
from tuiplay.experiments.slides import draw
from tuiplay.experiments.statistics import Moments
from tuiplay.files import PathLike
from tuiplay.rules.setup import varied


@dataclass(frozen=True)
class Figure:
    name: str
    title: str
    draw: str
    x_label: str
    y_label: str
    sweeps: list[dict[str, Any]]
    y_range: list[float] | None = None
    ceiling: float = math.inf
    first_episode: int = 1
    steps: int = 0
    levels: dict[str, float] | None = None

    def plans(self, runs: Any = None) -> list[Plan]:
        """`runs` replaces the largest number of runs, and caps the others."""
        most = max(each["runs"] for each in self.sweeps)
        wanted = most if runs is None else count("runs", runs, 1, MAX_RUNS)
        return [
            make_plan(
                **each | {"runs": wanted if each["runs"] == most else min(wanted, each["runs"])}
            )
            for each in self.sweeps
        ]

    def chart(self, sweeps: Sequence[Sweep]) -> Chart:
        series: list[Series] = []
        for part, sweep in enumerate(sweeps):
            if self.draw == "return by alpha" and len(sweep):
                span = f", {sweep[0].episodes:,} episodes"
                found = sweep_chart(sweep.results, "alpha", "return").series
                series += (replace(s, label=s.label + span, dashed=part == 0) for s in found)
            else:
                names = varied([each.setup for each in sweep])
                for colour, result in enumerate(sweep):
                    drawn = _CURVES[self.draw](result, self.steps)
                    x, y, margin = (each[self.first_episode - 1 :] for each in drawn)
                    label = label_of(result.setup, names)
                    series.append(Series(label, x, y, colour, band=(y - margin, y + margin)))
        phases = [phase for each in sweeps[0].results[:1] for phase in each.setup.world.phases[1:]]
        return Chart(
            self.title,
            self.x_label,
            self.y_label,
            tuple(series),
            (self.y_range[0], self.y_range[1]) if self.y_range else None,
            ceiling=self.ceiling,
            levels=tuple((self.levels or {}).items()),
            marks=tuple(("the maze changes", phase.step) for phase in phases),
        )


Drawn = tuple[Array, Array, Array]


def _left_share(result: Result, steps: int) -> Drawn:
    """Going left takes two steps, and going right one."""
    x, length, margin, _ = result.measure("length")
    return x, 100 * (length - 1), 100 * margin


def _episodes_by_step(result: Result, _: int) -> Drawn:
    return result.mean_lengths.cumsum(), np.arange(1.0, result.episodes + 1), np.zeros(1)


def _reward_by_step(result: Result, steps: int) -> Drawn:
    """In the mazes only the goal pays, so an episode's return arrives with its last step."""
    x = np.arange(0, steps + 1, 10)
    totals = [
        np.concatenate([[0], returns.cumsum()])[np.searchsorted(lengths.cumsum(), x, "right")]
        for returns, lengths in zip(result.returns[: result.runs], result.lengths, strict=False)
    ]
    moments = Moments.of(np.array(totals))
    return x, moments.mean, moments.margin


_CURVES: dict[str, Callable[[Result, int], Drawn]] = {
    "returns": lambda result, _: result.measure("return")[:3],
    "lengths": lambda result, _: result.measure("length")[:3],
    "left share": _left_share,
    "episodes by step": _episodes_by_step,
    "reward by step": _reward_by_step,
}


def load_figure(name: str) -> Figure:
    if not isinstance(name, str) or canonical(name) not in FIGURES:
        raise unknown("figure", name, FIGURES)
    path = Path(__file__).with_name("book") / f"{canonical(name)}.toml"
    return Figure(canonical(name), **tomllib.loads(path.read_text("utf-8")))


@dataclass(frozen=True)
class Reproduction(Exportable):
    figure: Figure
    sweeps: list[Sweep]

    @property
    def results(self) -> list[Result]:
        return [result for sweep in self.sweeps for result in sweep]

    @cached_property
    def chart(self) -> Chart:
        return self.figure.chart(self.sweeps)

    @property
    def _all(self) -> Sequence[Result]:
        return self.results

    def __repr__(self) -> str:
        return f"<Reproduction of {self.figure.name}: {counted(len(self.results), 'result')}>"

    def plot(self, path: PathLike | None = None, measure: str | None = None) -> Any:
        """The book's figure, unless a `measure` is asked for."""
        return super().plot(path, measure) if measure else draw(self.chart, path)


def reproduce(
    name: str,
    *,
    runs: int | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Callable[[float], None] | None = None,
) -> Reproduction:
    """A figure of Sutton and Barto's, at full size unless `runs` says otherwise."""
    figure = load_figure(name)
    parts = [Job(plan, jobs, executor) for plan in figure.plans(runs)]

    def report(_: float) -> None:
        if progress:
            progress(sum(job.monitor.share_done for job in parts) / len(parts))

    return Reproduction(figure, [job.run(report) for job in parts])
