"""A stepped world whose observations are two or three numbers: the first runs down, the second
across, and each value of the third has a panel."""

import numpy as np

from tuiplay.engine.envs.stepped_world import SteppedWorld
from tuiplay.engine.world import World
from tuiplay.render.canvas import Canvas
from tuiplay.render.faces import named_actions
from tuiplay.render.meanings import CHARTS
from tuiplay.render.planes import Planes, draw_planes
from tuiplay.render.subject import Drawn, Room, Subject

ABOUT = (
    "The charts have an observation's first number downward and its second across, with a panel "
    "for each value of a third. "
) + CHARTS


def fits(world: World) -> bool:
    return isinstance(world, SteppedWorld) and len(world.source.ranges) in (2, 3)


def room(world: World) -> Room:
    assert isinstance(world, SteppedWorld)
    return Room(116, max(8, len(world.source.ranges[0]) + 2))


def draw(canvas: Canvas, subject: Subject) -> Drawn | None:
    """Only the values that have been seen get room."""
    world, seen = subject.world, np.flatnonzero(subject.mdp.reachable)
    assert isinstance(world, SteppedWorld)
    ranges = world.source.ranges
    numbers = np.unravel_index(seen, (*map(len, ranges), 1)[:3])
    (down, row), (across, column), (thirds, panel) = (np.unique(n, False, True) for n in numbers)
    if len(thirds) * len(across) > canvas.width:
        return None
    states = np.full((len(thirds), len(down), len(across)), -1)
    states[panel, row, column] = seen
    panels = [[f"3rd={ranges[2][k]}" if ranges[2:] else ""] for k in thirds]
    rows, columns = [str(ranges[0][k]) for k in down], [str(ranges[1][k]) for k in across]
    planes = Planes(states, panels, rows, columns, "↓ 1st  → 2nd", wordless=False)
    return draw_planes(
        canvas, subject, planes, named_actions(world.action_names[0], canvas.palette)
    )
