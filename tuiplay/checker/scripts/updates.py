"""The updates that a rule would make in a history, each beside what the script's entry did."""

from dataclasses import fields, replace
from functools import cached_property

import numpy as np

from tuiplay.checker.scripts.history import History
from tuiplay.engine.storage import Array
from tuiplay.records import readonly

LONGEST_WINDOW = 128


@readonly
class Updates:
    history: History
    R: Array
    """The reward of each step of the history. The other arrays have a row for each update."""
    n: int
    origin: Array
    """The step whose pair is updated."""
    step: Array
    """The last step that its target takes in."""
    made: Array
    """The step after which it is made."""
    table: Array
    old: Array
    new: Array
    counts: Array
    """What a step size may fall with: time, and visits counted in several ways."""

    def __len__(self) -> int:
        return len(self.origin)

    def some(self, rows: Array) -> "Updates":
        return replace(
            self, **{each.name: getattr(self, each.name)[rows] for each in fields(self)[3:]}
        )

    @cached_property
    def length(self) -> Array:
        return np.asarray(self.step - self.origin + 1)

    @cached_property
    def rewards(self) -> Array:
        """(updates, n), with zeros past the end."""
        steps = self.origin[:, None] + np.arange(self.n)
        return np.where(steps <= self.step[:, None], self.R.take(steps, mode="clip"), 0.0)

    @cached_property
    def ahead(self) -> Array:
        """Q(S′, ·), in the table that is updated."""
        return self.history.row(self.history.S2[self.step], self.made, self.table)

    @cached_property
    def other(self) -> Array:
        """Q(S′, ·), in the other of two tables."""
        return self.history.row(self.history.S2[self.step], self.made, 1 - self.table)

    @cached_property
    def here(self) -> Array:
        """Q(S, ·), of the last step."""
        return self.history.row(self.history.S[self.step], self.made, self.table)

    @cached_property
    def A(self) -> Array:
        return np.asarray(self.history.A[self.step])

    @cached_property
    def A2(self) -> Array:
        """−1 if none was taken."""
        return np.asarray(self.history.A2[self.step])

    @cached_property
    def terminated(self) -> Array:
        return np.asarray(self.history.terminated[self.step])

    @cached_property
    def final(self) -> Array:
        """Whether it is made as an episode ends, however that comes about."""
        return np.asarray(self.step == self.history.end[self.step])

    @cached_property
    def judged(self) -> Array:
        """The ends of episodes have mistakes of their own, and are judged afterwards."""
        return np.asarray(~self.final | (self.n == 0))

    @cached_property
    def moving(self) -> Array:
        return np.asarray(self.judged & (self.old != self.new))


def usual_delay(history: History) -> int | None:
    """How many steps after a pair is taken it is updated, if only one is within an episode."""
    h = history
    within = (h.changed_at < h.end[h.changed_at]) & ~h.appeared
    at, pair = h.changed_at[within], h.changed[within] % h.size
    if len(at) > 1.05 * len(np.unique(at)):
        return None
    shares = [np.mean(h.pair[at - delay] == pair) for delay in range(min(LONGEST_WINDOW, len(h.S)))]
    return int(np.argmax(shares)) if max(shares) > 0.7 else None


def n_step(history: History, R: Array, n: int, late: int = 0) -> tuple[Updates, Array]:
    """Those that can be checked, and which of the script's changes are none of the rule's."""
    h = history
    step = np.minimum(h.step + n - 1, h.end)
    made = np.minimum(step + late, h.end)
    table = np.zeros_like(step)
    if len(h.tables) == 2:  # If neither moved, the coin may have picked one that was at its target.
        old, new = (h.value(h.pair + np.array([[0], [h.size]]), t) for t in (made, made + 1))
        changed, gap = np.abs(new - old) > 0, np.nan_to_num(np.abs(old - R[step]))
        table += changed[1] | (~changed[0] & (gap[1] < gap[0]))
    moments = h.moment(h.pair + table * h.size, made)
    _, which, repeats = np.unique(moments, return_inverse=True, return_counts=True)
    due = h.learning & (h.last[h.end] | (h.step + n - 1 + late <= h.end))
    updates = _updates(h, R, n, h.step, step, made, table)
    if len(h.tables) == 2:  # If neither table changed, there is no telling which was meant.
        due &= (updates.old != updates.new) | h.terminated
    if n > 1:  # Among the updates at a time-out, some may use what others have just written.
        moved = h.row(h.S2[step], made + 1, table) != updates.ahead
        due &= ~(updates.final & ~updates.terminated & (moved & ~np.isnan(updates.ahead)).any(1))
    return updates.some(due & (repeats[which] == 1) & _finite(updates)), _strays(h, moments)


def at_the_end(history: History, R: Array) -> tuple[Updates, Array]:
    """One for each pair of each finished episode, as from its first visit."""
    h = history
    moments = h.moment(h.pair, h.end)
    first = np.sort(np.unique(moments, return_index=True)[1])
    updates = _updates(h, R, 0, first, h.end[first], h.end[first], 0 * first)
    return updates.some(h.learning[first] & _finite(updates)), _strays(h, moments)


def _updates(
    h: History, R: Array, n: int, origin: Array, step: Array, made: Array, table: Array
) -> Updates:
    entry = h.pair[origin] + table * h.size
    visits = so_far(h.pair)
    if not n:  # By the episode's end, each of its visits has been counted.
        moments = h.moment(h.pair, h.end)
        _, which, repeats = np.unique(moments, return_inverse=True, return_counts=True)
        visits = visits + repeats[which] - 1
    counts = np.stack([made, so_far(entry), visits[origin], so_far(h.S)[origin]], 1)
    return Updates(
        h, R, n, origin, step, made, table, h.value(entry, made), h.value(entry, made + 1), counts
    )


def so_far(values: Array) -> Array:
    """How often each has come up, itself included."""
    order, counts = np.argsort(values, kind="stable"), np.empty(len(values), int)
    counts[order] = np.arange(len(values)) - np.searchsorted(values[order], values[order]) + 1
    return counts


def _finite(updates: Updates) -> Array:
    return np.asarray(np.abs(updates.old) + np.abs(updates.new) < 1e100)


def _strays(h: History, moments: Array) -> Array:
    """A script may also write what it likes in the row of a terminal state."""
    terminal = h.terminated[h.changed_at] & (h.changed % h.size // h.width == h.S2[h.changed_at])
    due = np.isin(h.moment(h.changed, h.changed_at), moments)
    return np.asarray(~(due | terminal | h.appeared))
