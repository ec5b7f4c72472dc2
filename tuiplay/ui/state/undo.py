"""What was replaced, kept so that it can come back."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from tuiplay.rules.setup import Setup
from tuiplay.simulation.timeline import CHECKPOINT_BYTES, MAX_CHECKPOINTS
from tuiplay.ui.state.learners import Learners

MAX_MOMENTS = 30
MAX_BYTES = 512 * 2**20
HASTE_SECONDS = 2


@dataclass(eq=False)
class Moment:
    cause: str
    """What put an end to it: "the reset"."""
    setup: Setup
    parts: Mapping[str, Any]
    """The session's parts that were replaced, by name; None for one that had not been made."""
    time: float = field(default_factory=time.monotonic)

    @property
    def learners(self) -> list[Learners]:
        return [part for part in self.parts.values() if isinstance(part, Learners)]

    @property
    def work(self) -> int:
        return sum(each.work for each in self.learners)

    @property
    def edited(self) -> bool:
        editor = self.parts.get("editor")
        return bool(editor and editor.unsaved)

    @property
    def handiwork(self) -> bool:
        """Whether it holds an edited world or a sweep, which steps do not measure."""
        bench = self.parts.get("bench")
        return self.edited or bool(bench and bench.work)

    @property
    def size(self) -> int:
        """About the most bytes that its learners' checkpoints take."""
        tables = (2 * frame.table_bytes for each in self.learners for frame in each.frames)
        return sum(max(4 * n, min(MAX_CHECKPOINTS * n, CHECKPOINT_BYTES)) for n in tables)


class History:
    def __init__(self) -> None:
        self.past: list[Moment] = []
        self.undone: list[Moment] = []
        self.earlier: list[Callable[[], Moment]] = []
        """Moments from before this start, oldest first, which are read only when asked for."""

    @property
    def can_undo(self) -> bool:
        return bool(self.past or self.earlier)

    def take(self) -> Moment:
        return self.past.pop() if self.past else self.earlier.pop()()

    def add(self, moment: Moment) -> None:
        # What was undone may have been trained since, so it is kept too, further back.
        kept = [each for each in self.undone if each.work or each.handiwork]
        if kept or not (self.past and _adds_nothing(moment, self.past[-1])):
            self.past += *kept, moment
        self.past[-1].time, self.undone = moment.time, []
        while len(self.past) > 2 and (
            len(self.past) > MAX_MOMENTS or sum(each.size for each in self.past) > MAX_BYTES
        ):
            dearest = max(self.past, key=lambda each: each.work)
            spare = [each for each in self.past[:-1] if each is not dearest]
            self.past.remove(min(spare, key=lambda each: each.handiwork))


def _adds_nothing(moment: Moment, last: Moment) -> bool:
    """So that one undo takes back a key pressed twice, or a slider dragged over many values."""
    hasty = moment.time - last.time < HASTE_SECONDS and 10 * moment.work < last.work
    covered = moment.parts.keys() <= last.parts.keys()
    return covered and not moment.handiwork and (hasty or not moment.work)
