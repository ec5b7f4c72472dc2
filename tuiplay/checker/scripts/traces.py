"""Eligibility traces: the shares in which one step's error is spread over earlier pairs.

Those shares do not depend on the error. Once they are known, what is left is a one-step rule.
"""

import re
from dataclasses import replace
from itertools import product

import numpy as np

from tuiplay.checker.scripts.findings import Finding, Slip
from tuiplay.checker.scripts.history import History
from tuiplay.checker.scripts.step_sizes import Precision, commonest
from tuiplay.checker.scripts.targets import at, best
from tuiplay.engine.storage import Array
from tuiplay.records import readonly

KINDS = ("accumulating", "replacing", "clearing")
FAINT = 0.0101
"""A script may drop traces below this."""
MOST_CUTS = 60


@readonly
class Traces:
    kind: str
    decay: float
    cut: bool
    """Whether they are cut at each exploratory action."""
    kept: bool
    """Whether they go on into the next episode."""
    own: Array
    """The most that the trace of each step's own pair can be; NaN where that cannot be told."""


class Spread:
    def __init__(self, history: History, precision: Precision) -> None:
        h = self.history = history
        self.moved = h.changed_to - h.value(h.changed, h.changed_at)
        self.bounds = np.searchsorted(h.changed_at, np.arange(len(h.S) + 1))
        old = h.value(h.pair, h.step)
        self.own = h.value(h.pair, h.step + 1) - old
        largest = np.abs(h.changed_to[np.isfinite(h.changed_to)]).max()
        self.slack = precision.absolute + precision.relative * largest
        rounding = precision.absolute + precision.relative * np.abs(old)
        self.clear = (np.abs(self.own) * precision.near > rounding) & (np.abs(self.own) < 1e100)
        self.near = 10 * precision.near
        now, earlier = (at(rows, h.A) < best(rows) for rows in h.choices())
        self.cuts = np.maximum.accumulate(np.where(now & earlier, h.step, 0))
        """The latest step that was certainly exploratory."""

    def decay(self) -> float | None:
        """The commonest ratio of the change of the last pair but one to that of the last."""
        h = self.history
        steps = h.step[self.clear & (h.step > h.begin) & (h.pair != np.roll(h.pair, 1))]
        earlier = h.pair[steps - 1]
        ratios = (h.value(earlier, steps + 1) - h.value(earlier, steps)) / self.own[steps]
        return commonest(ratios[ratios > 0], self.near) if (ratios > 0).sum() >= 5 else None

    def found(self) -> list[Traces]:
        """Each way to keep traces that fits all the steps, the sound ones first."""
        if (decay := self.decay()) is None or decay > 1 + self.near:
            return []
        ways = product((False, True), (False, True), KINDS)
        fitted = (self._fit(kind, decay, cut, kept) for kept, cut, kind in ways)
        return [each for each in fitted if each]

    def _fit(self, kind: str, decay: float, cut: bool, kept: bool) -> Traces | None:
        own = np.where(self.own == 0, 1.0, np.nan)
        for step in np.flatnonzero(self.clear).tolist():
            first = self.first_step(step, decay, cut, kept)
            misfit, own[step] = self._misfit(step, first, kind, decay)
            # It may also cut at a tie, or wherever it drew at random and happened on the best.
            for later in range(step, max(first, step - MOST_CUTS), -1) if cut else ():
                if misfit > self.near:
                    misfit = min(misfit, self._misfit(step, later, kind, decay)[0])
            if misfit > FAINT / (1 - min(decay, 0.9)) ** (kind == "accumulating"):
                return None
        return Traces(kind, decay, cut, kept, own)

    def first_step(self, step: int, decay: float, cut: bool, kept: bool) -> int:
        """The earliest that can still have a trace."""
        faded = step - int(-25 / np.log(min(decay, 0.999)))
        return int(max(faded, 0 if kept else self.history.begin[step], self.cuts[step] * cut))

    def traces(self, step: int, first: int, kind: str, decay: float) -> Array:
        """Of every pair, at that step."""
        h = self.history
        pairs = h.pair[first : step + 1][::-1]
        weights = decay ** np.arange(len(pairs))
        if kind != "accumulating":
            latest = np.unique(
                pairs // h.width if kind == "clearing" else pairs, return_index=True
            )[1]
            pairs, weights = pairs[latest], weights[latest]
        return np.bincount(pairs, weights, h.size)

    def _misfit(self, step: int, first: int, kind: str, decay: float) -> tuple[float, float]:
        """The furthest that any trace is out, and that of the step's own pair."""
        h, due = self.history, self.traces(step, first, kind, decay)
        own, span = float(due[h.pair[step]]), slice(*self.bounds[step : step + 2])
        due[h.changed[span]] -= self.moved[span] / self.own[step] * own
        if h.terminated[step]:  # It may write what it likes in the row of a terminal state.
            due[h.S2[step] * h.width :][: h.width] = 0
        return float(np.fmax.reduce(np.abs(due)) - self.slack / abs(self.own[step]) * own), own

    def slip(self, used: Traces, right: Traces) -> Slip | None:
        """The first change that would be another with the right traces."""
        h = self.history
        for step in np.flatnonzero(self.clear).tolist():
            got, due = (
                self.traces(
                    step, self.first_step(step, way.decay, way.cut, way.kept), way.kind, way.decay
                )
                for way in (used, right)
            )
            entry = int(np.abs(got - due).argmax())
            old, new = h.value(np.array([entry, entry]), np.array([step, step + 1]))
            if abs(got - due)[entry] > FAINT and old != new:
                move = self.own[step] / used.own[step]
                working = f"{old:.6g} + {move:.6g} × {due[entry]:.6g}, from αδ and its trace"
                return Slip(step, step, entry, old + move * due[entry], working)
        return None


def judge_traces(spread: Spread, ways: list[Traces], found: Finding) -> Finding:
    """`found` is of the one-step rule whose error the traces spread."""
    if not (found.algorithm and found.gamma and found.rule):
        return replace(found, algorithm=None, slip=None)
    h, gamma, greedy = spread.history, found.gamma, found.algorithm == "q-learning"
    used = min(ways, key=lambda way: (way.kept, way.cut != greedy))
    found = replace(
        found,
        algorithm="q-lambda" if greedy else "sarsa-lambda",
        rule=f"{'Q' if greedy else found.rule}(λ), {used.kind} traces",
        lam=float(f"{used.decay / gamma:.4g}"),
        slip=found.slip if found.slip and used.own[found.slip.step] == 1 else None,
    )
    if not found.passed:
        return found
    named = [each for each in h.constants("lambda") if 0 <= each <= 1]
    meant = [gamma * each for each in named] or [min(used.decay, gamma)]
    if (
        not np.isclose(meant, used.decay, rtol=1e-3).any()
        and np.isclose([1, gamma, *named, used.decay * (not named)], used.decay, rtol=1e-3).any()
    ):
        slip = spread.slip(used, replace(used, decay=meant[0]))
        return replace(found, lam=None).wrong(
            "trace-decay", slip, f"They fade by {used.decay:.4g}."
        )
    if used.kept:
        return found.wrong("traces-kept", spread.slip(used, replace(used, kept=False)))
    if greedy and not used.cut and not re.search("naive", h.source.text, re.I):
        return found.wrong("traces-not-cut", spread.slip(used, replace(used, cut=True)))
    if used.cut and not greedy:
        return found.unknown("It cuts its traces as Q(λ) does, but its target is not Q-learning's.")
    return replace(found, settled=found.settled and h.episode[-1] > 2)
