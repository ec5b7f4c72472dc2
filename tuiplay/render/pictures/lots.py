"""Jack's two lots: the cars moved overnight, and the values, by the cars in each lot."""

import re
from collections.abc import Sequence
from functools import lru_cache
from math import isqrt

import numpy as np

from tuiplay.engine.storage import Array
from tuiplay.engine.world import World
from tuiplay.render import words
from tuiplay.render.canvas import Canvas, Span
from tuiplay.render.faces import Policy
from tuiplay.render.meanings import CHARTS
from tuiplay.render.planes import Planes, draw_planes
from tuiplay.render.subject import Drawn, Room, Subject

ABOUT = (
    "The charts have the cars in the first lot upward, and those in the second across. The policy "
    "is how many are moved overnight from the first to the second. "
) + CHARTS


def fits(world: World) -> bool:
    side = isqrt(world.mdp.states)
    names = tuple(f"({first},{second})" for first in range(side) for second in range(side))
    return side <= 100 and world.state_names == names and _least_moves(world) is not None


def room(world: World) -> Room:
    side = isqrt(world.mdp.states)
    return Room(3 * (2 * side + 3), side + 2, (side + 1) // 2 + 2, 2 * (side + 2))


def draw(canvas: Canvas, subject: Subject) -> Drawn | None:
    mdp, palette, least = subject.mdp, canvas.palette, _least_moves(subject.world)
    assert least is not None
    side, low, high = isqrt(mdp.states), least.min(), (least + mdp.action_counts).max() - 1
    signs = [words.plain(move) for move in range(low, high + 1)]

    def key(tints: Sequence[int], halved: bool) -> list[Span]:
        ramp = [("█", tint) for tint in tints]
        ends = (f"{signs[0]} ", palette.text), (f" {signs[-1]}", palette.text)
        return [("moved 1st→2nd ", palette.dim), ends[0], *ramp, ends[1]]

    labels = [str(cars) * (cars % 5 == 0 or cars == side - 1) for cars in range(side)]
    states = np.arange(mdp.states).reshape(1, side, side)[:, ::-1]
    planes = Planes(states, [[""]], labels[::-1], labels, "↑ 1st lot → 2nd", smooth=True)
    return draw_planes(canvas, subject, planes, Policy(signs, key, least - low, max(0, -low)))


@lru_cache(maxsize=4)
def _least_moves(world: World) -> Array | None:
    """What each state's action 0 moves, if each of its others moves one car more."""
    least = []
    for state, count in enumerate(world.mdp.action_counts.tolist()):
        names = [world.action_name(state, action) for action in range(count)]
        if not (found := re.fullmatch(r"move ([-−]?\d\d?)", names[0])):
            return None
        least.append(int(found[1].replace("−", "-")))
        moves = [name.replace("−", "-").replace("+", "") for name in names]
        if moves != [f"move {least[-1] + k}" for k in range(count)]:
            return None
    return np.array(least)
