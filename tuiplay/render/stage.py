"""A layer and an agent on a world, inside a border whose foot holds the legend."""

from collections.abc import Sequence
from itertools import compress

from tuiplay.render.canvas import Canvas, Span
from tuiplay.render.grid.cells import Cells
from tuiplay.render.grid.overlays import draw_grid
from tuiplay.render.legend import draw_legend, legends
from tuiplay.render.palette import BOLD
from tuiplay.render.pictures import draw_picture
from tuiplay.render.subject import Drawn, Subject
from tuiplay.render.table import Rows, draw_table


def draw_layer(
    framed: Canvas, subject: Subject, footing: Sequence[Span] = ()
) -> Cells | Rows | Drawn:
    """As the world's own picture, or else its map, or else a table."""
    inside = framed.part(1, 1, framed.width - 2, framed.height - 2)
    if drawn := draw_picture(inside, subject):
        draw_legend(framed, drawn.legends, footing)
        return drawn
    scene, layer, grid = subject.scene, subject.layer, subject.scene.phase.grid
    if grid is None:
        layer = layer.for_table(subject.mdp.reachable, subject.mdp.available)
    draw_legend(framed, legends(layer, subject.route, framed.palette, bool(grid)), footing)
    if grid is None:
        rows = draw_table(inside, subject.world, layer, scene, subject.cursor, subject.steady)
        _draw_hints(framed, False, False, rows.above, rows.below)
        return rows
    cells = draw_grid(inside, scene, layer, subject.cursor)
    draw_scroll_hints(framed, cells)
    return cells


def draw_scroll_hints(framed: Canvas, cells: Cells) -> None:
    columns, rows, grid = cells.columns, cells.rows, cells.grid
    _draw_hints(
        framed, columns.start, columns.stop < grid.width, rows.start, rows.stop < grid.height
    )


def _draw_hints(framed: Canvas, *more: object) -> None:
    """On the border: whether there is more to the left, to the right, above and below."""
    right, middle = framed.width - 1, framed.height // 2
    hints = (0, middle, "◂"), (right, middle, "▸"), (right, 1, "▴"), (right, framed.height - 2, "▾")
    for x, y, glyph in compress(hints, more):
        framed.write(x, y, glyph, framed.palette.accent | BOLD)
