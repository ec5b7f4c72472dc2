"""Figure 11.5: TDC on Baird's counterexample

The projected error all but vanishes, while the error of the values stays near 2: what is left of
that goes only very slowly.
"""

from collections.abc import Iterator

from tuiplay.experiments.book.common.baird import weights_over_time
from tuiplay.experiments.chart_data import Chart, Series
from tuiplay.experiments.results import Sweep

ERRORS = {"weighted_error": "√VE", "projected_error": "√PBE"}
BAIRD = dict(world="baird", alpha=0.005, beta=0.05, max_steps=1000, measures=list(ERRORS))
SWEEPS = [dict(BAIRD, algo="tdc", steps=1000), dict(BAIRD, algo="expected-tdc", episodes=1000)]


def panels(sampled: Sweep, expected: Sweep) -> Iterator[Chart]:
    for title, unit, sweep in ("TDC", "step", sampled), ("Expected TDC", "sweep", expected):
        lines: list[Series] = []
        for result in sweep:
            lines += weights_over_time(result)
            for colour, (name, label) in enumerate(ERRORS.items(), 3):
                lines.append(Series(label, *result.measure(name)[:2], colour, dashed=True))
        yield Chart(title, unit, "weight or error", tuple(lines), (-5, 11))
