"""Themes, and the ASCII mode."""

from rich.cells import cell_len
from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter
from textual.theme import Theme

from tuiplay.render.glyphs import to_ascii
from tuiplay.render.palette import DARK, LIGHT, Palette

PALETTES = {"tuiplay-dark": DARK, "tuiplay-light": LIGHT}


def css(colour: int) -> str:
    return f"#{colour:06x}"


def theme_of(name: str, palette: Palette) -> Theme:
    return Theme(
        name,
        primary=css(palette.accent),
        accent=css(palette.accent),
        warning=css(palette.danger),
        error=css(palette.danger),
        success=css(palette.good),
        foreground=css(palette.text),
        background=css(palette.paper),
        surface=css(palette.surface),
        panel=css(palette.surface),
        dark=palette is DARK,
        variables={"block-cursor-foreground": css(palette.paper)},
    )


class AsciiOnly(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [segment._replace(text=_ascii(segment.text)) for segment in segments]


def _ascii(text: str) -> str:
    text = to_ascii(text)
    return (
        text if text.isascii() else "".join(c if c.isascii() else "?" * cell_len(c) for c in text)
    )
