"""Drawing a grid world at any size, from one character a cell to four Q-values around an arrow."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from tuiplay.engine.routes import greedy_mask
from tuiplay.engine.storage import Array
from tuiplay.engine.world import Grid, Tile
from tuiplay.render import words
from tuiplay.render.canvas import Canvas
from tuiplay.render.glyphs import ARROWS
from tuiplay.render.palette import BOLD, Palette, blend
from tuiplay.render.views import LEVELS, Layer
from tuiplay.simulation.frame import Frame

FLASH_STEPS = 8
CROSS = (12, 3)
"""The smallest cell that holds Q-values around its arrow."""


@dataclass(frozen=True)
class Cells:
    """Which cells are in sight, and where on the canvas."""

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
        width = max(least[0], min(width, 4 * height + 1 if height > 1 else 5, 19))
        row, column = divmod(focus, grid.width)
        rows = in_sight(row, grid.height, canvas.height // height)
        columns = in_sight(column, grid.width, canvas.width // width)
        left, top = canvas.width - width * len(columns), canvas.height - height * len(rows)
        return cls(grid, width, height, rows, columns, left // 2, top // 2)

    @property
    def states(self) -> Array:
        states: Array = np.add.outer(
            np.array(self.rows, int) * self.grid.width, np.array(self.columns, int)
        )
        return states

    def corner(self, state: int) -> tuple[int, int]:
        row, column = divmod(state, self.grid.width)
        x, y = column - self.columns.start, row - self.rows.start
        return self.left + x * self.width, self.top + y * self.height

    def middle(self, state: int) -> tuple[int, int]:
        x, y = self.corner(state)
        return x + (self.width - 1) // 2, y + (self.height - 1) // 2

    def shows(self, state: int) -> bool:
        row, column = divmod(state, self.grid.width)
        return row in self.rows and column in self.columns

    def state_at(self, x: int, y: int) -> int | None:
        row = self.rows.start + (y - self.top) // self.height
        column = self.columns.start + (x - self.left) // self.width
        inside = row in self.rows and column in self.columns
        return row * self.grid.width + column if inside else None

    def of(self, canvas: Canvas, state: int) -> Canvas:
        size = (self.width, self.height) if self.shows(state) else (0, 0)
        return canvas.part(*self.corner(state), *size)


def in_sight(focus: int, size: int, room: int) -> range:
    """Scrolls by thirds of the window, so that the picture does not swim with every step."""
    page = max(1, room // 3)
    start = max(0, min(size - room, focus // page * page - (room - page) // 2))
    return range(start, min(size, start + room))


def q_cell_size(grid: Grid, width: int, height: int) -> tuple[int, int]:
    """The smallest cell that shows every Q-value: around the arrow, or else in a list."""
    if len(grid.moves) > 4 or any(down and right for down, right in grid.moves):
        return 17, 3
    roomy = width >= CROSS[0] * grid.width
    return CROSS if roomy or height < 4 * grid.height or width < 6 * grid.width else (6, 4)


def draw_world(canvas: Canvas, cells: Cells, layer: Layer | None = None) -> None:
    """Tiles, tints, the route and each cell's arrows or numbers."""
    grid, palette, states = cells.grid, canvas.palette, cells.states
    if not states.size:
        return
    text = "".join(grid.rows[r][cells.columns.start : cells.columns.stop] for r in cells.rows)
    letters = np.frombuffer(text.encode(), np.uint8).reshape(states.shape)
    looks = np.zeros((128, 3), np.uint32)
    for letter, tile in grid.tiles.items():
        looks[ord(letter)] = _look(tile, palette)
    base = looks[letters]
    standing = np.isin(letters, [ord(k) for k, tile in grid.tiles.items() if _is_ground(tile)])
    known = np.zeros(states.shape, bool)
    if layer:
        levels = layer.levels(layer.heat[states])
        known = standing & ~np.isnan(layer.heat[states])
        tinted = known & (levels >= 0)
        base[..., 2][tinted] = np.array(palette.tints(LEVELS))[levels[tinted]]
    if layer is None or layer.listed:  # A chequerboard shows where one cell ends.
        odd = standing & (np.add.outer(cells.rows, cells.columns) % 2 == 1)
        base[..., 2][odd] = [blend(c, palette.on_heat, 0.05) for c in base[..., 2][odd].tolist()]
    area = canvas.part(
        cells.left, cells.top, *np.multiply(states.shape[::-1], (cells.width, cells.height))
    )
    area.cells[:] = base.repeat(cells.height, axis=0).repeat(cells.width, axis=1)
    centres = area.cells[
        (cells.height - 1) // 2 :: cells.height, (cells.width - 1) // 2 :: cells.width
    ]
    centres[standing & ~known, :2] = ord("·"), palette.dim
    _draw_weather(area, cells, standing)
    if layer and layer.route:
        _draw_route(canvas, cells, layer.route.states)
    if layer:
        _draw_values(canvas, cells, layer, states[known], centres, known)
    for row, column in np.argwhere(~np.isin(letters, (ord("."), ord("#")))).tolist():
        _draw_letter(canvas, cells, int(states[row, column]), bool(known[row, column]))


