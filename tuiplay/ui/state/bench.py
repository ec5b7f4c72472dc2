"""The sweep that the Sweep screen sets up and runs."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from typing import Any

from tuiplay.engine.core.algorithm import Algorithm, setting_named
from tuiplay.engine.core.record import counted
from tuiplay.engine.core.settings import Setting
from tuiplay.engine.probes import measures
from tuiplay.engine.probes.measure import curve_name
from tuiplay.engine.world import World
from tuiplay.experiments.chart_data import Chart, setting_words
from tuiplay.experiments.figures import load_figure
from tuiplay.experiments.judgement import JUDGED
from tuiplay.experiments.planning import make_plan, values_of
from tuiplay.experiments.plans import SCORES, Plan
from tuiplay.experiments.result_charts import curves_chart, sweep_chart
from tuiplay.experiments.results import Result, Sweep
from tuiplay.experiments.scores import is_of_values, probe_of
from tuiplay.experiments.sheet_data import Sheet
from tuiplay.rules.featuring import choices_in
from tuiplay.rules.fit import carried
from tuiplay.rules.rivals import episode_word, usual_curve
from tuiplay.rules.setup import Setup
from tuiplay.rules.shell import run_command
from tuiplay.ui.state.background import Background

MAX_VALUES = 1000
OWN = "your own"
CHOSEN = (
    "preset",
    "setting",
    "values",
    "unit",
    "episodes",
    "steps",
    "runs",
    "figure_runs",
    "measure",
)
SHOWN = (
    *SCORES,
    *JUDGED,
    *(
        score
        for name in measures.NAMES
        for score in ([name] if probe_of(name).CUMULATIVE else [name, f"final_{name}"])
    ),
)


class Bench:
    def __init__(self, base: Setup, algorithms: Sequence[Algorithm]) -> None:
        self.base, self.algorithms = base, list(algorithms)
        self.preset = OWN
        self._vary("alpha")
        self.unit, self.episodes, self.steps = "episodes", 100, 5000
        self.runs = _usual_runs(base.world)
        self.figure_runs: int | None = None
        self.measure = usual_curve(self.setups)
        self.work: Background | None = None
        self.ran: Bench = self
        """The bench as it was when `work` started, which is what the results belong to."""

    @property
    def setups(self) -> list[Setup]:
        return [self.base.suited(algorithm) for algorithm in self.algorithms]

    @property
    def sweepable(self) -> list[str]:
        declared = [(s, each) for s in self.setups for each in s.algorithm.settings.values()]
        used = (each for s, each in declared if s.uses(each.name))
        return list({each.name: 0 for each in used if self._values_for(each)})

    @property
    def declared(self) -> Setting:
        return setting_named(self.setting, *self.algorithms)

    @property
    def length(self) -> int:
        return self.steps if self.unit == "steps" else self.episodes

    @property
    def sweeping(self) -> bool:
        return all(each.plans for each in self.algorithms)

    @property
    def noun(self) -> str:
        """What `length` counts."""
        by_steps = self.unit == "steps" and not self.base.world.bandit
        return "step" if by_steps else episode_word(self.setups)

    @property
    def offered(self) -> list[str]:
        """The scores that say something of these algorithms in this world."""
        world, rules = self.base.world, self.algorithms
        idle = {"greedy_success", "steps", "reward", "final_reward"} if world.bandit else set()
        if not world.mdp.has_falls:
            idle.add("falls")
        if all(each.follows for each in rules):
            idle |= {*JUDGED}
        acting = not any(each.plans for each in rules)
        return [k for k in SHOWN if k not in idle and (acting or k in JUDGED or is_of_values(k))]

    @property
    def seeds(self) -> int:
        """Planners give the same every time, so one run will do."""
        return 1 if self.sweeping else self.runs

    @property
    def probes(self) -> tuple[str, ...]:
        """What has to be measured on the way, to show what is asked for."""
        name = self.measure.removeprefix("final_")
        return (name,) * (name in measures.NAMES and self.preset == OWN)

    @property
    def shown(self) -> str:
        """The measure that is asked for, if the results have it."""
        name = self.measure.removeprefix("final_")
        lacking = name in measures.NAMES and name not in self.ran.probes and self.ran.preset == OWN
        return self.ran.measure if lacking else self.measure

    def _vary(self, name: str) -> None:
        self.setting = next(k for k in (name, "backups", *self.sweepable) if k in self.sweepable)
        self.values = self._values_for(self.declared)

    def _values_for(self, setting: Setting) -> str:
        choices = choices_in(self.base.world, setting)
        usual = self.base.world.defaults.get("alpha")
        if usual and setting.name == "alpha" and self.base.world.features is not None:
            # Which step sizes are stable depends on the scale of its features.
            return " ".join(f"{usual * k:g}" for k in (0.1, 0.2, 0.5, 1, 2) if usual * k <= 1)
        return _offered(replace(setting, choices=choices)) * (len(choices) != 1)

    @property
    def fixed(self) -> dict[str, Any]:
        chosen = {name: value for setup in self.setups for name, value in setup.unusual.items()}
        return {name: value for name, value in chosen.items() if name != self.setting}

    def change(self, name: str, value: Any) -> None:
        usual = usual_curve(self.setups)
        if name == "values":
            if None in (values := values_of(self.setting, value.split(), *self.algorithms)):
                raise ValueError("give numbers, or a range such as 0:0.2:0.02")
            if len(values) > MAX_VALUES:
                raise ValueError(f"the limit here is {MAX_VALUES:,} values: use tuiplay run")
            self.values = " ".join(value.split())
        else:
            setattr(self, name, value)
        if name == "preset":
            self.figure_runs = None
        if name == "setting":
            self._vary(value)
        self._settle(usual)

    def follow(self, base: Setup) -> None:
        usual = usual_curve(self.setups)
        old, self.base = self.base.world, base
        if base.world is not old:
            self.algorithms = carried(self.algorithms, old, base.world)
            self.runs = _usual_runs(base.world) if self.runs == _usual_runs(old) else self.runs
        self._settle(usual)
        if self.declared.choices and base.world is not old:  # It may not allow them all.
            self._vary(self.setting)

    def _settle(self, usual: str) -> None:
        """`usual` is the measure that suited it before a change."""
        if usual != usual_curve(self.setups) or self.measure not in self.offered:
            self.measure = usual_curve(self.setups)
        if self.setting not in self.sweepable:
            self._vary("alpha")

    @property
    def outdated(self) -> bool:
        """Whether the results are of another sweep than the one that is set up now."""
        return bool(self.work) and (
            self._recipe() != self.ran._recipe() or self.shown != self.measure
        )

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
            f"{counted(self.seeds, 'run')} of {counted(self.length, self.noun)}",
        ]
        return " · ".join(parts)

    def _recipe(self) -> tuple[Any, ...]:
        if self.preset != OWN:
            return self.preset, self.figure_runs
        sizes = self.unit, self.length, self.runs
        return self.base.world, set(self.algorithms), self.fixed, self.setting, self.values, sizes

    def plans(self) -> list[Plan]:
        if self.preset != OWN:
            return load_figure(self.preset).plans(self.figure_runs)
        settings = self.fixed | {self.setting: self.values.split()}
        keep = "curves" if self.declared.choices else "summary"
        sizes: dict[str, Any] = {self.unit: self.length, "runs": self.seeds, "keep": keep}
        plan = make_plan(self.base.world, self.algorithms, **sizes, **settings)
        # Added afterwards, so that the job solves the world, and not the UI's thread.
        return [replace(plan, asked=("return", "length", *self.probes))]

    def started(self) -> "Bench":
        """A bench that runs this sweep. This one keeps its results, for an undo."""
        other = copy(self)
        figure = None if self.preset == OWN else load_figure(self.preset)
        other.work, other.ran = Background(self.plans(), figure), copy(self)
        other.ran.work, other.ran.ran = None, other.ran  # Or it would hold every earlier sweep.
        return other

    def halt(self) -> None:
        if self.work:
            self.work.cancel()

    @property
    def results(self) -> list[Result]:
        return [result for sweep in self.work.sweeps for result in sweep] if self.work else []

    @property
    def judging(self) -> bool:
        return self.shown in JUDGED and self.ran.preset == OWN

    @property
    def sweeps(self) -> list[Sweep]:
        """Those that can be shown with no more work."""
        return [] if not self.work else self.work.judged if self.judging else self.work.sweeps

    def sheet(self, sweeps: list[Sweep]) -> Sheet | None:
        results = [result for sweep in sweeps for result in sweep]
        if self.work and (figure := self.work.figure):
            sheet = self.work.sheet or (figure.sheet(sweeps) if results else None)
            return sheet if sheet and sheet.panels else None
        return Sheet("", (self._chart(results),)) if results else None

    def _chart(self, results: list[Result]) -> Chart:
        if self.ran.declared.choices:  # They have no order, so each gets a curve.
            name = curve_name(self.shown.removeprefix("final_"))
            return curves_chart(results, name if name in results[0].plan.asked else "return")
        chart = sweep_chart(results, self.ran.setting, self.shown)
        runs = min(each.runs for each in results)
        judged = min(runs, results[0].plan.kept_runs("judged")) if self.judging else runs
        return replace(chart, title=chart.title.replace(f"of {runs:,} runs", f"of {judged:,} runs"))

    def command(self, world_name: str) -> str:
        if self.preset != OWN:
            runs = f" --runs {self.figure_runs}" if self.figure_runs else ""
            return f"tuiplay reproduce {self.preset}{runs}"
        options = [(self.setting, each) for each in self.values.split()] + list(self.fixed.items())
        options += (self.unit, self.length), ("runs", self.seeds)
        options += [("measure", name) for name in self.probes]
        return run_command(world_name, [each.name for each in self.algorithms], options)


def _usual_runs(world: World) -> int:
    """Episodes in a continuous world are long, and each step costs more."""
    return 100 if world.box else 1000


def _offered(setting: Setting) -> str:
    """The values to sweep, until the user types others."""
    listed = (str(each).lower() for each in setting.choices or setting.stops)
    return setting.range_to_sweep or " ".join(listed)
