"""Figure 4.2: policy iteration on Jack's car rental

Each policy gives the cars moved from the first lot to the second. The book labels the values 420
to 612, but the problem as it is stated has values from 421 to 637.
"""

from collections.abc import Iterator

import numpy as np

from tuiplay.engine.compile import kernels
from tuiplay.engine.core.loop import advance
from tuiplay.engine.storage import Array
from tuiplay.experiments.sheet_data import Heat
from tuiplay.simulation.simulation import Simulation
from tuiplay.worlds.built_in.car_rental import CARS, MOST_MOVED, moves

COLUMNS = 3
LOTS = range(CARS + 1)


def panels() -> Iterator[Heat]:
    planner = Simulation(
        "car-rental", "policy-iteration", policy="no-moves", evaluation_sweeps=1000
    )
    # No one sweep is long enough to ask for this, and there are hundreds.
    kernels.compiled(advance, planner.learner.run, planner.setup.algorithm)
    policies, moving = [planner.policy], True
    while moving:  # A sweep changes either V or π, until an improvement finds nothing to change.
        before = planner.v
        planner.run_episodes(1)
        moving = not np.array_equal(planner.v, before)
        if not moving and (moving := not np.array_equal(planner.policy, policies[-1])):
            policies.append(planner.policy)
    for k, policy in enumerate(policies):
        moved = [moves(*divmod(S, len(LOTS)))[A] for S, A in enumerate(policy.argmax(axis=1))]
        yield _lots(f"π{k}", np.array(moved, float), (-MOST_MOVED, MOST_MOVED))
    yield _lots(f"V of π{len(policies) - 1}", planner.v)


def _lots(title: str, values: Array, scale: tuple[float, float] | None = None) -> Heat:
    rows = values.reshape(len(LOTS), -1)[::-1]
    return Heat(title, rows, None, 0, LOTS[::-1], LOTS, "second lot", "first lot", scale)
