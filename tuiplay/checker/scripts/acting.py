"""How a script chooses its actions, seen beside the values that it had at the time."""

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from tuiplay.checker.scripts.guesses import at, best
from tuiplay.checker.scripts.history import History
from tuiplay.engine.storage import Array

ENOUGH = 300
"""Choices among unequal values, before their absence of exploring is held against a script."""
PARTS = 6
SUSPECTS = {
    "worst-action": r"min\w*\(",
    "inverted-epsilon": r"(rand|uniform).*[<>]|[<>].*(rand|uniform)",
    "never-explores": r"(rand|uniform).*[<>]|[<>].*(rand|uniform)|argmax",
    "missing-actions": r"randint|integers|randrange",
    "other-policy": r"argmax",
}
"""What the line at fault looks like."""


@dataclass(frozen=True)
class Acting:
    epsilon: tuple[float, float] | None = None
    """At the first step watched and at the last; None if it is not ε-greedy."""
    estimated: bool = False
    """Whether that comes from counting, and is none of the script's own numbers."""
    cause: str | None = None
    detail: str = ""


class Choices:
    """Those that tell: not among equal values, nor an episode's first, which may be dealt."""

    def __init__(self, history: History) -> None:
        h = self.history = history
        now, earlier = h.choices
        worse, worse_earlier = (
            rows < (top := best(rows)[:, None]) - 1e-8 * np.abs(top) for rows in (now, earlier)
        )
        known = worse.any(1) & np.isfinite(at(now, h.A))
        self.dealt = bool((known & at(worse, h.A))[h.step == h.begin].any())
        self.at = np.flatnonzero(known & (h.step > h.begin))
        self.rows, self.A, self.worse = now[self.at], h.A[self.at], worse[self.at]
        self.explored = (at(worse, h.A) & at(worse_earlier, h.A))[self.at]
        offered = (~np.isnan(self.rows)).sum(1)
        self.blind = (worse & worse_earlier)[self.at].sum(1) / offered
        """The chance that an action drawn at random is seen to be exploratory."""

    def fit(self, epsilon: Array) -> bool:
        """Whether it explores as often as that ε says, early and late."""
        return any(
            self._as_often(np.nan_to_num(epsilon[self.at]) * k)
            for k in (self.blind, self.blind > 0)
        )

    def _as_often(self, chance: Array) -> bool:
        edges = np.linspace(0, len(chance), PARTS + 1).astype(int)
        spans = [slice(*each) for each in pairwise(edges)] + [slice(None)]
        return all(
            abs((self.explored[s] - chance[s]).sum())
            <= 4 * np.sqrt((chance[s] * (1 - chance[s])).sum()) + 2
            for s in spans
        )

    def likelihood(self, epsilon: Array) -> float:
        chance = np.clip(np.nan_to_num(epsilon[self.at]) * self.blind, 1e-4, 1 - 1e-4)
        return float(np.log(np.where(self.explored, chance, 1 - chance)).sum())

    def rate(self, span: slice = slice(None)) -> float:
        return min(1.0, float(self.explored[span].sum() / max(1.0, self.blind[span].sum())))

    def takes_worst(self, width: int) -> tuple[float, float]:
        """How often it explored the lowest of the first `width` actions, and chance would."""
        rows, worse = self.rows[self.explored, :width], self.worse[self.explored, :width]
        lowest = (rows == -best(-rows)[:, None]) & worse
        taken = at(lowest, np.minimum(self.A[self.explored], width - 1))
        return float(taken.sum()), float((lowest.sum(1) / np.maximum(1, worse.sum(1))).sum())

    def never_explored(self) -> list[int]:
        """The last actions, if it would have explored each of them a dozen times by now."""
        worse, width = self.worse[self.explored], self.history.width
        due = (worse / worse.sum(1, keepdims=True)).sum(0)
        used = int(self.A[self.explored].max(initial=0)) + 1
        taken, at_random = self.takes_worst(used)
        plain = used < width and (due[used:] > 12).all() and taken > 0.6 * at_random
        masked = re.search(r"mask|valid|legal|avail|allow|possible", self.history.source.text, re.I)
        return list(range(used, width)) if plain and not masked else []


def judge_acting(history: History, on_policy: bool) -> Acting:
    c, steps = Choices(history), len(history.S)
    if len(c.at) < 20:
        return Acting()
    share, text = float(c.explored.mean()), history.source.text
    lowest = at(c.rows, c.A) == -best(-c.rows)
    if (
        len(c.at) > 50
        and lowest.mean() > 0.6
        and share > c.blind.mean() + 0.1
        and re.search("min", text)
    ):
        return Acting(
            cause="worst-action", detail=f"It did so in {lowest.mean():.0%} of its choices."
        )
    named = [
        each
        for each in history.called("epsilon", before=True)
        if 0 <= np.nanmin(each) <= np.nanmax(each) <= 1
    ]
    written = [np.full(steps, each) for each in history.source.compared if 0 < each < 1]
    if missing := c.never_explored():
        names = ", ".join(str(history.actions[a][0]) for a in missing)
        return Acting(
            cause="missing-actions", detail=f"In {c.explored.sum():,} tries it never drew {names}."
        )
    for own in (named, written):
        if fitting := [
            each for each in own if c.fit(each) and (share or np.nanmax(each) or own is named)
        ]:
            return Acting(_ends(max(fitting, key=c.likelihood)))
        if fitting := [each for each in own if c.fit(1 - each) and share]:
            first, last = _ends(max(fitting, key=lambda each: c.likelihood(1 - each)))
            wrong = last < first or (
                last == first < 0.5
            )  # Or else it is the chance of being greedy.
            lately = c.rate(slice(-len(c.at) // PARTS, None))
            detail = f"With ε = {last:.3g}, {lately:.0%} of its actions were random."
            return Acting(
                (1 - first, 1 - last), False, "inverted-epsilon" if wrong else None, detail * wrong
            )
    if not share:
        hopeful = np.nanmin(history.first) > 0 and not named
        if len(c.at) < ENOUGH or c.dealt or hopeful:
            return Acting((0.0, 0.0), True)
        return Acting(
            (0.0, 0.0), True, "never-explores", f"All {len(c.at):,} of its choices were greedy."
        )
    taken, at_random = c.takes_worst(history.width)
    if taken < at_random - 4 * np.sqrt(at_random) or re.search("softmax|boltz|ucb", text, re.I):
        return Acting()
    if (
        on_policy
        and c.rate() > 0.9
        and named
        and all(0.01 <= np.nanmax(each) <= 0.5 for each in named)
    ):
        return Acting(
            (1.0, 1.0), True, "other-policy", "It is no more greedy than chance, whatever ε says."
        )
    part = len(c.at) // PARTS
    steady = c.fit(np.full(steps, c.rate()))
    return Acting(
        (c.rate(),) * 2 if steady else (c.rate(slice(part)), c.rate(slice(-part, None))), True
    )


def _ends(series: Array) -> tuple[float, float]:
    known = series[~np.isnan(series)]
    return float(known[0]), float(known[-1])
