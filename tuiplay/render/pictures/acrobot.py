"""Gymnasium's Acrobot, beside its values over how fast its two joints turn."""

import numpy as np

from tuiplay.engine.world import World
from tuiplay.render.canvas import Canvas
from tuiplay.render.dots import draw_dots, joined
from tuiplay.render.field import ROOM, Field, draw_push, draw_space
from tuiplay.render.meanings import FIELD
from tuiplay.render.palette import BOLD
from tuiplay.render.subject import Drawn, Room, Subject

ABOUT = "The agent twists the middle joint, to swing the tip above the line. " + FIELD
HANGING = 1, 0, 1, 0
"""The cosine and sine of the upper link's angle from straight down, and of the elbow's bend."""


def fits(world: World) -> bool:
    return len(world.box) == 6 and world.mdp.actions == 3


def room(world: World) -> Room:
    return ROOM


def draw(canvas: Canvas, subject: Subject) -> Drawn:
    return draw_space(canvas, subject, Field(across=4, up=5), _draw_links)


def _draw_links(canvas: Canvas, subject: Subject) -> None:
    """An episode ends when the tip is a link's length above the pivot."""
    palette, below = canvas.palette, canvas.part(0, 1, canvas.width, canvas.height)
    cos, sin, cos_bend, sin_bend = subject.frame.trail[-1, :4] if subject.frame else HANGING
    upper = complex(cos, sin)
    joints = np.cumsum([0, upper, upper * complex(cos_bend, sin_bend)])
    link = min(2 * below.width - 2, 4 * below.height - 2) / 4.2
    x, y = below.width - 0.5 + link * joints.imag, 2 * below.height - 0.5 + link * joints.real
    goal = round(y[0] - link) // 4
    below.write(0, goal, ("goal " * (below.width > 16)).ljust(below.width, "┄"), palette.good)
    across, down = joined(x, y)
    thick = np.array([[0, 0], [1, 0], [0, 1]] if link > 12 else [[0, 0]])
    draw_dots(below, across + thick[:, :1], down + thick[:, 1:], palette.text)
    for k, ink in enumerate((palette.wall, palette.accent | BOLD)):
        below.write(round(x[k]) // 2, round(y[k]) // 4, "●", ink)
    draw_push(canvas.part(0, 0, canvas.width, 1), subject)
