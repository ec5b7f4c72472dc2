"""Access control: whom to accept, and the values, by what a customer pays and the servers free."""

import numpy as np

from tuiplay.engine.world import World
from tuiplay.render.canvas import Canvas
from tuiplay.render.faces import named_actions
from tuiplay.render.meanings import CHARTS
from tuiplay.render.planes import Planes, draw_planes
from tuiplay.render.subject import Drawn, Room, Subject
from tuiplay.worlds.built_in.access_control import ACTIONS, NAMES, PRIORITIES, SERVERS

ABOUT = "The charts have what a customer pays upward, and the free servers across. " + CHARTS


def fits(world: World) -> bool:
    return world.state_names == NAMES and world.action_names == (ACTIONS,)


def room(world: World) -> Room:
    return Room(116, 2 * (len(PRIORITIES) + 2))


def draw(canvas: Canvas, subject: Subject) -> Drawn | None:
    states = np.arange(len(NAMES)).reshape(1, len(PRIORITIES), -1)[:, ::-1]
    rows, columns = [*map(str, PRIORITIES[::-1])], [*map(str, range(SERVERS + 1))]
    planes = Planes(states, [[""]], rows, columns, "↑ pays  → servers free")
    return draw_planes(canvas, subject, planes, named_actions(ACTIONS, canvas.palette))
