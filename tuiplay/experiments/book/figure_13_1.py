"""Figure 13.1: REINFORCE on the short corridor

The book gives no first policy. Even odds would already earn −12, so these runs start with
p(right) = 0.05, which earns −82. No probability has a floor: at the largest α a few runs are thrown
so far that they never arrive again, and their 1,000-step episodes hold the mean down.
"""

from collections.abc import Iterator

from tuiplay.experiments.book.common.corridor import RUNS, corridor_chart
from tuiplay.experiments.book.common.lines import curves
from tuiplay.experiments.chart_data import Chart
from tuiplay.experiments.results import Sweep

SIZES = {"α = 2⁻¹²": 2**-12, "α = 2⁻¹³": 2**-13, "α = 2⁻¹⁴": 2**-14}
SWEEPS = [dict(RUNS, baseline=False, policy_alpha=[*SIZES.values()])]


def panels(sweep: Sweep) -> Iterator[Chart]:
    yield corridor_chart(curves(sweep, "return"), SIZES)
