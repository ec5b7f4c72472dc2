"""The sweep that the Sweep screen sets up and runs."""

from collections.abc import Sequence
from copy import copy
from typing import Any

from tuiplay.engine.core.algorithm import Algorithm, setting_named
from tuiplay.experiments.chart_data import Chart, setting_words
from tuiplay.experiments.figures import load_figure
from tuiplay.experiments.plans import Plan, make_plan, values_of
from tuiplay.experiments.result_charts import sweep_chart
from tuiplay.experiments.results import Result
from tuiplay.rules.setup import Setup, run_command
from tuiplay.ui.state.background import Background

OWN = "your own"


class Bench:
    def __init__(self, base: Setup, algorithms: Sequence[Algorithm]) -> None:
        self.base, self.algorithms = base, list(algorithms)
        self.preset = OWN
        self._vary("alpha")
        self.episodes, self.runs = 100, 1000
        self.figure_runs: int | None = None
        self.measure = base.world.curve
        self.work: Background | None = None
        self.ran: Bench = self
        """The bench as it was when `work` started, which is what the results belong to."""

    @property
    def setups(self) -> list[Setup]:
        return [self.base.but(algo=algorithm) for algorithm in self.algorithms]

    @property
    def sweepable(self) -> list[str]:
        declared = [(s, each) for s in self.setups for each in s.algorithm.settings.values()]
        return list(
            {each.name: 0 for s, each in declared if each.range_to_sweep and s.uses(each.name)}
        )

    def _vary(self, name: str) -> None:
        self.setting = name if name in self.sweepable else self.sweepable[0]
        self.values = setting_named(self.setting, *self.algorithms).range_to_sweep

    @property
    def fixed(self) -> dict[str, Any]:
        chosen = {name: value for setup in self.setups for name, value in setup.unusual.items()}
        return {name: value for name, value in chosen.items() if name != self.setting}

    def change(self, name: str, value: Any) -> None:
        if name == "values":
            if None in values_of(self.setting, value.split(), *self.algorithms):
                raise ValueError("give numbers, or a range such as 0:0.2:0.02")
            self.values = " ".join(value.split())
        else:
            setattr(self, name, value)
        if name == "preset":
            self.figure_runs = None
        if name == "setting" or self.setting not in self.sweepable:
            self._vary(value if name == "setting" else "alpha")

    def follow(self, base: Setup) -> None:
        if base.world.curve != self.base.world.curve:
            self.measure = base.world.curve
        self.change("base", base)

    @property
    def outdated(self) -> bool:
        """Whether the results are of another sweep than the one that is set up now."""
        return bool(self.work) and self._recipe() != self.ran._recipe()

    @property
    def words(self) -> str:
        if self.preset != OWN:
            return load_figure(self.preset).title
        used = {k: v for setup in self.setups for k, v in setup.in_effect.items()}
        names = dict.fromkeys(["epsilon", "alpha", "gamma", *self.fixed])
        parts = [
            self.base.world.title,
            ", ".join(each.title for each in self.algorithms),
            setting_words(self.setting, self.values),
            *(setting_words(k, used[k]) for k in names if k in used and k != self.setting),
            f"{self.runs:,} runs of {self.episodes:,} episodes",
        ]
        return " · ".join(parts)

    def _recipe(self) -> tuple[Any, ...]:
        if self.preset != OWN:
            return self.preset, self.figure_runs
        swept = self.setting, values_of(self.setting, self.values.split())
        return self.base.world, set(self.algorithms), self.fixed, swept, self.episodes, self.runs

    def plans(self) -> list[Plan]:
        if self.preset != OWN:
            return load_figure(self.preset).plans(self.figure_runs)
        settings = self.fixed | {self.setting: self.values.split()}
        sizes = {"episodes": self.episodes, "runs": self.runs, "keep": "summary"}
        return [make_plan(self.base.world, self.algorithms, **sizes, **settings)]

    def started(self) -> "Bench":
        """A bench that runs this sweep. This one keeps its results, for an undo."""
        other = copy(self)
        other.work, other.ran = Background(self.plans()), copy(self)
        other.ran.work, other.ran.ran = None, other.ran  # Or it would hold every earlier sweep.
        return other

    def halt(self) -> None:
        if self.work:
            self.work.cancel()

    @property
    def results(self) -> list[Result]:
        return [result for sweep in self.work.sweeps for result in sweep] if self.work else []

    def chart(self) -> Chart | None:
        if not (self.work and (results := self.results)):
            return None
        if self.ran.preset == OWN:
            return sweep_chart(results, self.ran.setting, self.measure)
        return load_figure(self.ran.preset).chart(self.work.sweeps)

    def command(self, world_name: str) -> str:
        if self.preset != OWN:
            return f"tuiplay reproduce {self.preset}" + f" --runs {self.figure_runs}" * bool(
                self.figure_runs
            )
        options = [(self.setting, each) for each in self.values.split()] + list(self.fixed.items())
        options += ("episodes", self.episodes), ("runs", self.runs)
        return run_command(world_name, [each.name for each in self.algorithms], options)
