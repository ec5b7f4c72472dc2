"""The points of an episode in a continuous world, each with a row of features. S names the row."""

from typing import TYPE_CHECKING, Any, ClassVar

from tuiplay.engine.core.declarations import Context, derived, vector
from tuiplay.engine.storage import Vector
from tuiplay.records import mutable

if TYPE_CHECKING:
    from tuiplay.engine.features.encoders import Encoder

SHORT = 512
"""Rows for a rule that keeps no window: enough for the trail on the screen."""
STARTS = 2
"""Episodes begin in these rows by turns, so that the one just ended can still be drawn."""


def rows_needed(context: Context, used: int = 0) -> int:
    long = context.algorithm.has("window")
    return max(used + 2, context.settings.max_steps + STARTS + 1 if long else SHORT)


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
    index: Vector[int] = derived()
    x: Vector[float] = derived()

    def begin(self, point: Any) -> int:
        self.start, self.row = 1 - self.start, STARTS - 1
        return self.write(self.start, point)

    def extend(self, point: Any) -> int:
        self.row = self.row + 1 if self.row + 1 < self.room else STARTS
        return self.write(self.row, point)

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
