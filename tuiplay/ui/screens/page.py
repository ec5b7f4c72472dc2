"""What the five screens share: tabs, keys, placing panels, the control panel, and ticking."""

import textwrap
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.screen import Screen
from textual.timer import Timer

from tuiplay.render.canvas import Canvas, Span
from tuiplay.render.palette import BOLD, Palette
from tuiplay.ui.shell import Shell
from tuiplay.ui.state.learners import Learners
from tuiplay.ui.state.session import UNDO, Session
from tuiplay.ui.widgets.bars import Spots, draw_keys, draw_tabs
from tuiplay.ui.widgets.controls import Control, Controls
from tuiplay.ui.widgets.picture import Picture

LEISURELY_SHARE = 0.1
WAITING_SECONDS = 0.1
SMALLEST = (72, 20)
DIRECTIONS = {"up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1)}


def key(keys: str, action: str, label: str, tooltip: str) -> Binding:
    """A key with a label is in the footer; the tooltip is for help and the command palette."""
    return Binding(keys, action, label, show=bool(label), tooltip=tooltip)


class Page(Screen[None], inherit_bindings=False):
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(name, f"arrow{move}", show=False) for name, move in DIRECTIONS.items()),
        Binding("enter", "enter", show=False),
    ]
    AUTO_FOCUS = ""
    MODE: ClassVar[str]
    ABOUT: ClassVar[str]
    PANELS: ClassVar[tuple[str, ...]]
    app: Shell

    def __init__(self) -> None:
        super().__init__()
        self.controls = Controls()
        names = ("tabs", "keys", "banner", "small", *self.PANELS)
        self.panels: dict[str, Picture] = {name: Picture(name) for name in names}
        self.panels["controls"] = self.controls
        self._cost = self._woke = 0.0
        self._drawn_size = Size()
        self._timer: Timer | None = None
        self._grabbed: Control | None = None

    # What each screen provides.

    def arrange_in(self, room: Region) -> Mapping[str, Region]:
        raise NotImplementedError

    def draw(self) -> None:
        raise NotImplementedError

    def status(self) -> Sequence[Sequence[Span]]:
        """For the top right corner: the fullest form that fits is shown."""
        return ()

    def set(self, name: str, value: Any) -> None:
        """A control has a new value."""

    def advance(self) -> float | None:
        """Do a moment's work. Returns the seconds until the next, or None to rest."""
        return None

    def leisurely(self) -> bool:
        """Whether it is only animating, and should draw less often rather than heat the machine."""
        return False

    def command(self) -> str:
        return self.session.command(self.session.player)

    @property
    def about(self) -> str:
        return self.ABOUT

    def view_help(self) -> list[tuple[str, str]]:
        return []

    @property
    def can_undo(self) -> bool:
        return self.session.history.can_undo

    def undo(self) -> None:
        self.session.undo()

    def redo(self) -> None:
        self.session.redo()

    def footer_first(self) -> list[tuple[str, str, str]]:
        """(key, what it does, action) of what matters most just now."""
        return []

    def label(self, binding: Binding) -> str:
        return binding.description

    def waiting(self) -> bool:
        return any(each.busy for each in self.session.learners.values())

    def assignment(self) -> str:
        trial = self.session.trial
        return trial.task if trial and trial.mode == self.MODE else ""

    def tell_news(self) -> None:
        if news := self.session.news:
            self.session.news = ""
            self.app.clear_notifications()
            self.app.tell(news)

    def draw_top(self, canvas: Canvas, status: Sequence[Sequence[Span]]) -> Spots:
        return draw_tabs(canvas, self.MODE, status)

    # What they get.

    @property
    def session(self) -> Session:
        return self.app.session

    @property
    def palette(self) -> Palette:
        return self.app.palette

    def compose(self) -> ComposeResult:
        yield from self.panels.values()

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        event.refresh_styles &= self.app.started  # Or they have only just been applied.
        self.wake()

    def pace(self, learners: Learners, doing: str = "playing") -> Span:
        """What they are doing, for the status."""
        if learners.stuck or (learners.busy and not learners.playing):
            return "working…", self.palette.good
        return (doing, self.palette.good) if learners.playing else ("paused", self.palette.strong)

    def on_resize(self) -> None:
        if self.app.size != self._drawn_size:
            self.redraw()

    def wake(self) -> None:
        """Work and draw now, and keep ticking for as long as there is work."""
        if self._timer:
            self._timer.stop()
        begun, period = time.thread_time(), None
        # The whole of the last frame's cost, with Textual's part in it.
        self._cost += (min(begun - self._woke, 0.03) - self._cost) / 4
        self._woke = begun
        with self.app.reporting():
            period = self.advance() if self.is_active else None
        if self.is_active and self.waiting():
            period = period or WAITING_SECONDS
        worked = time.thread_time() - begun
        self.redraw()
        if period is not None:
            drawing = time.thread_time() - begun - worked
            period = max(period, self._cost / LEISURELY_SHARE * self.leisurely())
            # However large the world, leave most of the time free for keys.
            pause = max(period - worked - drawing, 3 * drawing, 0.004)
            self._timer = self.set_timer(pause, self.wake)

    def redraw(self) -> None:
        self.tell_news()
        width, height = self._drawn_size = self.app.size
        if width < SMALLEST[0] or height < SMALLEST[1]:
            self._place({"small": Region(0, 0, width, height)})
            self.paint("small", _draw_too_small)
            return
        task = self.assignment()
        top = 1 + len(textwrap.wrap(task, width - 2))
        bars = {
            "tabs": Region(0, 0, width, 1),
            "banner": Region(0, 1, width, top - 1),
            "keys": Region(0, height - 1, width, 1),
        }
        self._place({**bars, **self.arrange_in(Region(0, top, width, height - top - 1))})
        self.draw()
        status, keys = tuple(map(tuple, self.status())), self._footer_keys()
        self.paint("tabs", lambda canvas: self.draw_top(canvas, status), status)
        self.paint("keys", lambda canvas: draw_keys(canvas, keys, 3 + self.can_undo), keys)
        self.paint("banner", lambda canvas: _draw_banner(canvas, task), task)

    def paint(self, name: str, draw: Callable[[Canvas], Any], subject: Any = None) -> None:
        self.panels[name].paint(self.palette, draw, subject)

    def _place(self, areas: Mapping[str, Region]) -> None:
        for name, picture in self.panels.items():
            picture.place(areas.get(name))

    def _footer_keys(self) -> tuple[tuple[str, str, str], ...]:
        shown = [(b, "") for b in self.BINDINGS] + [(b, "app.") for b in self.app.BINDINGS]
        keys = [
            (self.app.key_words(binding).split()[0], self.label(binding), prefix + binding.action)
            for binding, prefix in shown
            if isinstance(binding, Binding) and binding.show and self.app.offers(binding)
        ]
        undo = [(UNDO, "undo", "app.undo")] * self.can_undo
        return (*self.footer_first(), *keys[:-3], *undo, *keys[-3:])

    def on_picture_pointed(self, event: Picture.Pointed) -> None:
        """It comes after each panel's own handler."""
        if event.kind != "hover" and self.is_active:
            self.wake()

    @on(Picture.Pointed, "#tabs, #keys, #banner, #brushes")
    async def _bar_clicked(self, event: Picture.Pointed) -> None:
        for columns, action in event.picture.drawn if event.kind == "press" else ():
            if event.x in columns:
                await self.run_action(action)

    # The control panel.

    def apply(self, name: str, value: Any) -> None:
        """The value that a control has already changes nothing."""
        if not any(each.name == name and each.has(value) for each in self.controls.controls):
            self.set(name, value)

    def action_arrow(self, down: int, right: int) -> None:
        if not self.controls.area:
            return
        if down:
            self.controls.move(down)
        elif (control := self.controls.current).stops:
            self.apply(control.name, control.stepped(right))

    def action_enter(self) -> None:
        if self.controls.area:
            self.open_control(self.controls.current)

    def open_control(self, control: Control) -> None:
        from tuiplay.ui.screens import pickers

        pickers.open_control(self.app, control, lambda value: self.apply(control.name, value))

    @on(Picture.Pointed, "#controls")
    def _control_pointed(self, event: Picture.Pointed) -> None:
        if event.kind == "wheel":
            self.controls.move(event.button)
        elif event.kind == "press":
            self._grabbed = self.controls.control_at(event.y)
        if event.kind in ("press", "drag") and (control := self._grabbed):
            self.controls.selected = control.name
            meaning, value = self.controls.value_at(control, event.x, event.kind == "drag")
            if meaning == "set":
                with self.app.reporting():
                    self.apply(control.name, value)
            elif meaning == "open":
                self._grabbed = None
                self.open_control(control)


def _draw_too_small(canvas: Canvas) -> None:
    needed = "{}×{}".format(*SMALLEST)
    message = f"Too small: {canvas.width}×{canvas.height}. tuiplay needs {needed}. q quits."
    middle = max(0, canvas.height // 2 - 1)
    canvas.paragraph(middle if canvas.width > 20 else 0, message, canvas.palette.text)


def _draw_banner(canvas: Canvas, task: str) -> list[tuple[range, str]]:
    canvas.paper[:] = canvas.palette.accent
    canvas.inset().paragraph(0, task, canvas.palette.paper | BOLD)
    return [(range(canvas.width), "app.show('learn')")]
