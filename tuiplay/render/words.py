"""Numbers and names as they are shown. Making one shorter never makes it another."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain

from rich.cells import cell_len

NUMBER = re.compile(r"[-−+<>≈]?\.?\d(?:[.,]?\d)*(?:e[-−+]?\d+)?[kMGT%]?|[-−]?\binf\b")
_UNITS = (("T", 1e12), ("G", 1e9), ("M", 1e6), ("k", 1e3))


def clipped(text: str, width: int) -> str:
    """At most `width` characters. A cut shows as an ellipsis, and takes a number whole or not."""
    if len(text.rstrip(" ")) <= width or width <= 0:
        return text[: max(0, width)]
    cut = width - 1
    cut = next((n.start() for n in NUMBER.finditer(text) if n.start() < cut < n.end()), cut)
    return text[:cut] + "…"


def capital(text: str) -> str:
    """`str.capitalize` would turn the rest to lower case, and ε to a letter that looks like E."""
    return text[:1].upper() + text[1:] if text[:1].isascii() else text


def told_apart(names: Sequence[str], width: int) -> list[str]:
    """Names cut to `width` cells. Those that would be left alike are cut in their common start."""
    shown = [_cut(name, width) for name in names]
    for text in {text for text in shown if "…" in text and shown.count(text) > 1}:
        alike = {k: names[k] for k, each in enumerate(shown) if each == text}
        first, last = min(alike.values()), max(alike.values())
        same = next((k for k, letter in enumerate(first) if letter != last[k]), len(first))
        start = len(re.sub(r"[^ _/]*$", "", first[:same]) or first[:same].rstrip("0123456789.,-−"))
        if start and first != last and width > 1:
            rests = told_apart([name[start:] for name in alike.values()], width - 1)
            for k, rest in zip(alike, rests, strict=True):
                shown[k] = _cut(first[:start] + "…" * width, width - cell_len(rest)) + rest
    return shown


@lru_cache(maxsize=4096)
def _cut(name: str, width: int) -> str:
    """As `clipped`, where a character may take two cells."""
    cuts = (clipped(name, length) for length in range(width, 0, -1))
    return next((cut for cut in cuts if cell_len(cut) <= width), "")


def number(value: float | None, decimals: int = 1, width: int = 9) -> str:
    """Rounded to fit in `width`. If nothing true fits, its sign and an ellipsis."""
    if value is None or math.isnan(value):
        return "–"
    if len(text := f"{value:z.{decimals}f}") > width:
        forms = chain(_rounded(value, decimals), ["-…" if value < 0 else "…"])
        text = next((form for form in forms if len(form) <= width), "…")
    return text.replace("-", "−")


def _rounded(value: float, decimals: int) -> Iterator[str]:
    """Ever coarser."""
    if math.isinf(value):
        return
    for places in range(decimals, -1, -1):
        text = f"{value:z.{places}f}"
        if value and not float(text):
            yield "≈0"
            return
        yield text
        if 0 < abs(float(text)) < 1:
            yield text.replace("0.", ".")
    yield from _in_units(value)
    yield f"{value:.0e}".replace("e+0", "e").replace("e+", "e")


def _in_units(value: float) -> Iterator[str]:
    for unit, size in _UNITS:
        for digits in (3, 2, 1):
            if 1 <= abs(short := float(f"{value / size:.{digits}g}")) < 10**digits:
                yield f"{short:g}{unit}"


@lru_cache(maxsize=4096)
def value(amount: float | None, width: int = 9) -> str:
    """About three significant digits."""
    size = abs(amount or 0)
    return number(amount, 1 if size >= 9.995 else 2 if size >= 0.9995 or size == 0 else 3, width)


def plain(amount: float) -> str:
    """A setting or a reward, with no trailing zeros."""
    return "–" if math.isnan(amount) else f"{amount:z.4g}".replace("-", "−")


def tally(count: float, width: int = 13) -> str:
    forms = chain([f"{count:z,.0f}"], _in_units(count) if abs(count) >= 1e4 else ())
    text = next((form for form in forms if len(form) <= width), None)
    return text.replace("-", "−") if text else number(count, 0, width)


def ticks(values: Sequence[float]) -> list[str]:
    """Labels for round numbers on an axis. Each is exact, so no two are alike."""
    short = [plain(each) if abs(each) < 1e4 else next(_in_units(each), "") for each in values]
    short = [each.replace("-", "−") for each in short]
    rounded = [float(f"{each:.{4 if abs(each) < 1e4 else 3}g}") for each in values]
    if all(short) and all(
        math.isclose(*pair, rel_tol=1e-13) for pair in zip(values, rounded, strict=True)
    ):
        return short
    return [f"{each:z,.13g}".replace("-", "−") for each in values]


def counted(count: int, noun: str, width: int = 13) -> str:
    return f"{tally(count, width)} {noun}{'s' * (count != 1)}"


def percent(share: float) -> str:
    """Only certainty is shown as 0% or 100%."""
    if math.isnan(share):
        return "–"
    if 1e-9 < share < 0.005 or 0.995 <= share < 1 - 1e-9:
        return "<1%" if share < 0.5 else ">99%"
    return f"{share:z.0%}"
