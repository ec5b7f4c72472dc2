"""Which cells are in sight, and where on the canvas."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tuiplay.engine.storage import Array
from tuiplay.engine.world import Grid
from tuiplay.render.canvas import Canvas

CROSS = (12, 3)
"""The smallest cell that holds four Q-values around its arrow."""
RING = (19, 3)
"""The same for king's moves."""
LINE = (9, 1)
"""The smallest cell that holds a letter, arrows and a number side by side."""
LIST = (6, 4)
"""The smallest cell that lists four Q-values, one to a line."""


def in_sight(focus: int, size: int, room: int) -> range:
    """Scrolls by thirds of the window, so that the picture does not swim with every step."""
    page = max(1, room // 3)
    start = max(0, min(size - room, focus // page * page - (room - page) // 2))
    return range(start, min(size, start + room))


def around_size(grid: Grid) -> tuple[int, int]:
    return CROSS if all(abs(down) + abs(right) == 1 for down, right in grid.moves) else RING


def q_cell_size(grid: Grid, width: int, height: int) -> tuple[int, int]:
    """The smallest cell that shows every Q-value; a list, if that saves scrolling."""
    listable = width >= LIST[0] * grid.width and height >= LIST[1] * grid.height
    cramped = width < CROSS[0] * grid.width
    return LIST if listable and cramped and around_size(grid) == CROSS else around_size(grid)


class Cells(NamedTuple):
    """Methods that take a state also take an array of them."""

    grid: Grid
    width: int
    height: int
    rows: range
    columns: range
    left: int
    top: int

    @classmethod
    def fitted(
        cls, grid: Grid, canvas: Canvas, focus: int, least: tuple[int, int] = (1, 1)
    ) -> "Cells":
        width, height = canvas.width // grid.width, canvas.height // grid.height
        height = max(least[1], min(height, max(1, width * 2 // 3), 7))
        width = max(least[0], min(width, 4 * height + 1, 19))
        row, column = divmod(focus, grid.width)
        rows = in_sight(row, grid.height, canvas.height // height)
        columns = in_sight(column, grid.width, canvas.width // width)
        left, top = canvas.width - width * len(columns), canvas.height - height * len(rows)
        return cls(grid, width, height, rows, columns, left // 2, top // 2)

    @property
    def states(self) -> Array:
        rows, columns = np.array(self.rows, int), np.array(self.columns, int)
        return np.asarray(rows[:, None] * self.grid.width + columns)

    def corner(self, state: Any) -> tuple[Any, Any]:
        row, column = divmod(state, self.grid.width)
        x, y = column - self.columns.start, row - self.rows.start
        return self.left + x * self.width, self.top + y * self.height

    def middle(self, state: Any) -> tuple[Any, Any]:
        x, y = self.corner(state)
        return x + (self.width - 1) // 2, y + (self.height - 1) // 2

    def shows(self, state: Any) -> Any:
        (row, column), rows, columns = divmod(state, self.grid.width), self.rows, self.columns
        return (
            (rows.start <= row)
            & (row < rows.stop)
            & (columns.start <= column)
            & (column < columns.stop)
        )

    def state_at(self, x: int, y: int) -> int | None:
        row = self.rows.start + (y - self.top) // self.height
        column = self.columns.start + (x - self.left) // self.width
        inside = row in self.rows and column in self.columns
        return row * self.grid.width + column if inside else None

    def fill(self, places: Array, states: Array) -> None:
        """Write each of `states`, which is shaped like those in sight, all over its cell."""
        block = states.repeat(self.height, axis=0).repeat(self.width, axis=1)
        places[self.top :, self.left :][: len(block), : block.shape[1]] = block

    def of(self, canvas: Canvas, state: int) -> Canvas:
        size = (self.width, self.height) if self.shows(state) else (0, 0)
        return canvas.part(*self.corner(state), *size)

    def hops(self, states: Sequence[int]) -> tuple[Array, Array, Array, Array]:
        """x, y, Δx and Δy of each move that can be drawn: in sight, and not a fall to the start."""
        path = np.array(states, int)
        (row, column), shown = divmod(path, self.grid.width), self.shows(path)
        down, right = np.abs(np.diff(row)), np.abs(np.diff(column))
        reach = max(abs(move[0]) + abs(move[1]) for move in self.grid.moves)
        near = (right <= 1) & (((down <= 1) & (down + right <= reach)) | bool(self.grid.wind))
        drawn = near & shown[:-1] & shown[1:] & (np.diff(path) != 0)
        x, y = self.middle(path)
        return x[:-1][drawn], y[:-1][drawn], np.diff(x)[drawn], np.diff(y)[drawn]
