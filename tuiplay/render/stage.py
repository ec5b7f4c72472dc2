"""A layer and an agent on a world, inside a border whose foot holds the legend."""

from collections.abc import Sequence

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
        return draw_table(inside, subject.world, layer, scene, subject.cursor, subject.steady)
    cells = draw_grid(inside, scene, layer, subject.cursor)
    draw_scroll_hints(framed, cells)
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
