"""What the figures of the short corridor share."""

import math
from collections.abc import Iterable
from dataclasses import replace

from tuiplay.engine.solver.blind import best_chance, blind_values
from tuiplay.experiments.book.common.lines import Lines
from tuiplay.experiments.chart_data import Chart
from tuiplay.worlds.loading import load_world

RUNS = {"world": "short-corridor", "lean": math.log(19), "episodes": 1000, "runs": 100}
"""They start by going right one time in 20."""


def corridor_chart(lines: Lines, labels: Iterable[str]) -> Chart:
    mdp = load_world("short-corridor").mdp
    best = float(blind_values(mdp, best_chance(mdp))[0])
    named = tuple(
        replace(line, label=label, colour=k, band=None)
        for k, (line, label) in enumerate(zip(lines, labels, strict=False))
    )
    level = f"best {best:.2f}".replace("-", "−"), best
    return Chart("", "episode", "return per episode", named, (-90, -10), levels=(level,))
