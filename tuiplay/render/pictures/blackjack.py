"""The book's two charts, with a usable ace and without: the player's sum by the dealer's card."""

import re
from dataclasses import replace
from functools import lru_cache

import numpy as np

from tuiplay.engine.world import World
from tuiplay.render.canvas import Canvas
from tuiplay.render.faces import named_actions
from tuiplay.render.meanings import CHARTS
from tuiplay.render.planes import Planes, draw_planes
from tuiplay.render.subject import Drawn, Room, Subject

ABOUT = (
    "The charts have the player's sum upward and the dealer's card across: soft with a usable "
    "ace, and hard without. BJ is a natural. "
) + CHARTS
OURS = re.compile(r"(?:(hard|soft) (\d\d?)|natural) v (A|[2-9]|10)")
GYMNASIUM_S = re.compile(r"\((\d\d?),(\d\d?),(0|1|False|True)\)")
NATURAL = 22
"""Its row, above that of 21."""
PANELS = ("usable ace", "soft"), ("no usable ace", "hard")
CARDS = ["A", *map(str, range(2, 11))]
MOST_STATES = 1000


def fits(world: World) -> bool:
    return _planes(world) is not None


def room(world: World) -> Room:
    planes = _planes(world)
    assert planes
    return Room(116, (len(planes.rows) + 2) * (1 if world.stepped else 2))


def draw(canvas: Canvas, subject: Subject) -> Drawn | None:
    planes = _planes(subject.world)
    assert planes
    # With no exact answer to make room for, letters say more than tints.
    planes = replace(planes, wordless=not subject.world.stepped or subject.shows != "policy")
    return draw_planes(canvas, subject, planes, named_actions(("stick", "hit"), canvas.palette))


@lru_cache(maxsize=8)
def _planes(world: World) -> Planes | None:
    """States are placed by their names, so they may come in any order."""
    named = all(names in (("stick", "hit"), ("stick",)) for names in world.action_names)
    if not named or world.mdp.states > MOST_STATES:
        return None
    states = np.full((2, NATURAL + 1, len(CARDS)), -1)
    for state in range(world.mdp.states):
        if ours := OURS.fullmatch(name := world.state_name(state)):
            soft, total, card = ours[1] != "hard", int(ours[2] or NATURAL), CARDS.index(ours[3]) + 1
            if ours[2] and total > 21:
                return None
        elif theirs := GYMNASIUM_S.fullmatch(name):
            soft, total, card = theirs[3] in ("1", "True"), int(theirs[1]), int(theirs[2])
            if not (1 <= card <= 10 and (12 if soft else 4) <= total <= 21):
                # The space has room for hands never dealt. A script's numbers may mean others.
                if world.stepped or (total > 21 and 1 <= card <= 10):
                    continue
                return None
        else:
            return None
        states[int(not soft), total, card - 1] = state
    if not len(held := np.flatnonzero((states >= 0).any(axis=(0, 2)))):
        return None
    sums = list(range(held[-1], held[0] - 1, -1))
    rows = ["BJ" if total == NATURAL else str(total) for total in sums]
    return Planes(states[:, sums], PANELS, rows, CARDS, "↑ sum  → dealer's card")
