"""The latest points in a continuous world, each with a row of features. S names the row."""

from typing import TYPE_CHECKING, Any, ClassVar

from tuiplay.engine.core.declarations import Context, derived, vector
from tuiplay.engine.features.linear import FIRST_NAME, NAME, RING, ROW, SPAN
from tuiplay.engine.features.sets import MOST_NUMBERS, features_of
from tuiplay.engine.storage import Fixed, Vector
from tuiplay.records import mutable

if TYPE_CHECKING:
    from tuiplay.engine.features.encoders import Encoder

SHORT = 512
"""Rows for a rule that keeps no window: enough for the trail on the screen."""
STARTS = 2
"""Episodes begin in these rows by turns, so that the one just ended can still be drawn."""
LASTING = 250_000
"""Steps for which S names its point, if the rule may keep it, as in a replay buffer."""


def rows_needed(context: Context, used: int = 0) -> int:
    long = context.algorithm.has("window")
    rows = context.settings.max_steps + STARTS + 1 if long else SHORT
    if context.algorithm.may_keep_states:
        active = features_of(context.world, context.settings).active
        rows = max(rows, min(LASTING, MOST_NUMBERS // 2 // active) + STARTS + 1)
    return max(rows, used + 2)


def _room(context: Context, path: "Path") -> int:
    return max(path.length, rows_needed(context, path.row) * len(context.world.box))


@mutable
class Path:
    KEPT: ClassVar[bool] = True
    encoder: "Encoder"
    points: Vector[float] = vector(_room, upto="length")
    length: int = 0
    row: int = 0
    """That of the latest point."""
    start: int = 0
    first: int = derived()
    """Row 0 is this state. Those before it are the world's mesh."""
    room: int = derived()
    lasting: Fixed[bool] = derived(lambda c: c.algorithm.may_keep_states)
    """Whether an episode goes on from the rows of the last, and does not use them again."""
    latest: Vector[int] = derived()
    """What `Linear.row` needs to find a name's row."""
    index: Vector[int] = derived()
    x: Vector[float] = derived()

    def begin(self, point: Any) -> int:
        if self.lasting:
            self.start = self.next_row()
        else:
            self.start, self.row = 0 if self.start else 1, STARTS - 1
        return self.write(self.start, point)

    def extend(self, point: Any) -> int:
        return self.write(self.next_row(), point)

    def next_row(self) -> int:
        self.row = self.row + 1 if self.row + 1 < self.room else STARTS
        return self.row

    def name(self, S: int, met: int) -> int:
        """For a rule that may keep S: the number of its point among the `met` so far. Unlike a
        row, that is never used again, so a state that is kept too long cannot pass for another."""
        latest = self.latest
        latest[NAME], latest[ROW] = FIRST_NAME + met, self.first + self.row
        latest[RING] = self.first + STARTS
        latest[SPAN] = min(self.room, self.length // self.encoder.dimensions) - STARTS
        if latest[RING] > S:  # Those rows are not used in turn.
            return S
        age = latest[ROW] - S
        return latest[NAME] - (age if age >= 0 else age + latest[SPAN])

    def write(self, row: int, point: Any) -> int:
        dimensions = self.encoder.dimensions
        for d in range(dimensions):
            self.points[row * dimensions + d] = point[d]
        self.length = max(self.length, (row + 1) * dimensions)
        self.encoder.encode(self.index, self.x, self.first + row, point)
        return self.first + row

    def point(self, S: int) -> list[float]:
        at = (S - self.first) * self.encoder.dimensions
        return [self.points[at + d] for d in range(self.encoder.dimensions)]
