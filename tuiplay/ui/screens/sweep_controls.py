"""The controls of the Sweep screen."""

from tuiplay.engine.core.settings import Setting
from tuiplay.experiments import FIGURES
from tuiplay.experiments.figures import load_figure
from tuiplay.experiments.scores import score_words
from tuiplay.render import words
from tuiplay.ui import setup_controls
from tuiplay.ui.state.bench import OWN, SHOWN, Bench
from tuiplay.ui.widgets.controls import Control

SIZES = (1, 10, 30, 100, 200, 500, 1000, 5000, 10_000, 50_000, 100_000)
BUDGETS = {
    unit: Setting(unit, 1, unit, f"{unit.capitalize()} in each run.", 1, 10**7, stops=SIZES)
    for unit in ("episodes", "steps")
}
RUNS = Setting(
    "runs", 1, "runs", "Runs at each point. All points share their seeds.", 1, 10**7, stops=SIZES
)
FIGURE_RUNS = Setting(
    "figure_runs", 1, "runs", "Fewer runs give a quick look.", 1, 10**7, stops=SIZES
)


def sweep_controls(bench: Bench) -> list[Control]:
    preset = Control(
        "preset",
        "figure",
        bench.preset,
        bench.preset,
        (OWN, *FIGURES),
        help="Your own sweep, or a figure of the book.",
    )
    if bench.preset != OWN:
        full = max(each["runs"] for each in load_figure(bench.preset).sweeps)
        return [preset, setup_controls.control_for(FIGURE_RUNS, bench.figure_runs or full)]
    everyday, others = setup_controls.setting_controls(bench.setups)
    titles = ", ".join(each.title for each in bench.algorithms)
    return [
        preset,
        Control("algorithms", "algorithms", titles, help=f"{titles}. Enter adds or removes one."),
        Control(
            "setting",
            "vary",
            bench.declared.label,
            bench.setting,
            tuple(bench.sweepable),
            help="The setting on the x-axis.",
        ),
        Control(
            "values",
            "values",
            bench.values,
            bench.values,
            help=f"With spaces between, each {bench.declared.valid}."
            if bench.declared.choices
            else "from:to:step, or numbers with spaces between.",
            parse=str,
        ),
        Control(
            "unit",
            "budget",
            bench.unit,
            bench.unit,
            (*BUDGETS,),
            help="What a run's length counts.",
        ),
        setup_controls.control_for(BUDGETS[bench.unit], bench.length),
        setup_controls.control_for(RUNS, bench.runs),
        Control(
            "measure",
            "show",
            bench.measure.replace("_", " "),
            bench.measure,
            SHOWN,
            help=words.capital(score_words(bench.measure)),
        ),
        setup_controls.world_control(bench.base.world),
        *(control for control in (*everyday, *others) if control.name.strip() != bench.setting),
    ]
