"""The world itself: tiles, their tints, wind and slip."""

import numpy as np

from tuiplay.engine.storage import Array
from tuiplay.engine.world import Grid, Tile
from tuiplay.render import words
from tuiplay.render.canvas import Canvas
from tuiplay.render.grid.cells import Cells
from tuiplay.render.grid.values import LINES, draw_route, draw_values
from tuiplay.render.layer import LEVELS, Layer
from tuiplay.render.palette import BOLD, Palette, blend


def draw_world(canvas: Canvas, cells: Cells, layer: Layer | None = None) -> None:
    grid, palette, states = cells.grid, canvas.palette, cells.states
    if not states.size:
        return
    text = "".join(grid.rows[r][cells.columns.start : cells.columns.stop] for r in cells.rows)
    letters = np.frombuffer(text.encode(), np.uint8).reshape(states.shape)
    looks, (ground, lettered) = np.zeros((128, 3), np.uint32), np.zeros((2, 128), bool)
    for letter, tile in grid.tiles.items():
        looks[ord(letter)], ground[ord(letter)] = _look(tile, palette), _is_ground(tile)
        lettered[ord(letter)] = letter not in ".C" and not tile.wall
    base, standing, known = looks[letters], ground[letters], np.zeros(states.shape, bool)
    if layer:
        levels, known = layer.levels(layer.heat[states]), standing & ~np.isnan(layer.heat[states])
        tinted = known & (levels >= 0)
        base[tinted, 2] = np.array(palette.tints(LEVELS))[levels[tinted]]
    if layer is None or layer.listed:  # A chequerboard shows where one cell ends.
        odd = standing & (np.add.outer(cells.rows, cells.columns) % 2 == 1)
        base[odd, 2] = [blend(paper, palette.on_heat, 0.05) for paper in base[odd, 2].tolist()]
    tiles = base.repeat(cells.height, axis=0).repeat(cells.width, axis=1)
    area = canvas.part(cells.left, cells.top, tiles.shape[1], tiles.shape[0])
    area.cells[:] = tiles
    canvas.put(*cells.middle(states[standing & ~known]), ord("·"), palette.dim)
    numbered = layer is not None and layer.numbers is not None
    _draw_weather(area, cells, standing, numbered)
    if layer:
        draw_route(canvas, cells, layer.drawn_route)
        draw_values(canvas, cells, layer, states[known])
    marked = lettered[letters]
    for state, has_arrow in zip(states[marked].tolist(), known[marked], strict=True):
        _draw_letter(cells.of(canvas, state), cells, cells.grid.letter(state), has_arrow)


def _is_ground(tile: Tile) -> bool:
    return not (tile.wall or tile.ends or tile.restarts)


def _look(tile: Tile, palette: Palette) -> tuple[int, int, int]:
    if tile.wall:
        return ord("█"), palette.wall, palette.wall
    if tile.fall:
        return ord("░"), blend(palette.danger_paper, palette.danger, 0.45), palette.danger_paper
    paper = palette.surface if _is_ground(tile) else blend(palette.surface, palette.good, 0.3)
    return ord(" "), palette.on_heat, paper


def _draw_letter(cell: Canvas, cells: Cells, letter: str, has_arrow: bool) -> None:
    palette, tiles = cell.palette, cells.grid.tiles
    tile, x, y = tiles[letter], (cells.width - 1) // 2, (cells.height - 1) // 2
    name = cells.grid.label(letter) if cells.width > 2 else letter
    if has_arrow and cells.width > 2:
        jump = f"{name} {tile.reward:+g}".replace("-", "−").removesuffix(" +nan")
        to = f"{jump} to {cells.grid.label(tile.jump)}"
        for text in (to, jump, name) if tile.jump else (name,):
            room = "".join(map(chr, cell.glyph[0, : len(text) + (text != name)]))
            if len(text) < cells.width and not room.strip(" " + LINES):
                cell.write(0, 0, text, palette.on_heat | BOLD)
                break
        return
    ink = palette.danger if tile.fall else palette.on_heat if _is_ground(tile) else palette.good
    cell.write(x, y, name, ink | BOLD)
    reward = words.plain(tile.reward)
    telling = np.isfinite(tile.reward) and tile.reward != tiles["."].reward
    if cells.height > 1 and len(reward) < cells.width and telling:
        cell.centre(y + 1, [(reward, palette.on_heat)])


def slip_mark(grid: Grid) -> str:
    """None where it is a tile's letter: every cell would seem to be of that kind."""
    return "~" if grid.slip and "~" not in grid.tiles else ""


def _draw_weather(area: Canvas, cells: Cells, standing: Array, numbered: bool) -> None:
    grid, ink = cells.grid, area.palette.accent
    if cells.width < 3:
        return
    edges = area.cells[:, cells.width - 1 :: cells.width]
    if (mark := slip_mark(grid)) and not numbered:  # Before a number, it would be a minus sign.
        edges[cells.height - 1 :: cells.height][standing, :2] = ord(mark), ink
    wind = np.array(grid.wind[cells.columns.start : cells.columns.stop])
    for row in range(min(cells.height, 3) if grid.wind else 0):
        edges[row :: cells.height][standing & (wind > row), :2] = ord("▵"), ink
        edges[row :: cells.height][standing & (wind < -row), :2] = ord("▿"), ink
