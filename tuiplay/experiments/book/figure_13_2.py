"""Figure 13.2: a baseline speeds up REINFORCE

The book gives no first policy: these runs start with p(right) = 0.05. With a baseline, the policy's
step size is 16 times as large, and that of V is 2⁻⁶.
"""

from collections.abc import Iterator

from tuiplay.experiments.book.common.corridor import RUNS, corridor_chart
from tuiplay.experiments.book.common.lines import curves
from tuiplay.experiments.chart_data import Chart
from tuiplay.experiments.results import Sweep

SWEEPS = [
    dict(RUNS, baseline=True, policy_alpha=2**-9, alpha=2**-6),
    dict(RUNS, baseline=False, policy_alpha=2**-13),
]


def panels(helped: Sweep, plain: Sweep) -> Iterator[Chart]:
    labels = ["with a baseline, α = 2⁻⁹"] * len(helped) + ["without, α = 2⁻¹³"]
    yield corridor_chart(curves(helped, "return") + curves(plain, "return"), labels)
