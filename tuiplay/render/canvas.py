"""A rectangle of characters to draw on.

Text written here is never read as markup, always stands out on its paper, and is never cut or
overwritten so as to leave part of a number.
"""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import numpy as np
from rich.cells import cell_len, get_character_cell_size
from rich.color import Color
from rich.segment import Segment
from rich.style import Style

from tuiplay.engine.storage import Array
from tuiplay.render.palette import BOLD, DEFAULT, Palette, legible
from tuiplay.render.words import NUMBER, clipped

Span = tuple[str, int]
"""Text and its ink."""

RIGHT_HALF = "\0"
_IN_NUMBERS = frozenset(map(ord, "0123456789-−+<>≈.,ekMGT%inf"))
_TEXT = re.compile(r"[^ \u2500-\u259f\u2800-\u28ff]")
"""Anything but lines, blocks and braille, which may be as faint as they like."""


def width_of(spans: Iterable[Span]) -> int:
    return sum(cell_len(text) for text, _ in spans)


def first_that_fits(choices: Iterable[Sequence[Span]], width: int) -> Sequence[Span]:
    return next((spans for spans in choices if width_of(spans) <= width), ())


class Canvas:
    def __init__(self, cells: Array, palette: Palette) -> None:
        self.cells, self.palette = cells, palette
        self.height, self.width = cells.shape[:2]
        self.glyph, self.ink, self.paper = cells[..., 0], cells[..., 1], cells[..., 2]

    @classmethod
    def blank(cls, width: int, height: int, palette: Palette) -> "Canvas":
        cells = np.empty((max(0, height), max(0, width), 3), np.uint32)
        cells[:] = ord(" "), palette.text, palette.paper
        return cls(cells, palette)

    def part(self, x: int, y: int, width: int, height: int) -> "Canvas":
        """A window onto the same cells."""
        rows = slice(max(0, y), max(0, y + height))
        return Canvas(self.cells[rows, max(0, x) : max(0, x + width)], self.palette)

    def write(self, x: int, y: int, text: str, ink: int, paper: int | None = None) -> int:
        """Returns where the whole text would end. A cut shows as an ellipsis."""
        codes = _codes(text)
        if x >= 0:
            self._set(x, y, _within(codes, self.width - x), ink, paper)
        return x + len(codes)

    def _set(self, x: int, y: int, codes: Array, ink: int, paper: int | None = None) -> None:
        if 0 <= y < self.height and (end := x + len(codes)) > x:
            if self.glyph.item(y, x) in _IN_NUMBERS or self.glyph.item(y, end - 1) in _IN_NUMBERS:
                self._clear_numbers(y, x, end)
            self.glyph[y, x:end], self.ink[y, x:end] = codes, ink
            if paper is not None:
                self.paper[y, x:end] = paper

    def _clear_numbers(self, y: int, start: int, end: int) -> None:
        """Those that are about to be overwritten, so that no stump of one is left."""
        for number in NUMBER.finditer(_text(self.glyph[y])):
            if number.start() < end and start < number.end():
                self.glyph[y, number.start() : number.end()] = ord(" ")

    def put(self, x: Array, y: Array, glyph: Array | int, ink: Array | int) -> None:
        """Many single characters at once. They must lie on the canvas."""
        self.glyph[y, x], self.ink[y, x] = glyph, ink

    def write_all(self, x: Array, y: Array, texts: list[str], inks: Array, align: int = 0) -> None:
        """Many short texts at once, which end at x (`align` −1), centre on it (0) or start (1).

        One that would run off the canvas is left out.
        """
        lengths = np.fromiter(map(len, texts), int, len(texts))
        starts = x - (lengths - 1, lengths // 2, 0)[align + 1]
        whole = ((starts >= 0) & (starts + lengths <= self.width)).repeat(lengths)
        columns = (starts + lengths - lengths.cumsum()).repeat(lengths) + np.arange(len(whole))
        glyphs = np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32)
        rows, inks = y.repeat(lengths), inks.repeat(lengths)
        self.put(columns[whole], rows[whole], glyphs[whole], inks[whole])

    def spans(self, x: int, y: int, spans: Iterable[Span]) -> int:
        """Like `write`, for one text in several inks."""
        parts = [(_codes(text), ink) for text, ink in spans]
        after = x + sum(len(codes) for codes, _ in parts)
        if parts and after > self.width:
            kept = _within(np.concatenate([codes for codes, _ in parts]), self.width - x)
            for k, (codes, ink) in enumerate(parts):
                parts[k], kept = (kept[: len(codes)], ink), kept[len(codes) :]
        for codes, ink in parts if x >= 0 else ():
            self._set(x, y, codes, ink)
            x += len(codes)
        return after

    def right(self, y: int, spans: Sequence[Span], margin: int = 0) -> None:
        self.spans(max(0, self.width - margin - width_of(spans)), y, spans)

    def centre(self, y: int, spans: Sequence[Span]) -> None:
        self.spans(max(0, (self.width - width_of(spans)) // 2), y, spans)

    def paragraph(self, y: int, text: str, ink: int) -> int:
        """Wrapped to the width. Returns the next free row."""
        lines = _wrapped(text, max(1, self.width))
        for k, line in enumerate(lines):
            # The last row takes all the rest, so that it shows where it is cut.
            self.spans(0, y, [(" ".join(lines[k:]) if y == self.height - 1 else line, ink)])
            y += 1
        return y

    def whole_paragraph(self, choices: Iterable[str], ink: int) -> None:
        """The first that fits: better none than half a sentence."""
        fitting = (t for t in choices if len(_wrapped(t, max(1, self.width))) <= self.height)
        self.paragraph(0, next(fitting, ""), ink)

    def frame(
        self, title: str | Sequence[Span] = (), footing: Sequence[Span] = (), ink: int | None = None
    ) -> "Canvas":
        """Draws a border, and returns the inside."""
        if self.width < 4 or self.height < 2:
            return self.part(0, 0, 0, 0)
        title = [(title, self.palette.strong)] if isinstance(title, str) else title
        ink, line = self.palette.border if ink is None else ink, "─" * (self.width - 2)
        self.write(0, 0, f"╭{line}╮", ink)
        self.write(0, self.height - 1, f"╰{line}╯", ink)
        for edge in (0, -1):
            self.glyph[1:-1, edge], self.ink[1:-1, edge] = ord("│"), ink
        for y, spans in ((0, title), (self.height - 1, footing)):
            if spans:
                self.part(1, y, self.width - 2, 1).spans(0, 0, [(" ", ink), *spans, (" ", ink)])
        return self.part(1, 1, self.width - 2, self.height - 2)

    def inset(self) -> "Canvas":
        return self.part(1, 0, self.width - 2, self.height)

    def row(self, y: int) -> tuple[Segment, ...]:
        return _segments(self.cells[y].tobytes())

    def __rich_console__(self, *_: object) -> Iterator[Segment]:
        for y in range(self.height):
            yield from self.row(y)
            yield Segment.line()

    def __str__(self) -> str:
        return "\n".join("".join(each.text for each in self.row(y)) for y in range(self.height))


def _wrapped(text: str, width: int) -> list[str]:
    """A word longer than a line, such as a path, is broken unless it is a number."""
    breakable = not any(len(number) > width for number in NUMBER.findall(text))
    return textwrap.wrap(text, width, break_long_words=breakable, break_on_hyphens=False)


def _within(codes: Array, width: int) -> Array:
    if len(codes) <= width:
        return codes
    return np.frombuffer(clipped(_text(codes), width).encode("utf-32-le"), np.uint32)


def _text(codes: Array) -> str:
    return codes.tobytes().decode("utf-32-le")


@lru_cache(maxsize=4096)
def _codes(text: str) -> Array:
    """One code for each terminal cell."""
    if not (text.isascii() and text.isprintable()):
        shown = (c if c.isprintable() else " " * c.isspace() for c in text)
        sizes = ((c, get_character_cell_size(c)) for c in "".join(shown))
        text = "".join((c + RIGHT_HALF)[:size] for c, size in sizes)
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


@lru_cache(maxsize=4096)
def style_of(ink: int, paper: int, lettered: bool) -> Style:
    ink = legible(ink, paper) if lettered else ink

    def colour(code: int) -> Color | None:
        return None if code & DEFAULT else Color.from_rgb(*(code & 0xFFFFFF).to_bytes(3))

    return Style(color=colour(ink), bgcolor=colour(paper), bold=bool(ink & BOLD) or None)


@lru_cache(maxsize=1024)
def _segments(row: bytes) -> tuple[Segment, ...]:
    glyph, ink, paper = np.frombuffer(row, np.uint32).reshape(-1, 3).T
    if not len(glyph):
        return ()
    # A blank takes the ink to its left, which makes for fewer, longer segments.
    ink = ink[np.maximum.accumulate(np.where(glyph == ord(" "), 0, np.arange(len(glyph))))]
    text = _text(glyph)
    starts = [0, *(np.flatnonzero((ink[1:] != ink[:-1]) | (paper[1:] != paper[:-1])) + 1).tolist()]
    runs = zip(
        starts, [*starts[1:], len(text)], ink[starts].tolist(), paper[starts].tolist(), strict=True
    )
    shown = _whole if RIGHT_HALF in text or cell_len(text) != len(text) else str
    return tuple(
        Segment(shown(text[a:b]), style_of(i, p, bool(_TEXT.search(text, a, b))))
        for a, b, i, p in runs
    )


def _whole(text: str) -> str:
    """Join the halves of wide characters, and blank any that was cut in two."""
    kept, k = [], 0
    while k < len(text):
        wide = get_character_cell_size(text[k]) == 2
        intact = wide and text[k + 1 : k + 2] == RIGHT_HALF
        kept.append(text[k] if intact or not (wide or text[k] == RIGHT_HALF) else " ")
        k += 1 + intact
    return "".join(kept)
