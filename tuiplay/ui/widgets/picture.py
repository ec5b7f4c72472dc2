"""A widget that shows a canvas, and repaints only the cells that changed."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from textual import events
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
            self.refresh()
            return
        changed = (old.cells != self.canvas.cells).any(axis=2)
        if len(rows := np.flatnonzero(changed.any(axis=1)).tolist()):
            first, after = changed.argmax(axis=1), self.area.width - changed[:, ::-1].argmax(axis=1)
            self.refresh(
                *(
                    Region.from_corners(max(0, int(first[y]) - 1), y, int(after[y]) + 1, y + 1)
                    for y in rows
                )
            )

    def render_lines(self, crop: Region) -> list[Strip]:
        """Straight from the canvas, which has no CSS to apply and keeps its own cache."""
        strips = [self.render_line(y) for y in crop.line_range]
        for line_filter in self.get_line_filters():
            strips = [
                strip.apply_filter(line_filter, self.background_colors[1]) for strip in strips
            ]
        return [strip.crop_extend(crop.x, crop.right, None) for strip in strips]

    def render_line(self, y: int) -> Strip:
        if y >= self.canvas.height:
            return Strip([], 0)
        return Strip(self.canvas.row(y), self.canvas.width)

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
