"""The cart and its pole, beside the values over the pole's angle and how fast that changes."""

import numpy as np

from tuiplay.engine.world import World
from tuiplay.render import words
from tuiplay.render.canvas import Canvas
from tuiplay.render.dots import draw_dots
from tuiplay.render.field import ROOM, Field, draw_push, draw_space
from tuiplay.render.meanings import FIELD
from tuiplay.render.subject import Drawn, Room, Subject

ABOUT = (
    "The agent pushes the cart left or right, to keep the pole up and the cart on its track. "
) + FIELD
TRACK, STEEPEST = 2.4, np.radians(12)
"""Beyond either, the episode ends."""


def fits(world: World) -> bool:
    return len(world.box) == 4 and world.mdp.actions == 2


def room(world: World) -> Room:
    return ROOM


def draw(canvas: Canvas, subject: Subject) -> Drawn:
    return draw_space(canvas, subject, Field(across=2, up=3), _draw_cart)


def _draw_cart(canvas: Canvas, subject: Subject) -> None:
    palette, width = canvas.palette, canvas.width
    position, _, angle, _ = subject.frame.trail[-1] if subject.frame else np.zeros(4)
    half, rows = 1 + (width > 24) + (width > 40), min(canvas.height - 4, 14)
    floor = (canvas.height + rows + 3) // 2 - (canvas.height > 18)
    across = np.clip(position / TRACK, -1, 1)
    x = round((width - 1) / 2 + across * ((width - 1) / 2 - half))
    along = np.arange(0, 4 * rows, 0.7)

    def pole(lean: float, every: int, sides: tuple[float, ...], ink: int) -> None:
        for side in sides:
            at = along[::every]
            y = 4 * (floor - 2) - 1 - at * np.cos(lean)
            draw_dots(canvas, 2 * x + 0.5 + side + at * np.sin(lean), y, ink)

    for limit in (-STEEPEST, STEEPEST):
        pole(limit, 6, (0,), palette.border)
    pole(angle, 1, (-0.5, 0.5), palette.danger if abs(angle) > STEEPEST else palette.text)
    ink = palette.danger if abs(position) > TRACK else palette.accent
    canvas.write(x - half, floor - 2, "█" * (2 * half + 1), ink)
    canvas.write(0, floor - 1, "├" + "─" * (width - 2) + "┤", palette.border)
    for wheel in (-1, 1):
        canvas.write(x + wheel * max(1, half - 1), floor - 1, "●", palette.text)
    if floor < canvas.height:
        if width > 16:
            canvas.write(0, floor, words.plain(-TRACK), palette.dim)
            canvas.right(floor, [(words.plain(TRACK), palette.dim)])
        canvas.centre(floor, [(f"{words.number(np.degrees(angle))}°", palette.text)])
    draw_push(canvas.part(0, max(0, floor - rows - 4), width, 1), subject)
