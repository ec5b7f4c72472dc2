"""The top and bottom lines. Each returns where its clickable parts lie."""

from collections.abc import Sequence

from tuiplay.render.canvas import Canvas, Span, first_that_fits, width_of
from tuiplay.render.palette import BOLD

Spots = list[tuple[range, str]]
"""Columns, and the action that a click there runs."""

MODES = ("play", "compare", "sweep", "edit", "learn")


def draw_tabs(canvas: Canvas, mode: str, status: Sequence[Sequence[Span]]) -> Spots:
    palette, spots = canvas.palette, []
    canvas.paper[:] = palette.surface
    x = canvas.write(0, 0, " tuiplay ", palette.strong) if canvas.width >= 100 else 0
    for number, name in enumerate(MODES, 1):
        start, text = x, f" {number} {name.capitalize()} "
        if name == mode:
            x = canvas.write(x, 0, text, palette.paper | BOLD, palette.accent)
        else:
            x = canvas.spans(x, 0, [(text[:2], palette.accent), (text[2:], palette.text)])
        spots.append((range(start, x), f"app.show('{name}')"))
    canvas.right(0, first_that_fits(status, canvas.width - x - 2), margin=1)
    return spots


def draw_keys(canvas: Canvas, keys: Sequence[tuple[str, str, str]], always: int) -> Spots:
    """Of (key, what it does, action), as many as fit; the last `always` of them in any case."""
    palette, spots, x = canvas.palette, [], 0
    canvas.paper[:] = palette.surface
    entries = [
        ([(f" {k} ", palette.accent | BOLD), (f"{does} ", palette.text)], a) for k, does, a in keys
    ]
    reserved = canvas.width - sum(width_of(spans) for spans, _ in entries[-always:])
    for k, (spans, action) in enumerate(entries):
        if k >= len(entries) - always:
            x = max(x, reserved)
        elif x + width_of(spans) > reserved:
            continue
        spots.append((range(x, x := canvas.spans(x, 0, spans)), action))
    return spots
