"""What the figures on the 19-state walk share: early error against α, on the same walks."""

from collections.abc import Iterator
from dataclasses import replace

from tuiplay.experiments.chart_data import Chart
from tuiplay.experiments.lines import along
from tuiplay.experiments.results import Sweep

WALKS: dict[str, object] = {
    "world": "random-walk,states=19,left=-1",
    "alpha": ["0.002:0.008:0.002", "0.01:0.1:0.01", "0.125:1:0.025"],
    "episodes": 10,
    "runs": 100,
    "measures": ["error"],
    "keep": "summary",
}
LAMBDAS = [0, 0.4, 0.8, 0.9, 0.95, 0.975, 0.99, 1]


def early_error(sweep: Sweep) -> Iterator[Chart]:
    lines = (
        replace(line, label=line.label.rpartition(", ")[2], points=False, band=None)
        for line in along(sweep, "alpha", "error")
    )
    yield Chart("", "α", "RMS error, first 10 episodes", tuple(lines), (0.25, 0.55), (0, 1))
