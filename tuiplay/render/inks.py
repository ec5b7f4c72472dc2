"""Picking out the target and the result in an update's sum."""

import re

from tuiplay.render.canvas import Span
from tuiplay.render.palette import BOLD, Palette

TARGET_AND_RESULT = re.compile(r"(?<=\[ )(.+)(?= − \S+ \])|(?<== )(−?\d\S*)(?=$|  )")


def highlighted(line: str, palette: Palette) -> list[Span]:
    inks = (palette.text, palette.accent | BOLD, palette.strong)
    parts = TARGET_AND_RESULT.split(line)
    return [(text, inks[k % 3]) for k, text in enumerate(parts) if text]
