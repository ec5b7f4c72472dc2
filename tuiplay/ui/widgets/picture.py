"""A widget that shows a canvas, and repaints only the cells that changed."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from textual import events
from textual.color import BLACK
from textual.filter import ANSIToTruecolor
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from tuiplay.render.canvas import Canvas
from tuiplay.render.palette import DARK, Palette


class Picture(Widget):
    ALLOW_SELECT = False
    DEFAULT_CSS = "Picture { position: absolute; }"

    @dataclass
    class Pointed(Message):
        picture: "Picture"
        x: int
        y: int
        kind: Literal["press", "drag", "hover", "wheel"]
        button: int = 1
        """For the wheel, its direction."""

        @property
        def control(self) -> "Picture":
            return self.picture

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self.canvas = Canvas.blank(0, 0, DARK)
        self.area = Region()
        self.drawn: Any = None
        """What the drawing function returned: usually where things lie, for the mouse."""
        self._subject: Hashable = None
        self._dragging = False
        self._strips: dict[int, Strip] = {}

    def place(self, area: Region | None) -> None:
        area = area if area and area.width > 0 and area.height > 0 else Region()
        if area != self.area or self.display != bool(area):
            self.area, self.display = area, bool(area)
            self.styles.offset, self.styles.width, self.styles.height = area.offset, *area.size

    def paint(
        self, palette: Palette, draw: Callable[[Canvas], Any], subject: Hashable = None
    ) -> None:
        """If `subject` is given and is the same as last time, so is the picture."""
        key = None if subject is None else (subject, palette, self.area)
        if not self.area or (key is not None and key == self._subject):
            return
        old, self._subject = self.canvas, key
        self.canvas = Canvas.blank(*self.area.size, palette)
        self.drawn = draw(self.canvas)
        if old.cells.shape != self.canvas.cells.shape:
            self._strips.clear()
            self.refresh()
            return
        changed = (old.cells != self.canvas.cells).reshape(self.area.height, -1)
        first = changed.argmax(axis=1) // 3
        after = self.area.width - changed[:, ::-1].argmax(axis=1) // 3
        spans = []
        for y in np.flatnonzero(changed.any(axis=1)).tolist():
            self._strips.pop(y, None)
            # One more cell on each side, in case a wide character straddles the edge.
            left = max(0, int(first[y]) - 1)
            spans.append(Region.from_corners(left, y, int(after[y]) + 1, y + 1))
        if spans:
            self.refresh(*spans)

    def render_lines(self, crop: Region) -> list[Strip]:
        """Straight from the canvas, which has no CSS to apply."""
        return [self.render_line(y).crop_extend(crop.x, crop.right, None) for y in crop.line_range]

    def render_line(self, y: int) -> Strip:
        if y not in self._strips:
            segments = list(self.canvas.row(y)) if y < self.canvas.height else []
            for line_filter in self.get_line_filters():
                if not isinstance(line_filter, ANSIToTruecolor):  # A canvas has no ANSI colours.
                    segments = line_filter.apply(segments, BLACK)
            self._strips[y] = Strip(segments, self.canvas.width if segments else 0)
        return self._strips[y]

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._dragging = True
        self.post_message(self.Pointed(self, event.x, event.y, "press", event.button))

    def on_mouse_move(self, event: events.MouseMove) -> None:
        self._dragging &= bool(event.button)
        kind: Literal["drag", "hover"] = "drag" if self._dragging else "hover"
        self.post_message(self.Pointed(self, event.x, event.y, kind, event.button))

    def on_mouse_up(self) -> None:
        self._dragging = False

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.post_message(self.Pointed(self, event.x, event.y, "wheel", -1))

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.post_message(self.Pointed(self, event.x, event.y, "wheel", 1))
