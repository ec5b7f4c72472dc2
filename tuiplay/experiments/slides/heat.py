"""A grid of tinted cells on a slide."""

from typing import Any

import numpy as np

from tuiplay.experiments.sheet_data import Heat

SMALLEST_TEXT = 6.5
"""In points. If its cells would need smaller, it gets a colour bar."""


def draw_heat(axes: Any, heat: Heat, inches_wide: float, inches_tall: float) -> Any:
    (rows, columns), words, (low, high) = heat.values.shape, heat.words, heat.ends
    room = 0.1 * (high - low or 1)  # The ends of the colour map are too pale and too dark.
    cell = 72 * min(inches_wide / (columns + 1), inches_tall / (rows + 2))
    # A small grid may have cells wider than they are tall, to make room for their text.
    wide = (
        min(72 * inches_wide / (columns + 0.5), 1.7 * cell) if cell < 30 and columns < 6 else cell
    )
    image = axes.imshow(
        heat.values, "YlGnBu", vmin=low - room, vmax=high + room, aspect=cell / wide
    )
    longest = max(len(line) for row in words for text in row for line in text.split("\n"))
    size = min(18, 0.6 * cell, 1.35 * wide / max(1, longest))
    if size < SMALLEST_TEXT:
        axes.figure.colorbar(image, axes.inset_axes((1.04, 0, 0.05, 1))).ax.set_ylim(low, high)
    else:
        axes.hlines(np.arange(1, rows) - 0.5, -0.5, columns - 0.5, "white")
        axes.vlines(np.arange(1, columns) - 0.5, -0.5, rows - 0.5, "white")
    for (row, column), share in np.ndenumerate(heat.shares) if size >= SMALLEST_TEXT else ():
        ink = "white" if share > 0.55 else "black"
        axes.text(column, row, words[row][column], color=ink, size=size, ha="center", va="center")
    for axis, names in (axes.xaxis, heat.columns), (axes.yaxis, heat.rows):
        every = 1 if len(names) <= 12 else max(5, len(names) // 4)
        axis.set_ticks(range(len(names))[::every], map(str, names[::every]), size="small")
    axes.set(xlabel=heat.x_label, ylabel=heat.y_label)
    axes.grid(False)
    axes.spines[:].set_visible(False)
    return axes
