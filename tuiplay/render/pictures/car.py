"""The car on its hill, beside its cost-to-go over position and velocity (Figure 10.1)."""

import numpy as np

from tuiplay.engine.storage import Array
from tuiplay.engine.world import World
from tuiplay.render.canvas import Canvas
from tuiplay.render.field import ROOM, Field, draw_push, draw_space
from tuiplay.render.glyphs import BARS
from tuiplay.render.meanings import FIELD
from tuiplay.render.palette import BOLD, blend
from tuiplay.render.subject import Drawn, Room, Subject

ABOUT = (
    "The car has to rock back and forth to reach the top of the right hill. Its cost-to-go is the "
    "value without its minus sign. "
) + FIELD
LEFT, RIGHT, FLAG, PARKED = -1.32, 0.64, 0.5, -0.5


def fits(world: World) -> bool:
    return len(world.box) == 2 and world.mdp.actions == 3


def room(world: World) -> Room:
    return ROOM


def draw(canvas: Canvas, subject: Subject) -> Drawn:
    return draw_space(canvas, subject, Field(as_cost=True), _draw_hill)


def _draw_hill(canvas: Canvas, subject: Subject) -> None:
    palette, width = canvas.palette, canvas.width
    rise = min(canvas.height - 3.5, width / (3.6 if width < 30 else 4.6))
    foot = max(0.6, (canvas.height - 3 - rise) / 3)

    def height(position: Array | float) -> Array:
        """In rows."""
        return np.asarray(foot + rise * (np.sin(3 * position) + 1) / 2)

    def column(position: float) -> float:
        return float((position - LEFT) / (RIGHT - LEFT) * width)

    ground = blend(palette.surface, palette.good, 0.14)
    tops = height(LEFT + (np.arange(width) + 0.5) / width * (RIGHT - LEFT))
    eighths = np.clip(np.rint(8 * (tops - np.arange(canvas.height)[::-1, None])), 0, 8).astype(int)
    canvas.glyph[:], canvas.ink[:] = np.array([*map(ord, " " + BARS[:-1] + " ")])[eighths], ground
    canvas.paper[eighths == 8] = ground
    x, y = min(int(column(FLAG)), width - 2), canvas.height - 1 - round(float(height(FLAG)))
    canvas.write(x, y, "│", palette.text)
    canvas.spans(x, y - 1, [("│", palette.text), ("▸", palette.good | BOLD)])

    draw_push(canvas.part(0, 0, width - 3, 1), subject)
    position = subject.frame.trail[-1, 0] if subject.frame else PARKED
    # It stays upright: turned to the slope, so few dots would make a blot.
    body, axle = ("▄███▄", "▀●▀●▀") if rise > 7 else ("▄█▄", "● ●")
    x = max(0, min(int(column(position)) - len(body) // 2, width - len(body)))
    y = canvas.height - 1 - round(float(height(position)))
    canvas.write(x, y - 1, body, palette.accent)
    for k, glyph in enumerate(axle):
        if glyph != " ":
            canvas.write(x + k, y, glyph, palette.text if glyph == "●" else palette.accent)
