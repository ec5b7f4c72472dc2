"""The Learn screen: predict, run the real thing, then read why."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import ClassVar

from textual import on
from textual.binding import Binding, BindingType
from textual.geometry import Region

from tuiplay.checker.sheets import printable
from tuiplay.experiments.result_charts import label_of, sweep_chart
from tuiplay.lessons import NAMES
from tuiplay.lessons.explaining import explain_run, explain_sweep, without_figures
from tuiplay.lessons.lesson import paragraphs
from tuiplay.render import words
from tuiplay.render.board import draw_board
from tuiplay.render.canvas import Canvas, Span
from tuiplay.render.glyphs import MARKERS
from tuiplay.render.live_charts import plain_reading, race_chart
from tuiplay.render.palette import BOLD
from tuiplay.render.plot import plot
from tuiplay.render.preview import draw_preview
from tuiplay.rules.rivals import episode_word, usual_curve, varied
from tuiplay.simulation.frame import Frame
from tuiplay.ui.aside import aside
from tuiplay.ui.screens.page import Page, key
from tuiplay.ui.state.course import Course
from tuiplay.ui.widgets.picture import Picture

LIST_WIDTH = 34
TEXT_WIDTH = 100


class LearnScreen(Page):
    MODE = "learn"
    ABOUT = (
        "Each lesson asks you to predict, then sets up the real playground. Run it, change what "
        "you like, and press 5 to come back and read why. The explanation quotes the "
        "experiment as it was set up, and then what you made of it."
    )
    PANELS = ("lessons", "text", "figure")
    BINDINGS: ClassVar[list[BindingType]] = [
        key("enter,space", "enter", "", "Start the lesson, give your prediction, or read on"),
        key("escape", "browse", "", "Back to the list of lessons"),
        key("r", "again", "", "After your prediction, set up the experiment again"),
        Binding("pagedown", "scroll(10)", show=False),
        Binding("pageup", "scroll(-10)", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.scrolled = self._unread = 0
        self._asked: object = None
        self._explained: tuple[str, list[Frame]] | None = None
        """The explanation of a run, and the learners that it is about."""

    @property
    def course(self) -> Course:
        return self.app.course

    def footer_first(self) -> list[tuple[str, str, str]]:
        course = self.course
        if course.browsing:
            return [("enter", "start", "enter")]
        goes = "run" if not course.predicted else "read on" if self._unread else "go on"
        again = [("r", "run again", "again")] * course.predicted
        return [("enter", goes, "enter"), ("esc", "lessons", "browse"), *again]

    def advance(self) -> float | None:
        course = self.course
        work = course.predicted and course.stage.sweep and course.bench.work
        # Drawing comes after this, so the last tick shows a sweep that has ended.
        return 0.2 if work and work.running else None

    def arrange_in(self, room: Region) -> Mapping[str, Region]:
        areas = {}
        if self.course.browsing or room.width >= 120:
            areas["lessons"], room = room.split_vertical(LIST_WIDTH)
        if room.height >= 28:
            room, areas["figure"] = room.split_horizontal(min(24, room.height - 13))
        return areas | {"text": room}

    def draw(self) -> None:
        self.paint("lessons", self._draw_list)
        self.paint("text", self._draw_text)
        self.paint("figure", self._draw_figure)

    def status(self) -> Sequence[Sequence[Span]]:
        lessons = self.course.lessons
        done = len(self.course.finished & lessons.keys())
        return [[(f"{done} of {len(lessons)} lessons done", self.palette.dim)]]

    def _explanation(self) -> str:
        stage, frames = self.course.stage, self.course.frames
        if stage.sweep:
            bench = self.course.bench
            if bench.work and bench.work.running:
                return without_figures(stage, f"The sweep is {bench.work.share_done:.0%} done.")
            if bench.work and bench.work.share_done == 1:
                return explain_sweep(stage, bench.results)
            return without_figures(stage, "The sweep was stopped. For its figures, press r.")

        def explained(answer: Callable[[], str]) -> None:
            if self._asked is asked:
                try:
                    self._explained = answer(), stage.outcome
                except ValueError as error:  # A lesson of one's own that was never checked.
                    self._explained = (
                        without_figures(stage, f"A mistake in the lesson: {error}."),
                        [],
                    )
                self.redraw()

        if self._asked != (asked := (stage, frames)):
            self._asked, self._explained = asked, None
            aside(self, lambda: explain_run(stage, frames), explained)
        return self._explained[0] if self._explained else without_figures(stage, "Working…")

    def _draw_list(self, canvas: Canvas) -> dict[int, str]:
        """Returns the lesson on each line."""
        course, palette = self.course, canvas.palette
        border = palette.accent if course.browsing else None
        inside = canvas.frame("Lessons", ink=border)
        names = [*course.lessons]
        gap = 2 if inside.height >= 2 * len(names) else 1
        first = names.index(course.lesson.name) - inside.height + 2
        first = max(0, min(first, len(names) - inside.height))
        rows = dict(zip(range(0, inside.height, gap), names[first:], strict=False))
        for y, name in rows.items():
            row, chosen = inside.part(0, y, inside.width, 1), name == course.lesson.name
            row.paper[:] = palette.surface if chosen else palette.paper
            mark = ("•" if name in course.finished else " ", palette.good)
            mark = ("▸", palette.accent) if chosen else mark
            title = course.lessons[name].title, palette.text | BOLD * chosen
            number = NAMES.index(name) + 1 if name in NAMES else ""
            row.spans(0, 0, [mark, (f"{number:>2} ", palette.dim), title])
        return {y + 1 + k: name for y, name in rows.items() for k in range(gap)}

    def _draw_text(self, canvas: Canvas) -> dict[int, int]:
        """Returns the choice on each line."""
        course, palette = self.course, canvas.palette
        lesson, stage, choices = course.lesson, course.stage, dict[int, int]()
        told = self._explanation() if course.predicted else ""
        whole = "\n\n".join([lesson.about, stage.ask, *stage.choices, told])
        width = min(canvas.width - 4, TEXT_WIDTH)
        rows = canvas.height + whole.count("\n") + 2 * len(whole) // max(1, width - 2)
        page = Canvas.blank(width, rows, palette)

        def prose(y: int, text: str, ink: int = palette.text) -> int:
            for paragraph in filter(None, paragraphs(text)):
                if paragraph.startswith("  "):  # Equations and tables keep their lines.
                    for line in paragraph.splitlines():
                        y = page.paragraph(y, line, palette.accent)
                else:
                    y = page.paragraph(y, paragraph, ink)
                y += 1
            return y

        if course.browsing:
            y = prose(0, lesson.about)
            if lesson.name not in NAMES:
                y = prose(y, f"From {printable(Path(lesson.name).name)}", palette.dim)
            y = prose(y, "Press enter to start.", palette.accent)
        elif not course.predicted:
            y = prose(prose(0, lesson.about) if course.part == 0 else 0, stage.ask, palette.strong)
            for k, choice in enumerate(stage.choices):
                chosen, top = k == course.choice, y
                page.write(0, y, "▸" * chosen, palette.accent)
                y = page.part(2, 0, page.width - 2, page.height).paragraph(
                    y, " ".join(choice.split()), palette.accent | BOLD if chosen else palette.text
                )
                choices |= dict.fromkeys(range(top, y), k)
            y = prose(y + 1, "↑↓ pick your prediction, and enter runs the experiment.", palette.dim)
        else:
            right = course.choice == stage.answer
            opening = f"You chose “{stage.choices[course.choice]}”. The answer"
            opening = "You were right" if right else opening
            ink = palette.good if right else palette.text
            y = prose(0, f"{opening}: {stage.choices[stage.answer]}", ink | BOLD)
            y = prose(y, told)
        height = canvas.height - 2
        self.scrolled = max(0, min(self.scrolled, y - 1 - height))
        part = f" · {course.part + 1} of {len(lesson.stages)}" * (not course.browsing)
        self._unread = max(0, min(y - 1 - self.scrolled - height, height - 2))
        more = [("↓ more", palette.accent | BOLD)] * bool(self._unread)
        inside = canvas.frame([(lesson.title, palette.strong), (part, palette.dim)], more)
        shown = page.part(0, self.scrolled, page.width, height)
        inside.part(1, 0, shown.width, shown.height).cells[:] = shown.cells
        return {line - self.scrolled + 1: k for line, k in choices.items()}

    def _draw_figure(self, canvas: Canvas) -> None:
        course, stage = self.course, self.course.stage
        if course.predicted and stage.sweep and (results := course.bench.results):
            plot(canvas, sweep_chart(results, stage.sweep["setting"], "return"))
        elif course.predicted and not stage.sweep and self._explained and self._explained[1]:
            _draw_outcome(canvas, self._explained[1])
        else:
            draw_preview(canvas.frame().inset(), stage.world)

    def action_arrow(self, down: int, right: int) -> None:
        course = self.course
        if course.browsing:
            course.look_at(course.neighbour(down))
        elif not course.predicted:
            course.choice = (course.choice + down) % len(course.stage.choices)
        self.action_scroll(down)

    def action_scroll(self, lines: int) -> None:
        self.scrolled += lines

    async def action_enter(self) -> None:  # type: ignore[override]
        course = self.course
        self.scrolled = self.scrolled + self._unread if course.predicted and self._unread else 0
        if course.browsing:
            course.begin(course.lesson)
        elif not course.predicted:
            await self._run()
        elif not self.scrolled:
            course.go_on()

    async def action_again(self) -> None:
        if self.course.predicted:
            await self._run()

    async def _run(self) -> None:
        app, stage, self.scrolled = self.app, self.course.stage, 0
        self.course.set_up()
        # A new screen: no view, zoom, cursor or chosen setting is left from its last use.
        await app.remove_mode(stage.view)
        app.add_mode(stage.view, app.MODES[stage.view])
        app.action_show(stage.view)
        page = app.screen_stack[0]
        assert isinstance(page, Page)
        vars(page).update(view=stage.shows)
        page.controls.selected = stage.control

    def action_browse(self) -> None:
        self.course.leave(self.course.lesson.name)

    @on(Picture.Pointed, "#lessons")
    def _lesson_clicked(self, event: Picture.Pointed) -> None:
        if event.kind == "press" and event.y in event.picture.drawn:
            self.course.begin(self.course.lessons[event.picture.drawn[event.y]])

    @on(Picture.Pointed, "#text")
    async def _text_pointed(self, event: Picture.Pointed) -> None:
        if event.kind == "wheel":
            self.action_scroll(event.button)
        elif event.kind == "press" and event.y in event.picture.drawn:
            self.course.choice = event.picture.drawn[event.y]
            await self.action_enter()


def _draw_outcome(canvas: Canvas, frames: list[Frame]) -> None:
    palette, names = canvas.palette, varied([frame.setup for frame in frames])
    curves = len(frames) > 1 and frames[0].curve.episodes > 1 and canvas.height >= 20
    # Returns say nothing of a rule that only predicts or plans.
    curves &= not usual_curve([frame.setup for frame in frames]).endswith("error")
    width, height = canvas.width // len(frames), canvas.height // 2 if curves else canvas.height
    for k, frame in enumerate(frames):
        lane = f"{MARKERS[k]} {'ABCD'[k]} " * (len(frames) > 1)
        title = [
            (lane + label_of(frame.setup, names), palette.colour(k) | BOLD),
            (f" · {words.counted(frame.curve.episodes, episode_word([frame.setup]))}", palette.dim),
        ]
        draw_board(canvas.part(k * width, 0, width, height), frame, None, "arrows", title)
    if curves:
        below = canvas.part(0, height, canvas.width, canvas.height - height)
        plot(below, race_chart(frames, [*map(plain_reading, frames)]))
