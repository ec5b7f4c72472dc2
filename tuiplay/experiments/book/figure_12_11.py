"""Figure 12.11: four kinds of traces for SARSA(λ) on the mountain car

The book gives no λ: it is 0.9 here. True online traces lead up to α = 1.2/8, but at their best
replacing ones are about as good. Every setting is run, with episodes cut at 5,000 steps. A line
that leaves the bottom has diverged.
"""

from collections.abc import Iterator

from tuiplay.experiments.book.common.car import ALPHA, EARLY
from tuiplay.experiments.book.common.lines import along, named
from tuiplay.experiments.chart_data import Chart
from tuiplay.experiments.results import Sweep

RUNS = dict(EARLY, episodes=20, lam=0.9, alpha="0.2:2:0.2")
KINDS = {
    "true online": dict(RUNS, algo="true-online-sarsa"),
    "replacing": dict(RUNS, algo="sarsa-lambda", trace="replacing"),
    "replacing, clearing others": dict(RUNS, algo="sarsa-lambda", trace="clearing"),
    "accumulating": dict(RUNS, algo="sarsa-lambda", trace="accumulating"),
}
SWEEPS = [*KINDS.values()]


def panels(*sweeps: Sweep) -> Iterator[Chart]:
    lines = {k: along(each, "alpha", "return") for k, each in zip(KINDS, sweeps, strict=True)}
    yield Chart("", ALPHA, "return per episode, first 20 episodes", named(lines), (-550, -150))
