"""A layer and an agent on a world, inside a border whose foot holds the legend."""

import math
from collections.abc import Sequence

from tuiplay.engine.world import World
from tuiplay.render import words
from tuiplay.render.canvas import Canvas, Span, first_that_fits
from tuiplay.render.grid.cells import Cells, q_cell_size
from tuiplay.render.grid.overlays import draw_agent, draw_cursor
from tuiplay.render.grid.terrain import draw_world
from tuiplay.render.layer import Layer, Scene
from tuiplay.render.palette import BOLD, Palette
from tuiplay.render.table import Rows, draw_table


def draw_layer(
    framed: Canvas,
    world: World,
    scene: Scene,
    layer: Layer,
    route: list[Span],
    cursor: int | None = None,
    steady: bool = False,
    footing: Sequence[Span] = (),
) -> Cells | Rows:
    inside, grid = framed.part(1, 1, framed.width - 2, framed.height - 2), scene.phase.grid
    if grid is None:
        layer = layer.for_table(scene.phase.mdp.reachable, scene.phase.mdp.available)
    draw_legend(framed, legends(layer, route, framed.palette, bool(grid)), footing)
    if grid is None:
        return draw_table(inside, world, layer, scene, cursor, steady)
    least = q_cell_size(grid, inside.width, inside.height) if layer.listed else (1, 1)
    focus = scene.path[-1] if scene.path else scene.phase.mdp.usual_start
    cells = Cells.fitted(grid, inside, focus if cursor is None else cursor, least)
    draw_world(inside, cells, layer)
    if scene.path:
        draw_agent(inside, cells, scene, layer.listed)
    if cursor is not None:
        draw_cursor(inside, cells, cursor)
    draw_scroll_hints(framed, cells)
    return cells


def draw_legend(framed: Canvas, choices: Sequence[list[Span]], footing: Sequence[Span]) -> None:
    legend = first_that_fits(([*footing, *each] for each in (*choices, ())), framed.width - 4)
    if legend:
        framed.spans(1, framed.height - 1, [(" ", 0), *legend, (" ", 0)])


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


def route_words(layer: Layer, frame: Scene, success: float | None, palette: Palette) -> list[Span]:
    """Where chance or the start decides, one route says little: give the chance of arriving."""
    if not (route := layer.route):
        return []
    inks = {"loops": palette.danger, "falls": palette.danger, "undecided": palette.dim}
    text, ink = route.words, inks.get(route.end, palette.route)
    several = bool(frame.phase.mdp.start.max() < 1)
    if success is not None and (several or route.lucky):
        text, ink = f"{words.percent(success)} arrive", palette.route
    elif several and route.end != "undecided":
        text += " (one start shown)"
    key = "━" if layer.drawn_route or not route.region else "→"
    return [(f"{key} {layer.route_name}: ", palette.route), (text + "  ", ink | BOLD)]


def legends(layer: Layer, route: list[Span], palette: Palette, grid: bool) -> list[list[Span]]:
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
