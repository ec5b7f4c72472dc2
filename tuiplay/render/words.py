"""Numbers as they are shown."""

import math
from functools import lru_cache


def number(value: float | None, decimals: int = 1, width: int = 9) -> str:
    """With as many of the decimals as fit in `width`."""
    if value is None or math.isnan(value):
        return "–"
    if math.isinf(value):
        return "inf" if value > 0 else "−inf"
    for places in range(decimals, -1, -1):
        text = f"{value:z.{places}f}"
        if len(text) <= width:
            return text.replace("-", "−")
    for unit, size in (("k", 1e3), ("M", 1e6), ("G", 1e9)):
        if abs(value) >= size and len(text := f"{value / size:.0f}{unit}") <= width:
            return text.replace("-", "−")
    text = f"{value:.0e}".replace("e+", "e")
    return (text if len(text) <= width else "-big"[value > 0 :][:width]).replace("-", "−")


@lru_cache(maxsize=4096)
def value(amount: float | None, width: int = 9) -> str:
    """About three significant digits."""
    size = abs(amount or 0)
    return number(amount, 1 if size >= 9.995 else 2 if size >= 0.9995 or size == 0 else 3, width)


def plain(amount: float) -> str:
    """A setting or a reward, with no trailing zeros."""
    return "–" if math.isnan(amount) else f"{amount:z.4g}".replace("-", "−")


def tally(count: float, width: int = 13) -> str:
    if len(text := f"{count:,.0f}") <= width:
        return text
    unit, size = next(each for each in _UNITS if abs(count) >= each[1] * 0.9995)
    return f"{count / size:.3g}{unit}" if width > 4 else f"{count / size:.0f}{unit}"


def counted(count: int, noun: str, width: int = 13) -> str:
    return f"{tally(count, width)} {noun}{'s' * (count != 1)}"


_UNITS = (("T", 1e12), ("G", 1e9), ("M", 1e6), ("k", 1e3), ("", 1))
