"""The Learn screen: predict, run the real thing, then read why."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from textual import on
from textual.binding import Binding, BindingType
from textual.geometry import Region

from tuiplay.lessons import NAMES
from tuiplay.lessons.lesson import load_lesson
from tuiplay.render.board import draw_board
from tuiplay.render.canvas import Canvas, Span
from tuiplay.render.curves import race_chart
from tuiplay.render.palette import BOLD
from tuiplay.render.plot import plot
from tuiplay.ui.screens.page import Page, key
from tuiplay.ui.screens.pickers import draw_preview
from tuiplay.ui.state.course import Course
from tuiplay.ui.widgets.picture import Picture

LIST_WIDTH = 34
TEXT_WIDTH = 100
LONGEST_TEXT = 80


class LearnScreen(Page):
    MODE = "learn"
    ABOUT = (
        "Each lesson asks you to predict, then sets up the real playground. Run it, change what "
        "you like, and press 5 to come back and read why, with the numbers from your own run."
    )
    PANELS = ("lessons", "text", "figure")
    BINDINGS: ClassVar[list[BindingType]] = [
        key(
            "enter,space",
            "enter",
            "go on",
            "Start the lesson, give your prediction, or go on",
            show=True,
        ),
        key("escape", "browse", "lessons", "Back to the list of lessons", show=True),
        key("r", "again", "run again", "Set up this part's experiment again", show=True),
        Binding("pagedown", "scroll(10)", show=False),
        Binding("pageup", "scroll(-10)", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.scrolled = 0

    @property
    def course(self) -> Course:
        return self.session.course

    def arrange_in(self, room: Region) -> Mapping[str, Region]:
        areas = {}
        if self.course.browsing or room.width >= 120:
            areas["lessons"], room = room.split_vertical(LIST_WIDTH)
        if room.height >= 28:
            room, areas["figure"] = room.split_horizontal(min(22, room.height - 13))
        return areas | {"text": room}

    def draw(self) -> None:
        self.paint("lessons", self._draw_list)
        self.paint("text", self._draw_text)
        self.paint("figure", self._draw_figure)

    def status(self) -> Sequence[Sequence[Span]]:
        return [[(f"{len(self.course.finished)} of {len(NAMES)} lessons done", self.palette.dim)]]

    def _draw_list(self, canvas: Canvas) -> None:
        course, palette = self.course, canvas.palette
        border = palette.accent if course.browsing else None
        inside = canvas.frame([("Lessons", palette.text | BOLD)], ink=border)
        self._gap = 2 if inside.height >= 2 * len(NAMES) else 1
        for k, name in enumerate(NAMES):
            row, chosen = inside.part(0, k * self._gap, inside.width, 1), name == course.lesson.name
            row.paper[:] = palette.surface if chosen else palette.paper
            mark = (
                ("▸", palette.accent)
                if chosen
                else ("•" if name in course.finished else " ", palette.good)
            )
            row.spans(
                0,
                0,
                [
                    mark,
                    (f"{k + 1:>2} ", palette.dim),
                    (load_lesson(name).title, palette.text | BOLD * chosen),
                ],
            )

    def _draw_text(self, canvas: Canvas) -> dict[int, int]:
        """Returns the choice on each line."""
        course, palette = self.course, canvas.palette
        lesson, stage, choices = course.lesson, course.stage, dict[int, int]()
        page = Canvas.blank(min(canvas.width - 4, TEXT_WIDTH), LONGEST_TEXT, palette)

        def prose(y: int, text: str, ink: int = palette.text) -> int:
            for paragraph in text.strip().split("\n\n"):
                if paragraph.startswith("  "):  # Equations and tables keep their lines.
                    for line in paragraph.splitlines():
                        y = page.paragraph(y, line, palette.accent)
                else:
                    y = page.paragraph(y, " ".join(paragraph.split()), ink)
                y += 1
            return y

        if course.browsing:
            y = prose(prose(0, lesson.about), "Press enter to start.", palette.route)
        elif not course.predicted:
            y = prose(
                prose(0, lesson.about) if course.part == 0 else 0, stage.ask, palette.text | BOLD
            )
            for k, choice in enumerate(stage.choices):
                chosen, top = k == course.choice, y
                page.write(0, y, "▸" * chosen, palette.route)
                y = page.part(2, 0, page.width - 2, page.height).paragraph(
                    y, choice, palette.route | BOLD if chosen else palette.text
                )
                choices |= dict.fromkeys(range(top, y), k)
            y = prose(y + 1, "↑↓ pick your prediction, and enter runs the experiment.", palette.dim)
        else:
            right = course.choice == stage.answer
            opening = f"You chose “{stage.choices[course.choice]}”. The answer"
            opening = "You were right" if right else opening
            y = prose(
                0,
                f"{opening}: {stage.choices[stage.answer]}",
                (palette.good if right else palette.route) | BOLD,
            )
            y = prose(y, course.explanation())
        height = canvas.height - 2
        self.scrolled = max(0, min(self.scrolled, y - 1 - height))
        part = f" · {course.part + 1} of {len(lesson.stages)}" * (not course.browsing)
        more = [("↓ more", palette.route | BOLD)] * (y - 1 - self.scrolled > height)
        inside = canvas.frame([(lesson.title, palette.text | BOLD), (part, palette.dim)], more)
        shown = page.part(0, self.scrolled, page.width, height)
        inside.part(1, 0, shown.width, shown.height).cells[:] = shown.cells
        return {line - self.scrolled + 1: k for line, k in choices.items()}

    def _draw_figure(self, canvas: Canvas) -> None:
        course, view = self.course, self.course.stage.view
        if course.browsing or not course.predicted:
            draw_preview(canvas.frame().inset(), course.stage.world)
        elif view == "play":
            frame = self.session.player.frame
            draw_board(canvas, frame, None, "arrows", [("Your run", canvas.palette.text | BOLD)])
        elif view == "compare":
            plot(
                canvas,
                race_chart(self.session.race.frames, (), 0, 0, named=True),
            )
        elif chart := self.session.bench.chart():
            plot(canvas, chart)

    def action_arrow(self, down: int, right: int) -> None:
        course = self.course
        if course.browsing:
            course.look_at(NAMES[(NAMES.index(course.lesson.name) + down) % len(NAMES)])
        elif not course.predicted:
            course.choice = (course.choice + down) % len(course.stage.choices)
        self.action_scroll(down)

    def action_scroll(self, lines: int) -> None:
        self.scrolled += lines
        self.redraw()

    def action_enter(self) -> None:
        course, self.scrolled = self.course, 0
        if course.browsing:
            course.begin(course.lesson.name)
        elif course.predicted:
            course.go_on()
        else:
            self.action_again()
        self.redraw()

    def action_again(self) -> None:
        if not self.course.browsing:
            self.course.set_up()
            self.app.action_show(self.course.stage.view)

    def action_browse(self) -> None:
        self.course.look_at(self.course.lesson.name)
        self.redraw()

    @on(Picture.Pointed, "#lessons")
    def _lesson_clicked(self, event: Picture.Pointed) -> None:
        if event.kind == "press" and 0 <= (index := (event.y - 1) // self._gap) < len(NAMES):
            self.course.begin(NAMES[index])
            self.redraw()

    @on(Picture.Pointed, "#text")
    def _text_pointed(self, event: Picture.Pointed) -> None:
        if event.kind == "wheel":
            self.action_scroll(event.button)
        elif event.kind == "press" and event.y in event.picture.drawn:
            self.course.choice = event.picture.drawn[event.y]
            self.action_enter()
