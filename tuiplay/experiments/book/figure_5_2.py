"""Figure 5.2: the best play in blackjack, by exploring starts

H is hit, S is stick, and a star marks any choice that is not the exact best. The book gives no
number of episodes. This takes 50 million, since 500,000 leave a few close calls wrong. The first
policy is random here, where the book's sticks on 20.
"""

from collections.abc import Iterator

import numpy as np

from tuiplay.experiments.book.common.blackjack import ACES, hand_chart, hands
from tuiplay.experiments.results import Sweep
from tuiplay.experiments.sheet_data import Heat
from tuiplay.simulation.exact import solve

SWEEPS = [dict(world="blackjack", algo="monte-carlo-es", episodes=50_000_000, keep="summary")]
COLUMNS = 2


def panels(sweep: Sweep) -> Iterator[Heat]:
    best = solve("blackjack").q.argmax(axis=1)
    for result in sweep:
        hits = result.first("q").argmax(axis=1)
        marks = np.char.add(np.where(hits, "H", "S"), np.where(hits == best, "", "*"))
        for usable in ACES:
            texts = hands(marks, usable).tolist()
            yield hand_chart("Policy", 1.0 - hits, usable, texts=texts, scale=(0, 1))
            yield hand_chart("Value", result.first("v"), usable)
