"""What moves over the world: the agent, its path, credit, falls, and the cursor."""

import numpy as np

from tuiplay.engine.world import Grid
from tuiplay.render.canvas import Canvas
from tuiplay.render.glyphs import ARROWS
from tuiplay.render.grid.cells import LINE, Cells, around_size, q_cell_size
from tuiplay.render.grid.terrain import draw_world
from tuiplay.render.grid.values import LINES, in_numbers
from tuiplay.render.layer import Layer, Scene
from tuiplay.render.palette import BOLD, blend

FRESH_STEPS = 24


def draw_grid(canvas: Canvas, scene: Scene, layer: Layer, cursor: int | None) -> Cells:
    """The map with all that is on it."""
    grid = scene.phase.grid
    assert grid
    least = q_cell_size(grid, canvas.width, canvas.height) if layer.listed else (1, 1)
    if layer.swept and layer.numbers is not None and canvas.width >= LINE[0] * grid.width:
        least = LINE
    focus = scene.path[-1] if scene.path else scene.phase.mdp.usual_start
    cells = Cells.fitted(grid, canvas, focus if cursor is None else cursor, least)
    draw_world(canvas, cells, layer)
    if scene.path:
        draw_agent(canvas, cells, scene, layer.listed, layer.swept and not layer.listed)
    if cursor is not None:
        draw_cursor(canvas, cells, cursor)
    return cells


def draw_agent(
    canvas: Canvas, cells: Cells, frame: Scene, crowded: bool, aside: bool = False
) -> None:
    """Where cells are `crowded` with numbers, the agent takes one character and leaves no path.
    A planner's mark stands `aside` if it can, so that the new value shows."""
    palette = canvas.palette
    for state, strength in frame.credit.items():
        if strength > 0.02 and cells.shows(state):
            x, y = cells.corner(state)
            tint = blend(
                int(canvas.paper[y, x]), palette.glow_paper, round(0.3 + 0.6 * strength, 1)
            )
            canvas.paper[y : y + cells.height, x : x + cells.width] = tint
    if not crowded:
        _draw_path(canvas, cells, frame.path[-FRESH_STEPS:], "•", palette.on_heat)
        _draw_path(canvas, cells, frame.path[: 1 - FRESH_STEPS], "·", palette.dim)
    if frame.fall and (pit := _pit(cells.grid, *frame.fall)) is not None:
        cell, ink = cells.of(canvas, pit), palette.paper | BOLD
        cell.cells[:] = ord(" "), ink, palette.danger
        cell.centre((cells.height - 1) // 2, [("fell" if cells.width > 3 else "×", ink)])
    if cells.shows(position := frame.path[-1]):
        (x, y), wide = cells.middle(position), cells.width >= 3 and not crowded
        wide = wide and canvas.glyph[y, x - 1] != ord("′")  # Without that, A′ would read as A.
        if crowded and cells.width < around_size(cells.grid)[0]:
            x = cells.corner(position)[0] + cells.width - 1
        left, top = cells.corner(position)
        if aside and (cells.height > 1 or cells.width >= LINE[0]):
            inset = 1 if cells.height == 1 else cells.width - 1 - (cells.width > 8)
            x, y, wide = left + inset, top, False
        line = canvas.part(left, y, cells.width, 1)
        line.write(x - left - wide, 0, " @ " if wide else "@", palette.paper | BOLD, palette.text)


def _draw_path(canvas: Canvas, cells: Cells, path: tuple[int, ...], dot: str, ink: int) -> None:
    """A dot between each two cells or, where there is no room for one, a lighter middle."""
    x, y, dx, dy = cells.hops(path)
    roomy = (np.abs(dx) > 1) | (np.abs(dy) > 1)
    tinted = ~roomy & ~in_numbers(canvas.glyph[y, x])  # It would pick out one digit.
    for column, row in set(zip(x[tinted].tolist(), y[tinted].tolist(), strict=True)):
        canvas.paper[row, column] = blend(int(canvas.paper[row, column]), ink, 0.25)
    x, y = (x + dx // 2)[roomy], (y + dy // 2)[roomy]
    free = np.array([chr(glyph) in " " + LINES for glyph in canvas.glyph[y, x].tolist()], bool)
    # Before a number, a dot would be read as a decimal point.
    free &= ~in_numbers(canvas.glyph[y, np.minimum(x + 1, canvas.width - 1)])
    canvas.put(x[free], y[free], ord(dot), ink)


def _pit(grid: Grid, state: int, action: int) -> int | None:
    """The neighbouring cell that the agent fell into: the one it aimed at, unless it slipped."""
    near = (grid.neighbour(state, *move) for move in (grid.moves[action], *ARROWS))
    return next((each for each in near if grid.tiles[grid.letter(each)].fall), None)


def draw_cursor(canvas: Canvas, cells: Cells, state: int) -> None:
    cell, palette = cells.of(canvas, state), canvas.palette
    cell.glyph[cell.glyph == ord("█")] = ord("▒")
    if cells.width < 3 or cells.height == 1:
        cell.ink[:], cell.paper[:] = palette.paper | BOLD, palette.accent
    elif cell.width:
        agent = cell.paper == palette.text
        cell.paper[~agent] = blend(int(cell.paper[0, 0]), palette.accent, 0.25)
        corners = ("┌┐", "└┘") if cells.height > 2 else ("[]",)
        for y, pair in zip((0, cells.height - 1), corners, strict=False):
            for x, corner in zip((0, cells.width - 1), pair, strict=True):
                if not in_numbers(cell.glyph[y, x]):
                    cell.write(x, y, corner, palette.strong)
