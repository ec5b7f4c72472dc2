"""Where the states of a continuous world are. Later episodes use the same numbers again."""

import numpy as np

from tuiplay.engine.core.loop import Run
from tuiplay.engine.storage import Array, array
from tuiplay.engine.world import World
from tuiplay.records import readonly


@readonly
class Places:
    """The points of the agent's path at one moment, which name its states."""

    world: World
    path: Array
    start: int
    """The state in which the latest episode began."""

    @classmethod
    def of(cls, run: Run, world: World) -> "Places":
        path = run.agent.path  # type: ignore[attr-defined]
        points = array(path.points)[: path.length].reshape(-1, len(world.box))
        return cls(world, points if path.lasting else points.copy(), path.first + path.start)

    def point(self, state: int) -> Array:
        mesh = self.world.points
        return np.asarray(mesh[state] if state < len(mesh) else self.path[state - len(mesh)])

    def state_name(self, state: int) -> str:
        return self.world.point_name(self.point(state))

    def action_name(self, state: int, action: int) -> str:
        return self.world.action_name(state, action)


def along_axes(world: World, points: Array) -> Array:
    """How far along each axis the points are, from 0 to 1."""
    low, high = np.array(world.ranges).T
    return np.asarray(np.clip((points - low) / (high - low), 0, 1))


def mesh_side(world: World) -> int:
    return round(float(len(world.points) ** (1 / len(world.box))))


def nearest(world: World, points: Array) -> Array:
    """The state of the mesh that stands for each point."""
    side = mesh_side(world)
    cells = np.minimum(np.nan_to_num(along_axes(world, points)) * side, side - 1).astype(int)
    return np.asarray(cells @ side ** np.arange(len(world.box))[::-1])
