"""Any continuous world: its first two axes."""

from tuiplay.engine.world import World
from tuiplay.render.canvas import Canvas
from tuiplay.render.field import ROOM, Field, draw_space
from tuiplay.render.meanings import FIELD
from tuiplay.render.subject import Drawn, Room, Subject

ABOUT = FIELD


def fits(world: World) -> bool:
    return bool(world.box)


def room(world: World) -> Room:
    return ROOM._replace(width=116)


def draw(canvas: Canvas, subject: Subject) -> Drawn:
    return draw_space(canvas, subject, Field())
