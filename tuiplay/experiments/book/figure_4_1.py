"""Figure 4.1: evaluating the random policy on the small grid

Backups are synchronous, as the book's numbers need, though its pseudocode is in place. At k = 2,
−1.8 stands for −1.75. The greedy policy is optimal from k = 3 on.
"""

from collections.abc import Iterator

from tuiplay.experiments.book.common.grids import greedy_map, value_map
from tuiplay.experiments.sheet_data import Heat
from tuiplay.simulation.simulation import Simulation

COLUMNS = 4
SWEEPS_SHOWN = {f"k = {k}": k for k in (0, 1, 2, 3, 10)} | {"in the limit": 600}


def panels() -> Iterator[Heat]:
    planner = Simulation("small-grid", "policy-evaluation", backups="synchronous")
    for when, sweeps in SWEEPS_SHOWN.items():
        planner.run_episodes(sweeps - planner.episodes)
        yield value_map(f"V, {when}", planner.world, planner.v, (-22, 0))
        yield greedy_map(f"greedy, {when}", planner.world, planner.q)
