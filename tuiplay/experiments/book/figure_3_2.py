"""Figure 3.2: the gridworld's values under the random policy"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tuiplay.experiments.book.common.grids import value_map
from tuiplay.experiments.sheet_data import Heat
from tuiplay.simulation.exact import solve


def panels() -> Iterator[Heat]:
    exact = solve("gridworld", policy="random")
    grid = exact.world.grid
    assert grid
    values = value_map("V of the random policy, γ = 0.9", exact.world, exact.v)
    pay = {k: tile.reward for k, tile in grid.tiles.items() if tile.jump}
    pays = np.array([[pay.get(k, 0) for k in row] for row in grid.rows])
    names = {k: f"{k} +{pay[k]:g}" if k in pay else grid.label(k) for k in "ABab"}
    texts = [[names.get(k, "") for k in row] for row in grid.rows]
    yield replace(values, title="A jumps to A′, and B to B′", values=pays, texts=texts)
    yield values
