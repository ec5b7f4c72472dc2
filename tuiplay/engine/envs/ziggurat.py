"""Normal draws by Marsaglia and Tsang's ziggurat, which mostly takes one number and no function.

The bell curve is covered by layers of equal area. A point in a layer is nearly always under the
layer above, and so under the curve.
"""

import math
from functools import cache

from tuiplay.engine.core.chance import Chance, bits, uniform
from tuiplay.engine.storage import Vector, view

LAYERS = 256
TAIL = 3.6541528853610088
"""Where the lowest layer has to end for so many to reach the peak."""


def bell(x: float) -> float:
    return math.exp(-0.5 * x * x)


@cache
def layer_widths() -> Vector[float]:
    """From the bottom up. The first is widened by the area of the tail."""
    area = TAIL * bell(TAIL) + math.sqrt(math.pi / 2) * math.erfc(TAIL / math.sqrt(2))
    widths = [area / bell(TAIL), TAIL]
    while len(widths) < LAYERS:
        widths.append(math.sqrt(-2 * math.log(bell(widths[-1]) + area / widths[-1])))
    stored: Vector[float] = view([*widths, 0.0])
    return stored


def quick_normal(chance: Chance, widths: Vector[float]) -> float:
    while True:
        draw = bits(chance)
        layer = draw & (LAYERS - 1)
        x = ((draw >> 8) - 8388607.5) * 1.1920928955078125e-07 * widths[layer]  # 2⁻²³
        if abs(x) < widths[layer + 1]:
            return x
        if layer == 0:
            return math.copysign(_in_the_tail(chance), x)
        low, high = bell(widths[layer]), bell(widths[layer + 1])
        if low + uniform(chance) * (high - low) < bell(x):
            return x


def _in_the_tail(chance: Chance) -> float:
    while True:
        beyond = -math.log(1.0 - uniform(chance)) / TAIL
        if -2.0 * math.log(1.0 - uniform(chance)) > beyond * beyond:
            return TAIL + beyond
