"""Figure 10.1: the mountain car's cost-to-go, −max Q, during one run

The book gives no step size, and a footnote says that its data came from SARSA(λ). This is one-step
SARSA at α = 0.3/8. Each panel has its own scale. Where the car has never been, the cost is still 0.
"""

from collections.abc import Iterator

import numpy as np

from tuiplay.engine.features.linear import weighted_sums
from tuiplay.engine.features.sets import features_of
from tuiplay.experiments.results import Result, Sweep
from tuiplay.experiments.sheet_data import Heat

RUN = dict(world="mountain-car", algo="sarsa", alpha=0.3, keep="summary")
SWEEPS = [dict(RUN, steps=428), *(dict(RUN, episodes=k) for k in (12, 104, 1000, 9000))]
COLUMNS = 3
POSITIONS, VELOCITIES = np.arange(-24, 11) / 20, np.arange(14, -15, -1) / 200


def panels(*sweeps: Sweep) -> Iterator[Heat]:
    for each in (result for sweep in sweeps for result in sweep):
        yield Heat(
            f"{each.plan.noun.capitalize()} {each.plan.length:,}",
            cost_to_go(each),
            rows=[f"{v:g}".replace("-", "−") for v in VELOCITIES],
            columns=[f"{x:g}".replace("-", "−") for x in POSITIONS],
            x_label="position",
            y_label="velocity",
        )


def cost_to_go(result: Result) -> np.ndarray:
    points = np.stack(np.meshgrid(POSITIONS, VELOCITIES), axis=-1)
    index, x = features_of(result.setup.world, result.setup.settings).at(points.reshape(-1, 2))
    best = weighted_sums(result.first("w"), index, x).max(axis=1)
    return np.reshape(-best, points.shape[:2])
