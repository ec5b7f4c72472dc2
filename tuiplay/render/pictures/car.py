"""The car on its hill, beside its cost-to-go over position and velocity (Figure 10.1)."""

import numpy as np

from tuiplay.engine.storage import Array
from tuiplay.engine.world import World
from tuiplay.render.canvas import Canvas
from tuiplay.render.dots import draw_dots
from tuiplay.render.field import ROOM, Field, draw_push, draw_space
from tuiplay.render.glyphs import BARS
from tuiplay.render.palette import BOLD, blend
from tuiplay.render.subject import Drawn, Room, Subject

LEFT, RIGHT, FLAG, PARKED = -1.32, 0.64, 0.5, -0.5
CAR = (
    "    ########      ",
    "   ##   #   #     ",
    "  ###   #    #    ",
    "################# ",
    "##################",
    "##################",
    "  ####      ####  ",
    "   ##        ##   ",
)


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
    if rise <= 7:  # So few dots, turned to the slope, would make a blot.
        x = max(0, min(int(column(position)) - 1, width - 3))
        y = canvas.height - 1 - round(float(height(position)))
        canvas.write(x, y - 1, "▄█▄", palette.accent)
        canvas.put(np.array([x, x + 2]), np.array([y, y]), ord("●"), palette.text)
        return
    slope = 4 * (height(position + 0.01) - height(position - 0.01)) / (2 * column(LEFT + 0.02))
    along = np.exp(1j * np.arctan(slope))
    shape = np.array([[*row] for row in CAR[::-1]]) == "#"
    up, forward = np.nonzero(np.kron(shape, np.ones((2, 2))))  # Finer, so turning leaves no holes.
    dots = ((forward + 0.5 - shape.shape[1]) / 2 + 1j * (up / 2 + 1.5)) * along
    dots += 2 * column(position) + 4j * height(position)
    draw_dots(canvas, dots.real - 0.5, 4 * canvas.height - 0.5 - dots.imag, palette.text)
    canvas.paper[(canvas.ink == palette.text) & (eighths > 5)] = ground
