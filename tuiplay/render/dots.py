"""Drawing in braille dots: two across and four down in each cell, and about as wide as tall."""

import numpy as np

from tuiplay.engine.storage import Array
from tuiplay.render.canvas import Canvas
from tuiplay.render.glyphs import BRAILLE

DOT_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])


def draw_dots(canvas: Canvas, x: Array, y: Array, ink: int, alone: bool = False) -> None:
    """Unless `alone`, they join any dots in their cells, and give them their ink. Those off it
    are left out."""
    x, y = np.rint(x), np.rint(y)
    seen = (x >= 0) & (x < 2 * canvas.width) & (y >= 0) & (y < 4 * canvas.height)
    x, y, bits = x[seen].astype(int), y[seen].astype(int), np.zeros(canvas.glyph.shape, int)
    np.bitwise_or.at(bits, (y // 4, x // 2), DOT_BITS[y % 4, x % 2])
    earlier = np.where((canvas.glyph >> 8 == BRAILLE >> 8) & (not alone), canvas.glyph, BRAILLE)
    canvas.glyph[bits > 0], canvas.ink[bits > 0] = (earlier | bits)[bits > 0], ink


def joined(x: Array, y: Array, gap: float = 0.7) -> tuple[Array, Array]:
    """Points `gap` apart along the line through these."""
    along = np.concatenate([[0], np.hypot(np.diff(x), np.diff(y)).cumsum()])
    at = np.append(np.arange(0, along[-1], gap), along[-1])
    return np.interp(at, along, x), np.interp(at, along, y)
