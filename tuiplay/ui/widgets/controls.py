"""A panel of sliders and choosers."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tuiplay.render.canvas import Canvas
from tuiplay.render.palette import BOLD, Palette
from tuiplay.ui.widgets.picture import Picture

LABEL_WIDTH = 11
VALUE_WIDTH = 6
MIXED = "mixed"


@dataclass(repr=False)
class Control:
    name: str
    label: str
    text: str
    value: Any = None
    stops: Sequence[Any] = ()
    """What ← and → step through."""
    slider: bool = False
    help: str = ""
    parse: Callable[[str], Any] | None = field(default=None, compare=False)
    """How to read a typed value, if it takes one."""
    others: Callable[[], Sequence[Any]] | None = field(default=None, compare=False)
    """In place of `stops`, where they are too slow to find just to draw it."""
    tucked: bool = False
    """Whether it stays out of sight until the user has picked a setting."""

    def has(self, value: Any) -> bool:
        return self.text != MIXED and bool(value == self.value)

    def stepped(self, direction: int) -> Any:
        """The next stop. Choices wrap round, and sliders stay at their ends."""
        stops = list(self.others() if self.others else self.stops)
        if self.value in stops:
            index = stops.index(self.value) + direction
            return stops[max(0, min(index, len(stops) - 1)) if self.slider else index % len(stops)]
        if not self.slider:
            return stops[0] if stops else self.value
        beyond = [s for s in stops if s is not None and (s - self.value) * direction > 0]
        return min(beyond, key=lambda stop: abs(stop - self.value), default=self.value)

    def label_width(self, room: int) -> int:
        """A long name takes what a short label leaves free."""
        wanted = 0 if self.slider else len(self.text) + 2
        return min(LABEL_WIDTH, max(len(self.label) + 1, room - wanted))

    @property
    def share(self) -> float:
        """How far along the slider the value is."""
        stops = list(self.stops)
        if self.value in stops:
            return stops.index(self.value) / (len(stops) - 1)
        numbers = [-1e300 if stop is None else min(stop, 1e300) for stop in stops]
        return float(np.interp(self.value, numbers, np.linspace(0, 1, len(stops))))


def chooser(name: str, label: str, value: Any, choices: Iterable[Any], help: str) -> Control:
    return Control(name, label, str(value), value, tuple(choices), help=help)


class Controls(Picture):
    def __init__(self) -> None:
        super().__init__("controls")
        self.controls: Sequence[Control] = ()
        self.selected = ""
        self._first = 0

    @property
    def index(self) -> int:
        return next((k for k, each in enumerate(self.controls) if each.name == self.selected), 0)

    @property
    def current(self) -> Control:
        return self.controls[self.index]

    def move(self, direction: int) -> None:
        self.selected = self.controls[(self.index + direction) % len(self.controls)].name

    def show(
        self, palette: Palette, title: str, controls: Sequence[Control], active: bool = True
    ) -> None:
        self.controls = tuple(each for each in controls if self.selected or not each.tucked)
        subject = (title, self.controls, self.index, active)
        self.paint(palette, lambda canvas: self._draw(canvas, title, active), subject)

    def control_at(self, y: int) -> Control | None:
        shown = self.controls[self._first : self._first + self.area.height - 2]
        return shown[y - 1] if 1 <= y <= len(shown) else None

    def value_at(self, control: Control, x: int, dragging: bool) -> tuple[str, Any]:
        """What a click means: ("set", value), ("open", None) or ("select", None)."""
        label = control.label_width(self.area.width - 4)
        x, room = x - 2 - label, self.area.width - 4 - label
        track = room - VALUE_WIDTH
        if control.slider and (dragging or 0 <= x < track):
            share = min(1, max(0, x / (track - 1)))
            return "set", control.stops[round(share * (len(control.stops) - 1))]
        if dragging or x < 0:
            return "select", None
        back = x <= 1 + LABEL_WIDTH - label  # Also where ‹ stands beside a shorter name.
        if control.stops and not control.slider and (back or x >= room - 2):
            return "set", control.stepped(-1 if back else 1)
        return "open", None

    def _draw(self, canvas: Canvas, title: str, active: bool) -> None:
        palette, rows = canvas.palette, canvas.height - 2
        first = max(self._first, self.index - rows + 2)
        self._first = max(0, min(first, self.index - 1, len(self.controls) - rows))
        hint = [("↑↓ pick ←→ set enter type", palette.dim)] if active else []
        inside = canvas.frame(title, hint, palette.accent if active else None)
        for y, control in enumerate(self.controls[self._first : self._first + rows]):
            _draw_control(
                inside.part(0, y, inside.width, 1), control, active and control is self.current
            )
        if self._first:
            canvas.write(canvas.width - 1, 1, "▴", palette.accent | BOLD)
        if len(self.controls) > self._first + rows:
            canvas.write(canvas.width - 1, rows, "▾", palette.accent | BOLD)
        below = inside.part(1, len(self.controls) + 1, inside.width - 2, inside.height)
        below.whole_paragraph([self.current.help] * active, palette.dim)


def _draw_control(row: Canvas, control: Control, selected: bool) -> None:
    palette = row.palette
    if selected:
        row.paper[:] = palette.surface
        row.write(0, 0, "▸", palette.accent)
    label = [(control.label, palette.strong if selected else palette.dim)]
    left = control.label_width(row.width - 2)
    row.part(1, 0, left, 1).spans(0, 0, label)
    rest = row.part(left + 1, 0, row.width - left - 2, 1)
    text = [(control.text, palette.text | BOLD * selected)]
    if control.slider:
        track = rest.width - max(VALUE_WIDTH, len(control.text) + 1)
        knob = round(control.share * (track - 1))
        rest.spans(
            0, 0, [("━" * knob + "●", palette.accent), ("─" * (track - 1 - knob), palette.border)]
        )
        rest.right(0, text)
    elif control.stops:
        rest.write(0, 0, "‹", palette.accent)
        rest.write(rest.width - 1, 0, "›", palette.accent)
        rest.inset().centre(0, text)
    else:
        rest.centre(0, text)