def _is_ground(tile: Tile) -> bool:
    return not (tile.wall or tile.ends or tile.restarts)


def _look(tile: Tile, palette: Palette) -> tuple[int, int, int]:
    if tile.wall:
        return ord("█"), palette.wall, palette.wall
    if tile.fall:
        return ord("░"), blend(palette.danger_paper, palette.danger, 0.45), palette.danger_paper
    paper = palette.surface if _is_ground(tile) else blend(palette.surface, palette.good, 0.3)
    return ord(" "), palette.on_heat, paper


def _draw_letter(canvas: Canvas, cells: Cells, state: int, has_arrow: bool) -> None:
    letter, palette = cells.grid.letter(state), canvas.palette
    tile, cell = cells.grid.tiles[letter], cells.of(canvas, state)
    x, y = (cells.width - 1) // 2, (cells.height - 1) // 2
    if tile.wall or letter == "C":
        return
    if not _is_ground(tile):
        cell.write(x, y, letter, (palette.danger if tile.fall else palette.good) | BOLD)
        if (
            cells.height > 2
            and cells.width > 5
            and tile.reward not in (0, cells.grid.tiles["."].reward)
        ):
            cell.centre(y + 1, [(words.plain(tile.reward), palette.text)])
    elif has_arrow and cells.width > 2 and cells.height != 4:
        cell.write(0, 0, letter, palette.on_heat | BOLD)
    elif not has_arrow or cells.width <= 2:
        cell.write(x, y, letter, palette.on_heat | BOLD)


def _draw_weather(area: Canvas, cells: Cells, standing: Array) -> None:
    grid, ink = cells.grid, area.palette.accent
    if cells.width < 3:
        return
    corners = area.cells[cells.height - 1 :: cells.height, cells.width - 1 :: cells.width]
    if grid.slip:
        corners[standing, :2] = ord("~"), ink
    if grid.wind:
        for row in range(min(cells.height, 3)):
            edge = area.cells[row :: cells.height, cells.width - 1 :: cells.width]
            wind = np.array(grid.wind[cells.columns.start : cells.columns.stop])
            edge[standing & (wind > row), :2] = ord("▴"), ink
            edge[standing & (wind < -row), :2] = ord("▾"), ink


def _between(cells: Cells, start: int, end: int) -> Iterator[tuple[int, int, str]]:
    """The characters strictly between two cells' middles."""
    (x0, y0), (x1, y1) = cells.middle(start), cells.middle(end)
    glyph = "─" if y0 == y1 else "│" if x0 == x1 else "╲" if (x1 > x0) == (y1 > y0) else "╱"
    count = abs(x1 - x0) if y0 == y1 else max(abs(y1 - y0), 2)
    for k in range(1, count):
        yield round(x0 + (x1 - x0) * k / count), round(y0 + (y1 - y0) * k / count), glyph


