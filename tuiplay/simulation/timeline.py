"""A learner's past: what the user did to it, and checkpoints to replay any step from."""

from bisect import bisect_left, bisect_right
from copy import copy
from dataclasses import field
from typing import Any, NamedTuple

from tuiplay.engine.storage import Array
from tuiplay.records import mutable, readonly
from tuiplay.rules.setup import Setup
from tuiplay.simulation import snapshots
from tuiplay.simulation.curve import Curve

MAX_CHECKPOINTS = 128
CHECKPOINT_BYTES = 128 * 2**20
MAX_TABLES = 128
TABLE_BYTES = 32 * 2**20
NO_TABLES = 2**62
"""A `table_stride` for a learner that only replays another."""


class Change(NamedTuple):
    """A new setup, in force once `step` steps have been taken."""

    step: int
    episode: int
    setup: Setup
    differences: dict[str, Any]


class Drive(NamedTuple):
    """The user's part in one step: its action, or the A′ that its update has to use."""

    action: int | None = None
    then: int | None = None


@readonly
class Checkpoint:
    step: int
    changes: int
    """How many changes had been applied."""
    waiting: bool
    snapshot: snapshots.Snapshot
    curve: Curve
    variables: Any = None
    """Those of a user's algorithm. They may be any objects, so a file only says True."""
    outside: Any = None
    """The state of a stepped environment."""


@mutable
class Timeline:
    origin: Setup
    changes: list[Change] = field(default_factory=list)
    drives: dict[int, Drive] = field(default_factory=dict)
    """In order of step."""
    checkpoints: list[Checkpoint] = field(default_factory=list)
    tables: dict[int, Array] = field(default_factory=dict)
    """Q at every multiple of `table_stride` steps, to show how values and the policy moved."""
    table_stride: int = 8

    def copy(self) -> "Timeline":
        parts = self.changes, self.drives, self.checkpoints, self.tables
        return Timeline(self.origin, *map(copy, parts), self.table_stride)  # type: ignore[arg-type, call-arg]

    def setup_after(self, changes: int) -> Setup:
        return self.changes[changes - 1].setup if changes else self.origin

    def setup_at(self, step: int) -> Setup:
        """The one under which that step was taken."""
        return self.setup_after(bisect_left(self.changes, step, key=lambda each: each.step))

    def next_event(self, step: int, changes: int) -> int:
        """The first step after `step` at which plain running has to pause."""
        pauses = [(step // self.table_stride + 1) * self.table_stride]
        pauses += [change.step for change in self.changes[changes : changes + 1]]
        if self.drives and next(reversed(self.drives)) > step:
            driven = list(self.drives)
            pauses.append(driven[bisect_right(driven, step)])
        return min(pauses)

    def checkpoint_for(self, step: int) -> Checkpoint:
        """The latest checkpoint at or before `step`, or else the earliest."""
        found = bisect_right(self.checkpoints, step, key=lambda each: each.step)
        return self.checkpoints[max(0, found - 1)]

    def keep(self, checkpoint: Checkpoint) -> None:
        kept, now = self.checkpoints, checkpoint.step
        at = bisect_left(kept, now, key=lambda each: each.step)
        if at < len(kept) and kept[at].step == now:
            return
        kept.insert(at, checkpoint)
        room = min(MAX_CHECKPOINTS, CHECKPOINT_BYTES // snapshots.size(checkpoint.snapshot))
        self.thin(max(4, room), now)

    def thin(self, room: int, now: int) -> None:
        """Keep checkpoints dense around the present, and evenly spread far from it."""
        kept = self.checkpoints

        def loss(k: int) -> float:
            distance = min(abs(kept[k].step - now), kept[-1].step / 4)
            return (kept[k + 1].step - kept[k - 1].step) / (distance + 1)

        while len(kept) > room:
            del kept[min(range(1, len(kept) - 1), key=loss)]

    def keep_table(self, step: int, q: Array) -> None:
        if step % self.table_stride == 0:
            self.tables[step] = q.copy()
            if len(self.tables) > max(4, min(MAX_TABLES, TABLE_BYTES // q.nbytes)):
                self.table_stride *= 2
                self.tables = {s: t for s, t in self.tables.items() if s % self.table_stride == 0}

    def cut(self, step: int, changes: int) -> None:
        """Forget all that came after this point."""
        del self.changes[changes:]
        while self.drives and next(reversed(self.drives)) >= step:
            self.drives.popitem()
        self.forget_states_after(step)

    def forget_states_after(self, step: int) -> None:
        while self.checkpoints[-1].step > step:
            self.checkpoints.pop()
        while self.tables and next(reversed(self.tables)) > step:
            self.tables.popitem()
