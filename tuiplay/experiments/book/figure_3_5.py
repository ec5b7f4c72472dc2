"""Figure 3.5: the gridworld's optimal values and policy"""

from collections.abc import Iterator

from tuiplay.experiments.book.common.grids import greedy_map, value_map
from tuiplay.experiments.sheet_data import Heat
from tuiplay.simulation.exact import solve


def panels() -> Iterator[Heat]:
    exact = solve("gridworld")
    yield value_map("optimal V, γ = 0.9", exact.world, exact.v)
    yield greedy_map("every optimal action", exact.world, exact.q)
