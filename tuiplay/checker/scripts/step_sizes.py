"""The α that a guess implies, which must be constant or fall steadily.

If α could be anything at each update, any target would fit.
"""

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tuiplay.checker.scripts.history import History
from tuiplay.checker.scripts.updates import Updates
from tuiplay.engine.storage import Array
from tuiplay.records import readonly


class Precision(NamedTuple):
    relative: float
    absolute: float
    """How far rounding may put a value out."""
    near: float
    """Step sizes that differ by less than this share are the same."""

    @classmethod
    def of(cls, history: History) -> "Precision":
        values = history.changed_to[np.abs(history.changed_to) < 1e30]
        rounded = [d for d in range(2, 9) if (values.round(d) == values).all()]
        if rounded and len(np.unique(values)) > 50:
            return cls(1e-11, 10.0 ** -rounded[0], 2e-2)
        if len(np.unique(values)) > 50 and (values.astype(np.float16) == values).all():
            return cls(2e-3, 1e-7, 0.1)
        single = (values.astype(np.float32) == values).all()
        return cls(5e-7, 1e-37, 1e-3) if single else cls(1e-11, 1e-300, 1e-6)


class Terms(NamedTuple):
    """By a guess, `moved` is α times one of the `errors` beside it, to within `slack`."""

    moved: Array
    errors: Array
    slack: Array
    near: float

    def clear(self) -> Array:
        """Where α can be read off."""
        return np.asarray(np.abs(self.moved) * self.near > self.slack)


@readonly
class StepSizes:
    kind: str
    """"constant", "time" or "visits"."""
    low: Array
    high: Array
    """For each update."""

    def fit(self, terms: Terms) -> Array:
        """Whether each update agrees. One whose numbers are not known does."""
        errors, moved = terms.errors, terms.moved[:, None]
        a, b = self.low[:, None] * errors, self.high[:, None] * errors
        slack = terms.slack[:, None] + 3 * terms.near * np.abs(moved)
        fitting = (np.minimum(a, b) - slack <= moved) & (moved <= np.maximum(a, b) + slack)
        return np.asarray(fitting.any(1) | np.isnan(errors).all(1))


def step_sizes(updates: Updates, terms: Terms) -> tuple[StepSizes, int]:
    """Those that leave the fewest unexplained, and how many that is."""
    judged = updates.judged
    ratios = terms.moved / terms.errors[:, 0]
    telling = judged & ~np.isnan(ratios)
    usable = telling & terms.clear() & (ratios > 0) & (ratios <= 1 + terms.near)
    none = np.zeros(len(updates))
    best, fewest = StepSizes("constant", none, none), len(updates) + 1
    if 3 * usable.sum() > (telling & terms.clear()).sum():
        for sizes in _schedules(updates, ratios, usable, terms.near):
            if (misfits := int((judged & ~sizes.fit(terms)).sum())) < fewest:
                best, fewest = sizes, misfits
            if not misfits:
                break
    return best, fewest


def commonest(ratios: Array, near: float) -> float:
    """The middle one of the largest group that differ by less than that share."""
    ratios = np.sort(ratios)
    alike = np.searchsorted(ratios, ratios * (1 + near)) - np.arange(len(ratios))
    return float(ratios[alike.argmax() + alike.max() // 2])


def _schedules(updates: Updates, ratios: Array, usable: Array, near: float) -> Iterator[StepSizes]:
    usual = np.full(len(updates), commonest(ratios[usable], 2 * near))
    yield StepSizes("constant", usual, usual)
    for k, count in enumerate(updates.counts.T):
        at, sizes = _falling(count[usable], ratios[usable], near)
        padded = np.concatenate([[1.0], sizes, [0.0]])
        low, high = (
            padded[np.searchsorted(at, count) + 1],
            padded[np.searchsorted(at, count, "right")],
        )
        yield StepSizes("visits" if k else "time", np.minimum(low, high), np.maximum(low, high))
    for own in updates.history.own_alphas:
        yield StepSizes("time", own[updates.made], own[updates.made])


def _falling(counts: Array, ratios: Array, near: float) -> tuple[Array, Array]:
    """The longest chain of them that never rises with the count, and is level at equal counts."""
    order = np.lexsort((ratios, counts))
    tails: list[float] = []
    ends, previous = [-1], []
    for k, value in enumerate((-np.log(ratios[order])).tolist()):
        length = bisect_right(tails, value + 2 * near)
        previous.append(ends[length])
        if length < len(tails):
            tails[length], ends[length + 1] = value, k
        else:
            tails.append(value)
            ends.append(k)
    chain = [ends[-1]]
    while previous[chain[-1]] >= 0:
        chain.append(previous[chain[-1]])
    kept = order[chain[::-1]]
    return counts[kept], ratios[kept]
