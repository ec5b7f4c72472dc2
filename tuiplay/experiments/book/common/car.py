"""What the figures on the mountain car share."""

from collections.abc import Iterator
from dataclasses import replace

from tuiplay.experiments.book.common.lines import Lines, along, curves
from tuiplay.experiments.chart_data import Chart
from tuiplay.experiments.results import Sweep

CAR: dict[str, object] = {"world": "mountain-car", "runs": 100}
EARLY = CAR | {"episodes": 50, "max_steps": 5000, "keep": "summary"}
ALPHA = "α × number of tilings (8)"


def learning(lines: Lines) -> Iterator[Chart]:
    yield Chart("", "episode", "steps per episode, log scale", lines, (100, 1000), log_y=True)


def steps_taken(sweep: Sweep, label: str) -> Lines:
    """`label` is filled in with each result's settings."""
    pairs = zip(curves(sweep, "length"), sweep, strict=True)
    return tuple(replace(line, label=label.format(**each.settings)) for line, each in pairs)


def early_steps(sweep: Sweep, y_range: tuple[float, float]) -> Iterator[Chart]:
    lines = along(sweep, "alpha", "length")
    lines = tuple(replace(line, label=line.label.rpartition(", ")[2]) for line in lines)
    yield Chart("", ALPHA, "steps per episode, first 50 episodes", lines, y_range)
