"""`tuiplay.reproduce`: running the sweeps that a module of `book/` names, and drawing them."""

import importlib
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property
from types import ModuleType
from typing import Any

from tuiplay.engine.core.record import counted
from tuiplay.engine.core.settings import canonical, count, unknown
from tuiplay.experiments import FIGURES
from tuiplay.experiments.jobs import Job
from tuiplay.experiments.planning import MAX_RUNS, make_plan
from tuiplay.experiments.plans import Plan
from tuiplay.experiments.results import Exportable, Result, Sweep
from tuiplay.experiments.sheet_data import Panel, Sheet
from tuiplay.experiments.slides.drawing import draw
from tuiplay.files import PathLike


@dataclass(frozen=True)
class Figure:
    name: str
    module: ModuleType

    @property
    def title(self) -> str:
        return str(self.module.__doc__).partition("\n")[0]

    @property
    def note(self) -> str:
        return " ".join(str(self.module.__doc__).partition("\n")[2].split())

    @property
    def sweeps(self) -> list[dict[str, Any]]:
        return list(getattr(self.module, "SWEEPS", ()))

    @property
    def runs(self) -> int:
        return max((each.get("runs", 1) for each in self.sweeps), default=1)

    def plans(self, runs: Any = None) -> list[Plan]:
        """`runs` replaces the largest number of runs, and caps the others."""
        wanted = self.runs if runs is None else count("runs", runs, 1, MAX_RUNS)
        sizes = (each.get("runs", 1) for each in self.sweeps)
        sizes = (wanted if size == self.runs > 1 else min(wanted, size) for size in sizes)
        return [make_plan(**each | {"runs": k}) for each, k in zip(self.sweeps, sizes, strict=True)]

    def sheet(self, sweeps: Sequence[Sweep]) -> Sheet:
        panels = tuple(self.module.panels(*sweeps))
        return Sheet(self.title, panels, getattr(self.module, "COLUMNS", 0), self.note)


def load_figure(name: str) -> Figure:
    numbered = [each for each in FIGURES if each.partition("-")[2] == name]
    if len(numbered) > 1:
        raise ValueError(f"the book has both {' and '.join(numbered)}: name one")
    name = numbered[0] if numbered else name
    if not isinstance(name, str) or canonical(name) not in FIGURES:
        raise unknown("figure", name, FIGURES)
    stem = FIGURES[canonical(name)].stem
    return Figure(canonical(name), importlib.import_module(f"tuiplay.experiments.book.{stem}"))


@dataclass(frozen=True)
class Reproduction(Exportable):
    figure: Figure
    sweeps: list[Sweep]

    @property
    def results(self) -> list[Result]:
        return [result for sweep in self.sweeps for result in sweep]

    @cached_property
    def sheet(self) -> Sheet:
        return self.figure.sheet(self.sweeps)

    @property
    def panels(self) -> tuple[Panel, ...]:
        return self.sheet.panels

    @property
    def chart(self) -> Any:
        """The first panel."""
        return replace(self.panels[0], title=self.panels[0].title or self.figure.title)

    @property
    def _all(self) -> Sequence[Result]:
        if not self.results:
            raise ValueError(f"{self.figure.name} is worked out, and has no runs: see its panels")
        return self.results

    def __repr__(self) -> str:
        return f"<Reproduction of {self.figure.name}: {counted(len(self.results), 'result')}>"

    def plot(
        self, path: PathLike | None = None, measure: str | None = None, *, curves: bool = False
    ) -> Any:
        """The book's figure, unless a `measure` or `curves` are asked for."""
        own = measure or curves
        return super().plot(path, measure, curves=curves) if own else draw(self.sheet, path)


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
