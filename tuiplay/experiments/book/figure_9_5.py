"""Figure 9.5: the Fourier basis and polynomials on the 1,000-state walk

Polynomials lose here by learning slowly. At each of these orders their best fit is closer than
that of the Fourier basis: √VE 0.0010 against 0.0078 at order 5.
"""

from collections.abc import Iterator
from dataclasses import replace

from tuiplay.experiments.book.common.lines import curves
from tuiplay.experiments.book.common.walks import LONG_RUNS
from tuiplay.experiments.chart_data import Chart
from tuiplay.experiments.results import Sweep

SWEEPS = [
    dict(LONG_RUNS, features="polynomial", order=[5, 10, 20], alpha=1e-4),
    dict(LONG_RUNS, features="fourier", order=[5, 10, 20], alpha=5e-5),
]


def panels(powers: Sweep, cosines: Sweep) -> Iterator[Chart]:
    lines = (
        replace(
            line, label=f"{name}, order {r.settings['order']}", dashed=sweep is powers, band=None
        )
        for name, sweep in (("polynomial", powers), ("Fourier", cosines))
        for line, r in zip(curves(sweep, "weighted_error"), sweep, strict=True)
    )
    yield Chart("", "episode", "√VE", tuple(lines), (0, 0.42))
