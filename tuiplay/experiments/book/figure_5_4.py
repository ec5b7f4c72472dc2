"""Figure 5.4: ordinary importance sampling with infinite variance"""

from collections.abc import Iterator

from tuiplay.experiments.chart_data import Chart, Series
from tuiplay.experiments.results import Sweep

RULE = dict(world="one-state", algo="importance-sampling", weighted=False, visit="first")
SWEEPS = [dict(RULE, episodes=10**8, runs=10, measures=["start_value"], keep="log")]


def panels(sweep: Sweep) -> Iterator[Chart]:
    runs = []
    for result in sweep:
        x, _, _, estimates = result.measure("start_value")
        runs += [Series("", x, each, k) for k, each in enumerate(estimates[: result.runs])]
    true = (("true value", 1),)
    yield Chart("", "episode", "V, in each run", tuple(runs), (0, 3), levels=true, log_x=True)
