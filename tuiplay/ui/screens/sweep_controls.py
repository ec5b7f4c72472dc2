"""The controls of the Sweep screen."""

from dataclasses import replace

from tuiplay.engine.core.settings import Setting
from tuiplay.experiments import FIGURES
from tuiplay.experiments.figures import load_figure
from tuiplay.experiments.scores import score_words
from tuiplay.render.canvas import Canvas
from tuiplay.render.words import capital, counted
from tuiplay.ui.screens.catalogue import Catalogue, Entry
from tuiplay.ui.screens.pickers import Take, heading_of
from tuiplay.ui.setup_controls import control_for, setting_controls, world_control
from tuiplay.ui.shell import Shell
from tuiplay.ui.state.bench import OWN, Bench
from tuiplay.ui.widgets.controls import Control, chooser

SIZES = (1, 10, 30, 100, 200, 500, 1000, 5000, 10_000, 50_000, 100_000)
BUDGETS = ("episodes", "steps")


def _size(name: str, label: str, about: str, value: int) -> Control:
    return control_for(Setting(name, 1, label, about, 1, 10**7, stops=SIZES), value)


def pick_figure(app: Shell, take: Take) -> None:
    figures, entries = [*map(load_figure, FIGURES)], [Entry(OWN, "", "sweep")]
    for each in figures:
        chapter = int(each.name.partition("-")[2].partition(".")[0])
        words = (str(sweep.get(key, "")) for sweep in each.sweeps for key in ("world", "algo"))
        entries.append(
            Entry(
                each.title.removeprefix("Figure "),
                heading_of(chapter),
                " ".join([each.name, *words]),
            )
        )

    def preview(canvas: Canvas, index: int) -> None:
        palette = canvas.palette
        if not index:
            canvas.paragraph(0, "Pick algorithms, a setting and its values.", palette.dim)
            return
        figure = figures[index - 1]
        y = canvas.paragraph(0, figure.title, palette.strong) + 1
        if figure.runs > 1:
            y = canvas.paragraph(y, f"From {counted(figure.runs, 'run')}.", palette.text) + 1
        canvas.paragraph(y, figure.note, palette.dim)

    names = [OWN, *FIGURES]
    start = names.index(app.session.bench.preset)
    menu = Catalogue("Figure", entries, lambda k: take(names[k]), start, (app.palette, preview))
    app.push_screen(menu.add_class("titles"))


def sweep_controls(bench: Bench) -> list[Control]:
    about = "Your own sweep, or a figure of the book. Enter lists them."
    preset = chooser("preset", "figure", bench.preset, (OWN, *FIGURES), about)
    if bench.preset != OWN:
        figure = load_figure(bench.preset)
        full, preset = figure.runs, replace(preset, help=figure.note or about)
        runs = _size("figure_runs", "runs", "Fewer give a quick look.", bench.figure_runs or full)
        return [preset, runs][: 1 + (full > 1)]
    everyday, others = setting_controls(bench.setups)
    titles = ", ".join(each.title for each in bench.algorithms)
    vary = chooser("setting", "vary", bench.setting, bench.sweepable, "The setting on the x-axis.")
    how = "from:to:step, or numbers with spaces between."
    if bench.declared.choices:
        how = f"With spaces between, each {bench.declared.valid}."
    scored = score_words(bench.measure, bench.noun)
    show = chooser("measure", "show", bench.measure, bench.offered, capital(scored))
    unit = f"{bench.noun}s"
    budget = chooser("unit", "budget", bench.unit, BUDGETS, "What a run's length counts.")
    shown = bench.measure.replace("_", " ")
    if bench.base.world.bandit:
        shown = shown.replace("return", "reward")
    runs = _size("runs", "runs", "Runs at each point. All points share their seeds.", bench.runs)
    return [
        preset,
        Control("algorithms", "algorithms", titles, help=f"{titles}. Enter adds or removes one."),
        replace(vary, text=bench.declared.label),
        Control("values", "values", bench.values, bench.values, help=how, parse=str),
        *[replace(budget, text=unit)] * (not bench.base.world.bandit),
        _size(bench.unit, unit, f"{capital(unit)} in each run.", bench.length),
        *[runs] * (not bench.sweeping),
        replace(show, text=shown),
        world_control(bench.base.world),
        *(control for control in (*everyday, *others) if control.name.strip() != bench.setting),
    ]
