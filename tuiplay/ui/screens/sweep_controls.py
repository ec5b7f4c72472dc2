"""The controls of the Sweep screen."""

from dataclasses import replace

from tuiplay.engine.core.settings import Setting
from tuiplay.experiments import FIGURES
from tuiplay.experiments.figures import load_figure
from tuiplay.experiments.scores import score_words
from tuiplay.render.words import capital
from tuiplay.ui.setup_controls import control_for, setting_controls, world_control
from tuiplay.ui.state.bench import OWN, SHOWN, Bench
from tuiplay.ui.widgets.controls import Control, chooser

SIZES = (1, 10, 30, 100, 200, 500, 1000, 5000, 10_000, 50_000, 100_000)
BUDGETS = ("episodes", "steps")


def _size(name: str, label: str, about: str, value: int) -> Control:
    return control_for(Setting(name, 1, label, about, 1, 10**7, stops=SIZES), value)


def sweep_controls(bench: Bench) -> list[Control]:
    about = "Your own sweep, or a figure of the book."
    preset = chooser("preset", "figure", bench.preset, (OWN, *FIGURES), about)
    if bench.preset != OWN:
        full = load_figure(bench.preset).runs
        runs = _size("figure_runs", "runs", "Fewer give a quick look.", bench.figure_runs or full)
        return [preset, runs][: 1 + (full > 1)]
    everyday, others = setting_controls(bench.setups)
    titles = ", ".join(each.title for each in bench.algorithms)
    vary = chooser("setting", "vary", bench.setting, bench.sweepable, "The setting on the x-axis.")
    how = "from:to:step, or numbers with spaces between."
    if bench.declared.choices:
        how = f"With spaces between, each {bench.declared.valid}."
    show = chooser("measure", "show", bench.measure, SHOWN, capital(score_words(bench.measure)))
    runs = _size("runs", "runs", "Runs at each point. All points share their seeds.", bench.runs)
    return [
        preset,
        Control("algorithms", "algorithms", titles, help=f"{titles}. Enter adds or removes one."),
        replace(vary, text=bench.declared.label),
        Control("values", "values", bench.values, bench.values, help=how, parse=str),
        chooser("unit", "budget", bench.unit, BUDGETS, "What a run's length counts."),
        _size(bench.unit, bench.unit, f"{bench.unit.capitalize()} in each run.", bench.length),
        *[runs] * (not all(each.plans for each in bench.algorithms)),
        replace(show, text=bench.measure.replace("_", " ")),
        world_control(bench.base.world),
        *(control for control in (*everyday, *others) if control.name.strip() != bench.setting),
    ]
