"""The Sweep screen: one setting across a range, or a figure of the book, filling in live."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from textual import on
from textual.binding import Binding, BindingType
from textual.geometry import Region

from tuiplay.engine.core.algorithm import Algorithm
from tuiplay.experiments.chart_data import Chart
from tuiplay.experiments.figures import load_figure
from tuiplay.experiments.result_charts import label_of
from tuiplay.experiments.results import Result, Sweep
from tuiplay.experiments.scores import is_of_values, score_words
from tuiplay.render import words
from tuiplay.render.axes import Axes
from tuiplay.render.canvas import Canvas, Span
from tuiplay.render.palette import BOLD
from tuiplay.render.report.verdicts import score_of, verdict
from tuiplay.render.sheets import draw_panel, draw_sheet
from tuiplay.rules.rivals import varied
from tuiplay.rules.setup import Setup
from tuiplay.simulation.simulation import Simulation
from tuiplay.ui.aside import aside
from tuiplay.ui.screens import pickers
from tuiplay.ui.screens.page import Page, key
from tuiplay.ui.screens.play_layout import side_width
from tuiplay.ui.screens.sweep_controls import pick_figure, sweep_controls
from tuiplay.ui.state.bench import CHOSEN, OWN
from tuiplay.ui.widgets.controls import Control
from tuiplay.ui.widgets.picture import Picture


class SweepScreen(Page):
    MODE = "sweep"
    ABOUT = (
        "Pick algorithms, a setting and its values, or a figure of the book, and press space. "
        "Bands are 95% intervals. Click a point to pick it, and again to open it in Play."
    )
    PANELS = ("chart", "point", "command")
    BINDINGS: ClassVar[list[BindingType]] = [
        key("space", "toggle_run", "run", "Start the sweep, or cancel it"),
        key("tab,full_stop", "pick(1)", "point", "Pick the next point"),
        key("o", "open_point", "open in Play", "Open the picked point in Play"),
        key("a", "algorithms", "algos", "Add or remove an algorithm"),
        key("shift+tab,comma", "pick(-1)", "", "Pick the previous point"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.picked = 0
        self._sweeps: list[Sweep] = []
        self._judging = False
        self._chart: Chart | None = None
        self._clicked: Setup | None = None
        """Only a second click opens a point, even the one that is picked at first."""
        self.running = False
        """Read once a tick, before the results, so that "done" never stands over a partial plot."""

    def label(self, binding: Binding) -> str:
        bench = self.session.bench
        cancels = self.running and bench.work and bench.work.running and not bench.outdated
        return "cancel" if binding.action == "toggle_run" and cancels else binding.description

    def command(self) -> str:
        bench = self.session.bench
        return bench.command(
            self.session.name_for_command(bench.base.world) if bench.preset == OWN else ""
        )

    def advance(self) -> float | None:
        work = self.session.bench.work
        self.running = bool(work and work.running)
        if work and (failure := work.failure):
            work.failure = None
            raise failure
        if work and self.session.bench.judging and not work.all_judged:
            self.running = True
            if not self._judging:
                self._judging = True
                aside(self, work.judge, self._judged)
        return 0.15 if self.running else None

    def _judged(self, result: Callable[[], None]) -> None:
        self._judging = False
        with self.app.reporting():
            result()

    @property
    def results(self) -> list[Result]:
        """Those that are drawn."""
        return [result for sweep in self._sweeps for result in sweep]

    @property
    def point(self) -> Result | None:
        return results[self.picked % len(results)] if (results := self.results) else None

    def arrange_in(self, room: Region) -> Mapping[str, Region]:
        top, command = room.split_horizontal(-4)
        left, controls = top.split_vertical(-side_width(room) + 2)
        chart, point = left.split_horizontal(-4 if room.height < 30 else -5)
        return {"chart": chart, "point": point, "controls": controls, "command": command}

    def draw(self) -> None:
        self._sweeps = self.session.bench.sweeps
        self.paint("chart", self._draw_chart)
        self.paint("point", self._draw_point)
        self.paint(
            "command", self._draw_outdated if self.session.bench.outdated else self._draw_command
        )
        self.controls.show(self.palette, "Sweep", sweep_controls(self.session.bench))

    def _where(self, result: Result) -> tuple[float, float] | None:
        ran, measure = self.session.bench.ran, self.session.bench.shown
        if ran.preset == OWN and ran.setting in result.settings and not ran.declared.choices:
            return result.settings[ran.setting], result.estimate(measure).mean
        by_alpha = ran.preset != OWN and self._chart and self._chart.x_label == "α"
        if not (by_alpha and "alpha" in result.settings):
            return None
        return result.settings["alpha"], result.estimate(_score(result)).mean

    def _draw_chart(self, canvas: Canvas) -> Axes | None:
        bench, palette = self.session.bench, canvas.palette
        self._chart = None
        if (sheet := bench.sheet(self._sweeps)) and len(sheet.panels) > 1:
            draw_sheet(canvas, sheet, self.picked)
            return None
        if sheet:
            panel = sheet.panels[0]
            self._chart = panel if isinstance(panel, Chart) else None
            titled = replace(
                panel, title="Earlier · " * bench.outdated + (sheet.title or panel.title)
            )
            return draw_panel(canvas, titled, self._where(self.point) if self.point else None)
        title = bench.base.world.title if bench.preset == OWN else load_figure(bench.preset).title
        inside = canvas.frame(title)
        waiting = "Compiling: only the first time…" if self.running else "Press space to run."
        waiting = "Judging the greedy policies…" if bench.judging and bench.results else waiting
        inside.centre(inside.height // 2, [(waiting, palette.accent)])
        return None

    def _draw_point(self, canvas: Canvas) -> None:
        bench, palette = self.session.bench, canvas.palette
        picked, setups = self.point, [each.setup for each in self.results]
        name = label_of(picked.setup, varied(setups)) if picked else ""
        if (sheet := bench.work and bench.work.sheet) and len(sheet.panels) > 1:
            hint = [("tab: the next panels, if not all fit", palette.dim)]
            about = f"o opens {name} in Play." if picked else "It is worked out, and has no runs."
            canvas.frame(sheet.title, hint).inset().paragraph(0, about, palette.dim)
            return
        if not picked:
            inside = canvas.frame("Point").inset()
            inside.paragraph(0, "Any point of the plot opens in Play.", palette.dim)
            return
        inside = canvas.frame(name).inset()
        measure = bench.shown if bench.ran.preset == OWN else _score(picked)
        figure = score_of(picked, measure), palette.accent | BOLD
        mean = "mean " * (is_of_values(measure) and not measure.startswith("final_"))
        inside.spans(
            0, 0, [(f"{mean}{score_words(measure, picked.plan.noun)} ", palette.dim), figure]
        )
        sweep = next(each for each in self._sweeps if picked in each.results)
        if sweep.paired and inside.height > 2:
            inside.paragraph(1, verdict(sweep, measure), palette.dim)
        else:
            length = words.counted(picked.plan.length, picked.plan.noun)
            inside.spans(0, 1, [(f"{words.counted(picked.runs, 'run')} of {length}", palette.dim)])

    def _draw_outdated(self, canvas: Canvas) -> None:
        palette, ran = canvas.palette, self.session.bench.ran
        title = [("The plot is of an earlier sweep", palette.danger | BOLD)]
        inside = canvas.frame(title, [("space runs the new one", palette.dim)])
        inside.inset().paragraph(0, ran.words, palette.text)

    def _draw_command(self, canvas: Canvas) -> None:
        palette = canvas.palette
        hint = [("c copies it", palette.dim)] * (not self.session.served)
        inside = canvas.frame("The same from a shell", hint)
        try:
            inside.inset().paragraph(0, self.command(), palette.text)
        except ValueError as error:
            inside.inset().paragraph(0, str(error), palette.dim)

    def status(self) -> Sequence[Sequence[Span]]:
        work, palette = self.session.bench.work, self.palette
        if work is None:
            return ()
        state = "running" if self.running else "done" if work.share_done == 1 else "stopped"
        if self.session.bench.outdated and not self.running:
            return [[("not run yet", palette.strong)]]
        ink = palette.good if self.running else palette.strong
        return [[(f"{work.share_done:.0%} · ", palette.dim), (state, ink)]]

    def set(self, name: str, value: Any) -> None:
        bench = self.session.bench
        if name in ("algorithms", *CHOSEN):
            bench.change(name, value)
        else:
            self.session.change(name.strip(), value)

    def open_control(self, control: Control) -> None:
        if control.name == "algorithms":
            self.action_algorithms()
        elif control.name == "preset":
            pick_figure(self.app, lambda name: self.apply("preset", name))
        else:
            super().open_control(control)

    def action_algorithms(self) -> None:
        chosen = self.session.bench.algorithms

        def toggle(algorithm: Algorithm) -> None:
            others = [each for each in chosen if each.name != algorithm.name]
            self.apply(
                "algorithms", others if algorithm in chosen and others else [*others, algorithm]
            )

        pickers.pick_algorithm(self.app, chosen[0], toggle, chosen)

    def action_toggle_run(self) -> None:
        session, bench = self.session, self.session.bench
        work = None if bench.outdated else bench.work
        if work and work.running:
            bench.halt()
        elif work and work.share_done == 1:
            self.app.tell("This sweep is done, and would come out the same again.")
        elif bench.results:
            session.replace("the new sweep", session.setup, bench=bench.started())
        else:
            bench.halt()
            session.bench = bench.started()

    def action_pick(self, direction: int) -> None:
        self.picked += direction

    def action_open_point(self) -> None:
        if point := self.point:
            self.session.open("opening the point", Simulation.of(point.setup))
            self.session.player.play()
            self.app.action_show("play")

    def _points(self, index: int, result: Result) -> list[tuple[float, float]]:
        """Where the result is drawn: a point, or else a whole line."""
        if at := self._where(result):
            return [at]
        lines = self._chart.series if self._chart else ()
        ran = self.session.bench.ran
        if ran.preset != OWN:
            lines = lines[index : index + 1]
        elif ran.declared.choices:
            lines = tuple(e for e in lines if e.colour == index)
        else:
            lines = tuple(e for e in lines if e.label == result.setup.algorithm.title)
        return [(x, y) for line in lines for x, y in zip(line.x, line.y, strict=True)]

    @on(Picture.Pointed, "#chart")
    def _chart_clicked(self, event: Picture.Pointed) -> None:
        axes, results = event.picture.drawn, self.results
        if event.kind != "press" or not results or not axes:
            return
        x, y = event.x - axes.left, event.y - axes.top
        if not (-1 <= x <= axes.width and 0 <= y < axes.height):
            return

        def distance(k: int) -> float:
            cells = (axes.cell(*at) for at in self._points(k, results[k]))
            return min((abs(cx - x) + 2 * abs(cy - y) for cx, cy in cells), default=math.inf)

        nearest = min(range(len(results)), key=distance)
        if (results[nearest].setup, self.picked % len(results)) == (self._clicked, nearest):
            self.action_open_point()
        else:
            self.picked, self._clicked = nearest, results[nearest].setup


def _score(result: Result) -> str:
    """What a figure shows of a result: the measure that it asked for, or else the usual one."""
    return next(iter(result.plan.measures), result.setup.world.curve)
