"""What has been learned, or is true, about each cell: the route, arrows and numbers."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tuiplay.engine.routes import greedy_mask
from tuiplay.engine.storage import Array
from tuiplay.render import words
from tuiplay.render.canvas import Canvas
from tuiplay.render.glyphs import ARROWS
from tuiplay.render.grid.cells import CROSS, LINE, Cells, around_size
from tuiplay.render.layer import Layer
from tuiplay.render.palette import BOLD, blend

LINES = "━┃"
_NUMERALS = np.array([ord(each) for each in "0123456789−.≈…"])


def in_numbers(glyphs: Array) -> Array:
    return np.asarray((glyphs[..., None] == _NUMERALS).any(axis=-1))


def _clear_before_numbers(canvas: Canvas) -> None:
    """A line that ran into a number would be read as its minus sign."""
    y, x = np.nonzero(
        (canvas.ink[:, :-1] == canvas.palette.route) & (canvas.glyph[:, :-1] >> 8 == 0x25)
    )
    touching = in_numbers(canvas.glyph[y, x + 1])
    y, x = y[touching], x[touching]
    canvas.glyph[y, x] = np.where(canvas.glyph[y, x] == ord("━"), ord(" "), ord("┃"))


def draw_route(canvas: Canvas, cells: Cells, states: Sequence[int]) -> None:
    """A move that changes both row and column climbs between the two columns, clear of numbers."""

    def line(x: int, y: int, other_x: int, other_y: int, glyph: str) -> None:
        rows = slice(min(y, other_y), max(y, other_y) + 1)
        canvas.cells[rows, min(x, other_x) : max(x, other_x) + 1, :2] = ord(glyph), ink

    ink, hops = canvas.palette.route, cells.hops(states)
    x, y, dx, dy = hops
    ends = np.concatenate([y, y + dy]), np.concatenate([x, x + dx])
    middles = canvas.cells[ends]
    roomy = (np.abs(dx) > 1) | ((dx == 0) & (np.abs(dy) > 1))
    for a, b, across, down in zip(*(part[roomy].tolist() for part in hops), strict=True):
        if across and down:
            if across < 0:
                a, b, across, down = a + across, b + down, -across, -down
            turn = a + cells.width // 2
            line(a, b, turn, b, "━")
            line(turn, b + down, a + across, b + down, "━")
            line(turn, b, turn, b + down, "┃")
            line(turn, b, turn, b, "┓" if down > 0 else "┛")
            line(turn, b + down, turn, b + down, "┗" if down > 0 else "┏")
        else:
            line(a, b, a + across, b + down, "┃" if down else "━")
    canvas.cells[ends] = middles


def draw_values(canvas: Canvas, cells: Cells, layer: Layer, states: Array) -> None:
    if layer.arrows_first and cells.height == 1:
        layer = replace(layer, numbers=None)
    palette, arrows = canvas.palette, np.array([ARROWS[move] for move in cells.grid.moves])
    greedy = greedy_mask(layer.q[states], layer.tolerance)
    ties, (x, y) = greedy.sum(axis=1), cells.middle(states)
    route = layer.on_route
    inks = np.where(
        [state in route for state in states.tolist()], palette.route | BOLD, palette.on_heat
    )
    glyphs = np.where(ties == 1, arrows[greedy.argmax(axis=1)], "+")
    canvas.put(x, y, glyphs.view(np.uint32), inks)
    if cells.width < 3:
        return
    least_width, least_height = around_size(cells.grid)
    around = layer.listed and cells.width >= least_width and cells.height >= least_height
    if around:
        _draw_around(canvas, cells, layer, states, _inks(canvas, x, y, greedy, inks))
    elif layer.listed:
        _draw_listed(canvas, cells, layer, states, _inks(canvas, x, y, greedy, inks))
    else:
        # Where a cell is one line, its number takes the arrows' place.
        few = (ties > 1) & (ties < 4) & (layer.numbers is None or cells.height > 1)
        canvas.write_all(x[few], y[few], ["".join(arrows[row]) for row in greedy[few]], inks[few])
    if layer.numbers is not None and cells.height == 1 and cells.width >= LINE[0]:
        marks = ["".join(arrows[row]) if row.sum() < 3 else "+ " for row in greedy]
        pairs = zip(marks, layer.numbers[states].tolist(), strict=True)
        texts = [f"{mark:>4}{layer.text(amount, 5):<5}" for mark, amount in pairs]
        canvas.write_all(cells.corner(states)[0], y, texts, inks & ~BOLD, 1)
    elif layer.numbers is not None:
        _draw_numbers(canvas, cells, layer, states, inks & ~BOLD)
    if layer.listed or layer.numbers is not None:
        _clear_before_numbers(canvas)


def _draw_numbers(canvas: Canvas, cells: Cells, layer: Layer, states: Array, inks: Array) -> None:
    assert layer.numbers is not None
    (x, y), amounts = cells.middle(states), layer.numbers[states].tolist()
    texts = [layer.text(amount, min(7, cells.width - 1)) for amount in amounts]
    if "−…" in texts:  # A minus sign can stand in for the blank that parts two numbers.
        x = cells.corner(states)[0] + cells.width // 2
        texts = [
            (layer.text(amount, cells.width) if text == "−…" else text).rjust(cells.width)
            for amount, text in zip(amounts, texts, strict=True)
        ]
    canvas.write_all(x, y + (cells.height > 1), texts, inks)


def _inks(canvas: Canvas, x: Array, y: Array, greedy: Array, inks: Array) -> Array:
    """(states, actions): bold for the greedy actions, and faded for the others."""
    faded = [blend(paper, canvas.palette.on_heat, 0.7) for paper in canvas.paper[y, x].tolist()]
    return np.where(greedy, inks[:, None] | BOLD, np.array(faded, int)[:, None])


def _texts(layer: Layer, states: Array, action: int, room: int) -> list[str]:
    tried = np.ones(len(states)) if layer.tried is None else layer.tried[states, action]
    pairs = zip(layer.q[states, action].tolist(), tried.tolist(), strict=True)
    return [words.value(amount, room) if known else "·" for amount, known in pairs]


def _draw_around(canvas: Canvas, cells: Cells, layer: Layer, states: Array, inks: Array) -> None:
    (x, y), crossed = cells.middle(states), around_size(cells.grid) == CROSS
    room = min(6, (cells.width - 2) // 2) if crossed else 5
    reach = 1 + (room + 2 <= cells.width // 2) if crossed else 6
    if crossed:  # Between two numbers, a tie's + would make a sum of them.
        tied = canvas.glyph[y, x] == ord("+")
        canvas.glyph[y[tied], x[tied]] = ord(" ")
    for action, (down, right) in enumerate(cells.grid.moves):
        texts = _texts(layer, states, action, room)
        if crossed and right and reach == 2:  # Blanks keep the route's line off the minus signs.
            canvas.write_all(x + right, y, [f" {text} " for text in texts], inks[:, action], right)
        else:
            canvas.write_all(x + reach * right, y + down, texts, inks[:, action], right * crossed)


def _draw_listed(canvas: Canvas, cells: Cells, layer: Layer, states: Array, inks: Array) -> None:
    (left, top), room = cells.corner(states), min(6, cells.width - 2)
    for action, move in enumerate(cells.grid.moves):
        rows = (ARROWS[move] + text.rjust(room) for text in _texts(layer, states, action, room))
        canvas.write_all(
            left, top + action, [row.ljust(cells.width) for row in rows], inks[:, action], 1
        )
