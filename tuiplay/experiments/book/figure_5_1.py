"""Figure 5.1: the value of sticking on 20 in blackjack, by Monte Carlo

Naturals have states of their own, and are not counted among the 21s.
"""

from collections.abc import Iterator

from tuiplay.experiments.book.common.blackjack import ACES, hand_chart
from tuiplay.experiments.results import Sweep
from tuiplay.experiments.sheet_data import Heat
from tuiplay.simulation.exact import solve

GAME = dict(world="blackjack", algo="mc-prediction", policy="stick-on-20", keep="summary")
AVERAGES = dict(visit="first", alpha=1, alpha_schedule="visits", alpha_power=1)
SWEEPS = [dict(GAME, **AVERAGES, episodes=episodes) for episodes in (10_000, 500_000)]
COLUMNS = 3


def panels(*sweeps: Sweep) -> Iterator[Heat]:
    values = {f"{each.episodes:,} games": each.first("v") for sweep in sweeps for each in sweep}
    values["Exact"] = solve("blackjack", policy="stick-on-20").v
    for usable in ACES:
        yield from (hand_chart(title, v, usable) for title, v in values.items())
