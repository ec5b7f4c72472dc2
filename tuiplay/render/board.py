"""The framed picture of a learner in its world, with its title and legend."""

import math
from collections.abc import Sequence

from tuiplay.render import words
from tuiplay.render.canvas import Canvas, Span, first_that_fits, width_of
from tuiplay.render.grid.cells import Cells, q_cell_size
from tuiplay.render.grid.overlays import draw_agent, draw_cursor
from tuiplay.render.grid.terrain import draw_world
from tuiplay.render.palette import BOLD, Palette
from tuiplay.render.plane import Plane, draw_plane
from tuiplay.render.table import Rows, draw_table
from tuiplay.render.views import Layer, layer_of
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.truth import Truth


def draw_board(
    canvas: Canvas,
    frame: Frame,
    truth: Truth | None,
    view: str,
    title: list[Span],
    cursor: int | None = None,
    border: int | None = None,
    steady: bool = False,
    footing: Sequence[Span] = (),
) -> Cells | Rows | Plane:
    """Returns what lies where, counted from inside the border. `footing` goes before the legend."""
    layer, palette = layer_of(view, frame, truth), canvas.palette
    inside, grid = canvas.frame(title, ink=border), frame.phase.grid
    notes = [each for each in (isinstance(layer, Layer) and layer.note, _weather(frame)) if each]
    choices = ([(f" {' · '.join(notes[:k])} ", palette.accent)] for k in range(len(notes), 0, -1))
    canvas.right(0, first_that_fits(choices, canvas.width - width_of(title) - 4), margin=1)
    if isinstance(layer, str):
        inside.inset().paragraph(max(0, inside.height // 2 - 1), layer, palette.text)
        return Rows(())
    plane = draw_plane(inside, frame, layer, cursor)
    if grid is None and not plane:
        layer = layer.for_table(frame.phase.mdp.reachable, frame.phase.mdp.available)
    legends = _legends(layer, _route(layer, frame, truth, palette), palette, bool(grid or plane))
    legends = legends[2:] if plane else legends
    legend = first_that_fits(([*footing, *each] for each in (*legends, ())), canvas.width - 4)
    if legend:
        canvas.spans(1, canvas.height - 1, [(" ", 0), *legend, (" ", 0)])
    if grid is None:
        return plane or draw_table(inside, frame.setup.world, layer, frame, cursor, steady)
    least = q_cell_size(grid, inside.width, inside.height) if layer.listed else (1, 1)
    cells = Cells.fitted(grid, inside, frame.path[-1] if cursor is None else cursor, least)
    draw_world(inside, cells, layer)
    draw_agent(inside, cells, frame, layer.listed)
    if cursor is not None:
        draw_cursor(inside, cells, cursor)
    draw_scroll_hints(canvas, cells)
    return cells


def draw_scroll_hints(framed: Canvas, cells: Cells) -> None:
    ink, middle = framed.palette.accent | BOLD, framed.height // 2
    hints = (
        (cells.columns.start > 0, 0, middle, "◂"),
        (cells.columns.stop < cells.grid.width, framed.width - 1, middle, "▸"),
        (cells.rows.start > 0, framed.width - 1, 1, "▴"),
        (cells.rows.stop < cells.grid.height, framed.width - 1, framed.height - 2, "▾"),
    )
    for more, x, y, glyph in hints:
        if more:
            framed.write(x, y, glyph, ink)


def _weather(frame: Frame) -> str:
    grid, notes = frame.phase.grid, []
    if grid and grid.wind:
        notes.append("▴ gusts" if grid.gusts else "▴ wind")
    if grid and grid.slip:
        notes.append(f"~ slip {grid.slip:.0%}")
    later = [phase.step for phase in frame.setup.world.phases if phase.step > frame.steps]
    if later:
        notes.append(f"changes in {words.tally(later[0] - frame.steps, 6)}")
    elif frame.phase.step:
        notes.append("changed")
    return " · ".join(notes)


def _route(layer: Layer, frame: Frame, truth: Truth | None, palette: Palette) -> list[Span]:
    """Where chance or the start decides, one route says little: give the chance of arriving."""
    if not (route := layer.route) or frame.setup.world.stepped:
        return []
    inks = {"loops": palette.danger, "falls": palette.danger, "undecided": palette.dim}
    text, ink = route.words, inks.get(route.end, palette.route)
    several = bool(frame.phase.mdp.start.max() < 1)
    success = truth.greedy_success if truth and route is frame.route else None
    if success is not None and (several or route.lucky):
        text, ink = f"{words.percent(success)} arrive", palette.route
    elif several and route.end != "undecided":
        text += " (one start shown)"
    key = "━" if layer.drawn_route or not route.region else "→"
    return [(f"{key} {layer.route_name}: ", palette.route), (text + "  ", ink | BOLD)]


def _legends(layer: Layer, route: list[Span], palette: Palette, grid: bool) -> list[list[Span]]:
    """From the fullest to the shortest."""
    scale = _scale(layer, palette)
    tint = ", tint by size" if layer.by_size else ", log scale" if layer.whole else ""
    caption = [(f"{layer.caption}{tint} ", palette.dim)]
    keys = "  @ agent  • path  · untried  + tie" if grid else "  @ agent  ▸ greedy  · untried"
    credit = [("  █", palette.glow_paper), (" being updated", palette.dim)]
    # Numbers that are not values mean nothing without their caption, so the route gives way first.
    shortest = [[*caption, *scale], caption] if tint else [[*route, *scale], route]
    return [
        [*route, *caption, *scale, (keys, palette.dim), *credit],
        [*route, *caption, *scale, (keys, palette.dim)],
        [*route, *caption, *scale],
        *shortest,
    ]


def _scale(layer: Layer, palette: Palette) -> list[Span]:
    """From the least value to the greatest. If the first tint is stretched, both its ends show."""
    if math.isnan(layer.scale[0]):
        return [("–", palette.dim)]
    least, low, high = (
        (layer.text(math.exp(end) if layer.whole else end, 6), palette.text) for end in layer.scale
    )
    ramp = [("█", tint) for tint in palette.tints(5)]
    if least == high:
        return [ramp[0], high]
    return [least, *([ramp[0], low] if low != least else []), *ramp, high]
