"""Figure 5.3: ordinary and weighted importance sampling in blackjack

The error is from the exact value, −0.27720. The book's −0.27726 was sampled.
"""

from collections.abc import Iterator

from tuiplay.experiments.chart_data import Chart, Series
from tuiplay.experiments.results import Sweep
from tuiplay.experiments.statistics import Moments
from tuiplay.simulation.exact import solve

HAND = "blackjack,start=soft-13-v-2"
POLICIES = dict(policy="stick-on-20", behaviour="random")
RULE = dict(world=HAND, algo="importance-sampling", weighted=[False, True], **POLICIES)
SWEEPS = [dict(RULE, episodes=10_000, runs=100, measures=["start_value"], keep="log")]


def panels(sweep: Sweep) -> Iterator[Chart]:
    true, lines = solve(HAND, policy="stick-on-20").start_value, []
    for colour, result in enumerate(sweep):
        x, _, _, estimates = result.measure("start_value")
        errors = Moments.of((estimates[: result.runs] - true) ** 2)
        label = "weighted" if result.settings["weighted"] else "ordinary"
        lines.append(Series(label, x, errors.mean, colour))
    yield Chart("", "episode", "mean squared error", tuple(lines), log_x=True)
