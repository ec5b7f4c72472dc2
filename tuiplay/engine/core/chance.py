"""Random numbers: Chris Doty-Humphrey's SFC32, in masked integers.

Python and compiled code get the same bits from it, and a new stream costs nanoseconds.
"""

import math

from tuiplay.records import mutable

MASK = 0xFFFFFFFF


@mutable
class Chance:
    a: int = 0
    b: int = 0
    c: int = 0
    counter: int = 1


def bits(chance: Chance) -> int:
    a, b, c = chance.a, chance.b, chance.c
    result = (a + b + chance.counter) & MASK
    chance.counter += 1
    chance.a = b ^ (b >> 9)
    chance.b = (c * 9) & MASK
    chance.c = (((c << 21) | (c >> 11)) + result) & MASK
    return result


def reseed(chance: Chance, seed: int, run: int) -> None:
    """Start the stream of one run.

    Each (seed, run) is its own state at counter 1 and the generator is invertible, so no two
    streams can merge.
    """
    chance.a, chance.b, chance.c, chance.counter = run & MASK, seed & MASK, seed >> 32, 1
    for _ in range(20):  # Stir until neighbouring seeds have nothing in common.
        bits(chance)


def uniform(chance: Chance) -> float:
    """A number in [0, 1)."""
    return bits(chance) * 2.3283064365386963e-10  # 2⁻³²


def below(chance: Chance, count: int) -> int:
    """One of 0, 1, …, count − 1."""
    return (bits(chance) * count) >> 32


def normal(chance: Chance) -> float:
    """A draw from N(0, 1), by the Box-Muller transform."""
    radius = math.sqrt(-2.0 * math.log(1.0 - uniform(chance)))
    return radius * math.cos(2.0 * math.pi * uniform(chance))
