"""Colours, as 0xRRGGBB. Greys are neutral, since tinted ones turn blue at 256 colours."""

from dataclasses import dataclass, replace
from functools import lru_cache

BOLD = 1 << 24
DEFAULT = 1 << 25
"""The terminal's own colour."""


@lru_cache(maxsize=4096)
def blend(under: int, over: int, share: float) -> int:
    channels = (((under >> k) & 255, (over >> k) & 255, k) for k in (16, 8, 0))
    return sum(round(a + (b - a) * share) << k for a, b, k in channels)


@dataclass(frozen=True)
class Palette:
    paper: int
    surface: int
    border: int
    dim: int
    text: int
    on_heat: int
    accent: int
    route: int
    danger: int
    danger_paper: int
    good: int
    wall: int
    glow: int
    heat: tuple[int, int, int]
    """Brightness rises or falls along it, so it reads without hue."""
    series: tuple[int, ...]

    @lru_cache(maxsize=16)  # noqa: B019 (palettes live for ever anyway)
    def tints(self, levels: int) -> list[int]:
        low, middle, high = self.heat
        shares = (2 * k / (levels - 1) for k in range(levels))
        return [blend(low, middle, s) if s < 1 else blend(middle, high, s - 1) for s in shares]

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
    heat=(0x161C3C, 0x17466E, 0x147A78),
    series=(0x56B4E9, 0xFFA23A, 0x3DD6A3, 0xE58FC4, 0xF0E442, 0xB0A4FF),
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
    glow=0x9A5CFF,
    heat=(0xF2F2FF, 0xBFE0F5, 0x7FCFC4),
    series=(0x0072B2, 0xC84F00, 0x00805C, 0xA8478A, 0x7A6A00, 0x5A48D0),
)
TERMINAL = replace(
    DARK,
    paper=DEFAULT,
    text=DEFAULT,
    dim=0x8A8A8A,
    border=0x808080,
    accent=0x2F8FE0,
    series=(0x2F8FE0, 0xE07800, 0x00A878, 0xCC79A7, 0xB0A000, 0x8878F0),
)
"""For output to a terminal whose background is unknown."""
