"""The foot of a board: the route in words, and what tints and marks mean."""

import math
from collections.abc import Sequence

from tuiplay.render import words
from tuiplay.render.canvas import Canvas, Span, first_that_fits
from tuiplay.render.layer import Layer, Scene
from tuiplay.render.palette import BOLD, Palette


def draw_legend(framed: Canvas, choices: Sequence[list[Span]], footing: Sequence[Span]) -> None:
    legend = first_that_fits(([*footing, *each] for each in (*choices, ())), framed.width - 4)
    if legend:
        framed.spans(1, framed.height - 1, [(" ", 0), *legend, (" ", 0)])


def route_words(layer: Layer, frame: Scene, success: float | None, palette: Palette) -> list[Span]:
    """Where chance or the start decides, one route says little: give the chance of arriving."""
    if not (route := layer.route):
        return []
    inks = {"loops": palette.danger, "falls": palette.danger, "undecided": palette.dim}
    text, ink = route.words, inks.get(route.end, palette.route)
    if route.end == "loops" and not frame.phase.mdp.has_endings:  # There is nowhere to arrive.
        text, ink = "circles", palette.route
    several = bool(frame.phase.mdp.start.max() < 1)
    if success is not None and (several or route.lucky):
        text, ink = f"{words.percent(success)} arrive", palette.route
    elif several and route.end != "undecided":
        text += " (one start shown)"
    key = "━" if layer.drawn_route or not route.region else "→"
    return [(f"{key} {layer.route_name}: ", palette.route), (text + "  ", ink | BOLD)]


def legends(layer: Layer, route: Sequence[Span], palette: Palette, grid: bool) -> list[list[Span]]:
    """From the fullest to the shortest."""
    scale = scale_of(layer, palette)
    caption = [(f"{layer.caption}{layer.tinting} ", palette.dim)]
    keys = "  @ agent  • path  · untried  + tie" if grid else "  @ agent  ▸ greedy  · untried"
    if grid and layer.listed:
        keys = "  @ agent  · untried  bold: " + ("likeliest" if layer.given else "greedy")
    elif layer.given:
        keys = keys.replace("greedy", "likeliest").replace("+ tie", "arrows: π, + any")
    if layer.swept:
        chosen = "π" if layer.route_name == "π" and not layer.listed else "best"
        best = f"▸ {chosen}" if not grid else "bold: best" if layer.listed else "+ tie"
        keys = f"  @ latest backup  {best}"
    credit = [("  █", palette.glow_paper), (" being updated", palette.dim)]
    # Numbers that are not values mean nothing without their caption, so the route gives way first.
    shortest = [[*caption, *scale], caption] if layer.tinting else [[*route, *scale], [*route]]
    return [
        [*route, *caption, *scale, (keys, palette.dim), *credit * (not layer.swept)],
        [*route, *caption, *scale, (keys, palette.dim)],
        [*route, *caption, *scale],
        *shortest,
    ]


def scale_of(layer: Layer, palette: Palette, tints: Sequence[int] = ()) -> list[Span]:
    """From the least value to the greatest. If the first tint is stretched, both its ends show."""
    if math.isnan(layer.scale[0]):
        return [("–", palette.dim)]
    least, low, high = (
        (layer.text(math.exp(end) if layer.whole else end, 6), palette.text) for end in layer.scale
    )
    ramp = [("█", tint) for tint in [*tints[:-1:3], *tints[-1:]] or palette.tints(5)]
    gap = " ", palette.text
    if least == high:
        return [ramp[0], gap, high]
    return [least, gap, *[ramp[0], gap, low, gap] * (low != least), *ramp, gap, high]
