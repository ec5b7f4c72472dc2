"""Where the Play screen's panels go, for a terminal of any size and a world of any shape."""

from textual.geometry import Region

from tuiplay.engine.world import Grid
from tuiplay.render.grid.cells import CROSS
from tuiplay.render.subject import Room


def side_width(room: Region) -> int:
    return 32 if room.width < 110 else 40


def play_layout(
    room: Region,
    grid: Grid | None,
    rows: int,
    view: str,
    inspecting: bool,
    wanted: Room | None = None,
    numbered: bool = False,
) -> dict[str, Region]:
    """`rows` are those of the world as a table, and `wanted` is what its own picture asks for.
    A `numbered` map has a value in each cell, which is best on a line of its own."""
    side, wide = side_width(room), grid is not None and grid.width >= 1.4 * grid.height
    if room.height >= 36 and room.width >= 130:
        if wanted and wanted.width > room.width - side - 2:
            return _board_on_top(room, wanted.height, side, inspecting)
        if grid and wide and room.width - 2 >= CROSS[0] * grid.width and not wanted:
            tall = min(5, max(1, (room.height - 19) // grid.height))
            return _board_on_top(room, tall * grid.height, side, inspecting)
        left, right = room.split_vertical(-side)
        tallest = room.height - min(20, room.height * 2 // 5)
        needed = wanted.height + 2 if wanted else tallest if grid else rows + 3
        board, below = left.split_horizontal(min(tallest, needed))
        equation, curve = below.split_horizontal(6)
        controls, readout = right.split_horizontal(-max(20, room.height - tallest))
        return {
            "board": board,
            "equation": equation,
            "controls": controls,
            "readout": readout,
            "inspector" if inspecting else "curve": curve,
        }
    every_q = view == "Q-values"
    if every_q and grid and not inspecting and room.width - side - 2 < CROSS[0] * grid.width:
        board, equation = room.split_horizontal(-4)
        return {"board": board, "equation": equation}
    bottom_height = max(8 if room.height > 20 else 6, room.height // 3)
    if wanted and wanted.least_height:
        bottom_height = min(bottom_height, room.height - 6 - wanted.least_height)
    if grid and room.height - 6 - 2 * grid.height >= (6 if numbered else 7):  # Two lines to a cell.
        bottom_height = min(bottom_height, room.height - 6 - 2 * grid.height)
    side -= 2 * (room.width < 82)
    if wanted and bottom_height < 6:
        return _tall_board(room, side, inspecting)
    upper, bottom = room.split_horizontal(-bottom_height)
    top, equation = upper.split_horizontal(-4)
    board, controls = top.split_vertical(-side)
    areas = {"board": board, "controls": controls, "equation": equation}
    if inspecting:
        return areas | {"inspector": bottom}
    curve, readout = bottom.split_vertical(board.width)
    return areas | {"curve": curve, "readout": readout}


def _tall_board(room: Region, side: int, inspecting: bool) -> dict[str, Region]:
    """A picture that leaves no room for the curve takes its place."""
    top, below = room.split_horizontal(-7 if inspecting else -4)
    board, right = top.split_vertical(-side)
    controls, readout = right.split_horizontal(-8)
    areas = {"board": board, "controls": controls, "readout": readout}
    return areas | {"inspector" if inspecting else "equation": below}


def _board_on_top(room: Region, rows: int, side: int, inspecting: bool) -> dict[str, Region]:
    board, below = room.split_horizontal(min(room.height - 17, rows + 2))
    controls, rest = below.split_vertical(side - 4)
    middle, readout = rest.split_vertical(-side + 2)
    equation, curve = middle.split_horizontal(6)
    return {
        "board": board,
        "controls": controls,
        "readout": readout,
        "equation": equation,
        "inspector" if inspecting else "curve": curve,
    }