def _hops(cells: Cells, states: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Moves that can be drawn: in sight, and not a fall back to the start."""
    grid = cells.grid
    for start, end in dict.fromkeys(pairwise(states)):
        if start != end and cells.shows(start) and cells.shows(end):
            (r0, c0), (r1, c1) = divmod(start, grid.width), divmod(end, grid.width)
            if abs(c1 - c0) <= 1 and (abs(r1 - r0) <= 1 or grid.wind):
                yield start, end


def _draw_route(canvas: Canvas, cells: Cells, states: Sequence[int]) -> None:
    for start, end in _hops(cells, states):
        for x, y, glyph in _between(cells, start, end):
            canvas.write(x, y, {"─": "━", "│": "┃"}.get(glyph, glyph), canvas.palette.route)


def _draw_values(
    canvas: Canvas, cells: Cells, layer: Layer, states: Array, centres: Array, known: Array
) -> None:
    palette, arrows = canvas.palette, [ARROWS[move] for move in cells.grid.moves]
    greedy = greedy_mask(layer.q[states], layer.tolerance)
    ties = greedy.sum(axis=1)
    on_route = np.isin(
        states, layer.route.states[: len(layer.route.actions)] if layer.route else ()
    )
    inks = np.where(on_route, palette.route | BOLD, palette.on_heat)
    glyphs = np.array([ord(arrow) for arrow in arrows])[greedy.argmax(axis=1)]
    centres[known, 0], centres[known, 1] = np.where(ties == 1, glyphs, ord("+")), inks
    if cells.width < 3:
        return
    around = cells.width >= (CROSS[0] if len(arrows) <= 4 else 17) and cells.height >= CROSS[1]
    listed = cells.height == len(arrows) == 4 and cells.width >= 6 and layer.listed
    busy = around or listed or layer.numbers is not None
    for k in range(len(states)) if busy else np.flatnonzero((ties > 1) & (ties < 4)):
        state, ink = int(states[k]), int(inks[k])
        x, y = cells.middle(state)
        if 1 < ties[k] < 4 and not around:
            tied = "".join(arrow for arrow, tie in zip(arrows, greedy[k], strict=True) if tie)
            canvas.write(x - (len(tied) - 1) // 2, y, tied, ink)
        if layer.numbers is not None:
            text = layer.text(layer.numbers[state], min(7, cells.width - (cells.width > 3)))
            cells.of(canvas, state).centre(
                (cells.height + 1) // 2 % cells.height, [(text, ink & ~BOLD)]
            )
        elif around or listed:
            _draw_q(canvas, cells, layer, state, greedy[k].tolist(), ink, around)


def _draw_q(
    canvas: Canvas,
    cells: Cells,
    layer: Layer,
    state: int,
    greedy: list[bool],
    ink: int,
    around: bool,
) -> None:
    (x, y), (left, top), palette = cells.middle(state), cells.corner(state), canvas.palette
    quiet = blend(int(canvas.paper[y, x]), palette.on_heat, 0.62)
    values = layer.q[state].tolist()
    tried = [True] * len(values) if layer.tried is None else layer.tried[state].tolist()
    # The arrows view gives up a digit, to leave some air around the arrow.
    room = min(6, (cells.width - (2 if layer.listed else 4)) // 2) if around else cells.width - 2
    for action, (down, right) in enumerate(cells.grid.moves):
        text = words.value(values[action], 5 if len(values) > 4 else room) if tried[action] else "·"
        colour = ink | BOLD if greedy[action] else quiet
        if not around:
            row = f"{ARROWS[down, right]}{text:>{room}}".ljust(cells.width)
            canvas.write(left, top + action, row, colour)
        elif len(values) > 4:
            canvas.write(x + 6 * right - len(text) // 2, y + down, text, colour)
        else:
            start = {-1: x - len(text), 0: x - len(text) // 2, 1: x + 1}[right]
            gap = right * (room + 2 <= cells.width // 2)
            canvas.write(start + gap, y + down, text, colour)


def draw_agent(canvas: Canvas, cells: Cells, frame: Frame, crowded: bool) -> None:
    """Credit, the path of this episode, a recent fall, and the agent itself."""
    palette = canvas.palette
    for state, strength in frame.credit.items():
        if strength > 0.02 and cells.shows(state):
            paper = cells.of(canvas, state).paper
            paper[:] = blend(int(paper[0, 0]), palette.glow, round(0.1 + 0.4 * strength, 1))
    for start, end in _hops(cells, () if crowded else frame.path):
        between = list(_between(cells, start, end))
        x, y = between[len(between) // 2][:2] if between else cells.middle(start)
        if not between:
            canvas.paper[y, x] = blend(int(canvas.paper[y, x]), palette.text, 0.25)
        elif chr(canvas.glyph[y, x]) in " ━┃╱╲":
            canvas.write(x, y, "•", palette.on_heat)
    if frame.fall and frame.fall[2] < FLASH_STEPS and (pit := _pit(cells.grid, *frame.fall[:2])):
        cell = cells.of(canvas, pit[0])
        cell.cells[:] = ord(" "), palette.paper | BOLD, palette.danger
        cell.centre(
            (cells.height - 1) // 2,
            [("fell"[: cells.width] if cells.width > 3 else "×", palette.paper | BOLD)],
        )
    if cells.shows(position := frame.path[-1]):
        x, y = cells.middle(position)
        wide = cells.width >= 3 and not crowded
        if crowded and cells.width < CROSS[0]:
            x = cells.corner(position)[0] + cells.width - 1
        canvas.write(x - wide, y, " @ " if wide else "@", palette.paper | BOLD, palette.text)


def _pit(grid: Grid, state: int, action: int) -> list[int]:
    """Neighbouring cells that the agent may have fallen into, the intended one first."""
    near = (grid.neighbour(state, *move) for move in (grid.moves[action], *ARROWS))
    return [each for each in near if grid.tiles[grid.letter(each)].fall]


def draw_cursor(canvas: Canvas, cells: Cells, state: int) -> None:
    cell, palette = cells.of(canvas, state), canvas.palette
    if cells.width < 3:
        cell.ink[:], cell.paper[:] = palette.paper | BOLD, palette.accent
    elif cell.width:
        cell.glyph[cell.glyph == ord("█")] = ord("▒")
        cell.paper[:] = blend(int(cell.paper[0, 0]), palette.accent, 0.4)
        corners = ("┌┐", "└┘") if cells.height > 2 else ("[]",)
        for y, pair in zip((0, cells.height - 1), corners, strict=False):
            cell.write(0, y, pair[0], palette.text | BOLD)
            cell.write(cells.width - 1 - (cells.width == 4), y, pair[1], palette.text | BOLD)
