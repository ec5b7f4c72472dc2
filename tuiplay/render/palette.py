"""Colours, as 0xRRGGBB. Greys are neutral, since tinted ones turn blue at 256 colours."""

from functools import lru_cache
from typing import NamedTuple

BOLD = 1 << 24
DEFAULT = 1 << 25
"""The terminal's own colour."""
BLACK, WHITE = 0x000000, 0xFFFFFF
LEAST_CONTRAST = 4.5
"""What WCAG asks of text."""


@lru_cache(maxsize=4096)
def blend(under: int, over: int, share: float) -> int:
    channels = (((under >> k) & 255, (over >> k) & 255, k) for k in (16, 8, 0))
    return sum(round(a + (b - a) * share) << k for a, b, k in channels)


@lru_cache(maxsize=4096)
def _brightness(colour: int) -> float:
    """WCAG's contrast is the ratio of two of these."""
    channels = (c / 255 for c in (colour & WHITE).to_bytes(3))
    r, g, b = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
    return float(0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05)


def _contrast(one: int, other: int) -> float:
    return max(ratio := _brightness(one) / _brightness(other), 1 / ratio)


def legible(ink: int, paper: int) -> int:
    """`ink`, made just as much lighter or darker as text on `paper` needs.

    The terminal's own paper may be black or white, so there it has to stand out on both.
    """
    if ink & paper & DEFAULT:
        return ink
    papers = (BLACK, WHITE) if paper & DEFAULT else (paper,)
    worst = min(papers, key=lambda each: _contrast(ink, each))
    pole = max(BLACK, WHITE, key=lambda each: _contrast(each, worst))
    steps = 255 if paper & DEFAULT else 16  # Few shades stand out on both.
    shades = (blend(ink, pole, k / steps) for k in range(steps + 1))
    good = (s for s in shades if all(_contrast(s, each) >= LEAST_CONTRAST for each in papers))
    return next(good) | ink & BOLD


@lru_cache(maxsize=32)
def _ramp(stops: tuple[int, ...], levels: int) -> list[int]:
    """So many colours, evenly along the line through these."""
    steps = (divmod((len(stops) - 1) * k / (levels - 1), 1) for k in range(levels - 1))
    return [*(blend(stops[int(k)], stops[int(k) + 1], share) for k, share in steps), stops[-1]]


class Palette(NamedTuple):
    paper: int
    surface: int
    border: int
    dim: int
    text: int
    on_heat: int
    accent: int
    """Keys, and whatever is selected."""
    route: int
    """Orange is the greedy route, and nothing else."""
    danger: int
    danger_paper: int
    good: int
    wall: int
    glow: int
    glow_paper: int
    heat: tuple[int, int, int]
    """Brightness rises or falls along it, so it reads without hue."""
    series: tuple[int, ...]

    @property
    def strong(self) -> int:
        return self.text | BOLD

    def tints(self, levels: int) -> list[int]:
        return _ramp(self.heat, levels)

    def vivid_tints(self, levels: int) -> list[int]:
        """They go on beyond the usual ones, for charts whose tints must do without numbers."""
        return _ramp((*self.heat, blend(self.heat[-1], self.good, 0.55)), levels)

    def colour(self, index: int) -> int:
        return self.series[index % len(self.series)]


DARK = Palette(
    paper=0x121212,
    surface=0x222222,
    border=0x4E4E4E,
    dim=0x9A9A9A,
    text=0xE4E4E4,
    on_heat=0xEEEEEE,
    accent=0x5FB4FF,
    route=0xFFC247,
    danger=0xFF7A6B,
    danger_paper=0x3F1414,
    good=0x6EE7A8,
    wall=0x626262,
    glow=0xB48CFF,
    glow_paper=0x6A35B8,
    heat=(0x141833, 0x153D63, 0x0E5F5E),
    series=(0x56B4E9, 0xB0DC50, 0xF58AC8, 0x3DD6C0, 0xB0A4FF, 0xC6C6C6),
)
LIGHT = Palette(
    paper=0xFAFAFA,
    surface=0xE8E8E8,
    border=0xB2B2B2,
    dim=0x666666,
    text=0x1C1C1C,
    on_heat=0x1C1C1C,
    accent=0x005FAF,
    route=0xA33C00,
    danger=0xC01818,
    danger_paper=0xFFD7D2,
    good=0x00683A,
    wall=0x767676,
    glow=0x7A35E0,
    glow_paper=0xDDBFFF,
    heat=(0xF6F6FF, 0xC8E5F7, 0x8FDDD0),
    series=(0x0072B2, 0x4D7A00, 0xB8308A, 0x007A78, 0x5A48D0, 0x4E4E4E),
)
TERMINAL = DARK._replace(
    paper=DEFAULT,
    text=DEFAULT,
    dim=DEFAULT,
    border=0x808080,
    accent=0x2F8FE0,
    series=(0x2F8FE0, 0x66A010, 0xD860A8, 0x00A098, 0x8878F0, 0x8A8A8A),
)
"""For output to a terminal whose background is unknown."""
