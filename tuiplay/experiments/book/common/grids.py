"""A grid world's values and greedy actions, as panels of a figure."""

import numpy as np

from tuiplay.engine.given import TIE
from tuiplay.engine.routes import greedy_mask
from tuiplay.engine.storage import Array
from tuiplay.engine.world import World
from tuiplay.experiments.sheet_data import Heat

ARROWS = {(0, -1): "←", (-1, 0): "↑", (1, 0): "↓", (0, 1): "→"}


def value_map(title: str, world: World, v: Array, scale: tuple[float, float] | None = None) -> Heat:
    assert world.grid
    return Heat(title, v.reshape(world.grid.height, -1), scale=scale)


def greedy_map(title: str, world: World, q: Array) -> Heat:
    """Every action that ties for the best. Cells in which episodes end are left blank."""
    assert world.grid
    arrows = {arrow: world.grid.moves.index(move) for move, arrow in ARROWS.items()}
    texts = ["".join(k for k, A in arrows.items() if best[A]) for best in greedy_mask(q, TIE)]
    shape = world.grid.height, world.grid.width
    cells = np.where(world.deciding, texts, "").reshape(shape).tolist()
    return Heat(title, np.where(world.deciding, 0, np.nan).reshape(shape), cells, scale=(0, 1))
