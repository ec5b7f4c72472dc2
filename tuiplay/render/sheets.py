"""Several panels on one canvas, and the panel that is a grid of tinted cells."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tuiplay.experiments.chart_data import Chart
from tuiplay.experiments.sheet_data import Heat, Panel, Sheet
from tuiplay.render import words
from tuiplay.render.axes import Axes
from tuiplay.render.canvas import Canvas
from tuiplay.render.layer import LEVELS
from tuiplay.render.palette import TERMINAL, blend
from tuiplay.render.plot import plot

SHADES = " ░▒█"
"""For cells too narrow for their text. They read without colour too."""
LEAST_CHART = 56, 12


def printed(sheet: Sheet, width: int) -> Iterator[Canvas]:
    """A canvas for each row of panels."""
    across = _across(sheet, width)
    needs = (_size(each)[0] + 8 if isinstance(each, Heat) else width for each in sheet.panels)
    wide = min(width // across, max(needs))
    for first in range(0, len(sheet.panels), across):
        row = sheet.panels[first : first + across]
        tall = 24 if len(sheet.panels) == 1 else 18
        height = max(_size(each)[1] if isinstance(each, Heat) else tall for each in row)
        canvas = Canvas.blank(width, height, TERMINAL)
        for k, panel in enumerate(row):
            draw_panel(canvas.part(k * wide, 0, wide, height), _titled(panel, sheet))
        yield canvas


def draw_sheet(canvas: Canvas, sheet: Sheet, page: int) -> None:
    """As many panels as fit, and which they are."""
    across, count = _across(sheet, canvas.width), len(sheet.panels)
    tallest = max(_size(each)[1] for each in sheet.panels)
    down = max(1, min(-(-count // across), canvas.height // tallest))
    first = page % -(-count // (across * down)) * across * down
    shown = sheet.panels[first : first + across * down]
    wide, tall = canvas.width // across, canvas.height // down
    for k, panel in enumerate(shown):
        title = _titled(panel, sheet).title
        title = f"{first + k + 1}/{count} {title}" if len(shown) < count else title
        part = canvas.part(k % across * wide, k // across * tall, wide, tall)
        draw_panel(part, replace(panel, title=title))


def draw_panel(
    canvas: Canvas, panel: Panel, cursor: tuple[float, float] | None = None
) -> Axes | None:
    if isinstance(panel, Chart):
        return plot(canvas, panel, cursor=cursor)
    _draw_heat(canvas, panel)
    return None


def _titled(panel: Panel, sheet: Sheet) -> Panel:
    return replace(panel, title=panel.title or sheet.title)


def _across(sheet: Sheet, width: int) -> int:
    """A row of the slide is only split evenly, so that what belongs together stays so."""
    most = max(1, width // max(_size(each)[0] for each in sheet.panels))
    return max(k for k in range(1, min(most, sheet.across) + 1) if sheet.across % k == 0)


def _size(panel: Panel) -> tuple[int, int]:
    """What it needs, to show everything."""
    if isinstance(panel, Chart):
        return LEAST_CHART
    rows, columns = panel.values.shape
    width = _margin(panel) + columns * _cell(panel) + 2
    return max(width, len(panel.title) + 4), rows + bool(panel.columns) + 2


def _margin(heat: Heat) -> int:
    return max((len(str(name)) + 1 for name in heat.rows), default=0)


def _cell(heat: Heat) -> int:
    texts = [*(text for row in heat.words for text in row), *map(str, heat.columns)]
    return max(2, *map(len, texts)) + 1


def _draw_heat(canvas: Canvas, heat: Heat) -> None:
    palette, margin, (rows, columns) = canvas.palette, _margin(heat), heat.values.shape
    cell = max(1, min(_cell(heat) + 1, (canvas.width - 2 - margin) // columns))
    texts, shares, tints = heat.words, heat.shares, palette.tints(LEVELS)
    lettered = all(len(text) < cell + (len(text) < 3) for row in texts for text in row)
    low, high = (words.value(end) for end in heat.ends)
    footing = [f"↕ {heat.y_label}" * bool(heat.y_label), f"↔ {heat.x_label}" * bool(heat.x_label)]
    said = "  ".join(filter(None, [f"{low} {SHADES} {high}" * (not lettered), *footing]))
    inside = canvas.frame(heat.title, [(said, palette.dim)] * bool(said))
    left = margin + max(0, inside.width - margin - cell * columns) // 2
    # If the rows do not all fit, it shows every so many.
    kept = range(0, rows, -(-rows // max(1, inside.height - bool(heat.columns))))
    top = max(0, inside.height - bool(heat.columns) - len(kept)) // 2
    for y, row in enumerate(kept, top):
        for name in heat.rows[row : row + 1]:
            inside.part(0, y, left - 1, 1).right(0, [(str(name), palette.dim)])
        for column in range(columns):
            share, text = shares[row, column], texts[row][column]
            paper = palette.paper if np.isnan(share) else tints[round(share * (LEVELS - 1))]
            ink = palette.text if np.isnan(share) else palette.on_heat
            if not (lettered or np.isnan(share)):
                text = SHADES[min(int(share * len(SHADES)), len(SHADES) - 1)] * cell
                ink = blend(paper, ink, 0.15)
            padded = f"{text} ".rjust(cell) if len(text) < cell else text
            inside.write(left + column * cell, y, padded, ink, paper)
    names = [str(name) for name in heat.columns]
    every = 1 + max(map(len, names), default=0) // cell
    for column in range(0, len(names), every):
        name = f"{names[column]} ".rjust(cell)
        inside.write(left + column * cell, top + len(kept), name.rstrip(), palette.dim)
