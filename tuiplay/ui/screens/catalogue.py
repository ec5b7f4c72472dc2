"""The menu of worlds, of algorithms or of figures."""

import re
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

from textual import events
from textual.content import Content

from tuiplay.render.canvas import Canvas
from tuiplay.render.palette import Palette
from tuiplay.ui.screens.dialogs import Menu


class Entry(NamedTuple):
    text: str
    heading: str
    about: str
    """More words to find it by."""


class Catalogue(Menu):
    """A long menu under headings, which typing narrows down."""

    def __init__(
        self,
        title: str,
        entries: Sequence[Entry],
        chosen: Callable[[int], None],
        start: int,
        preview: tuple[Palette, Callable[[Canvas, int], None]],
    ) -> None:
        super().__init__(title, [f" {each.text}" for each in entries], chosen, start, preview)
        self.entries, self.heading, self.start, self.typed = entries, title, start, ""
        self.box.border_subtitle = Content("type to search · ↑↓ pick · enter choose · esc cancel")
        self._narrow()

    def on_key(self, event: events.Key) -> None:
        if event.is_printable or event.key == "backspace":
            event.stop()
            self.typed = (
                self.typed + str(event.character) if event.is_printable else self.typed[:-1]
            )
            self._narrow()
            self.on_option_list_option_highlighted()

    def _narrow(self) -> None:
        wanted, entries = _plain(self.typed), self.entries
        found = [k for k, each in enumerate(entries) if _has(" ".join(each), wanted)]
        rows = list[int | str]()
        for heading, group in groupby(found, lambda k: entries[k].heading):
            rows += [*[heading] * bool(heading), *group]

        def distance(k: int) -> tuple[bool, bool, int]:
            name = entries[k].text
            return _plain(name) != wanted, not _has(name, wanted), k

        best = min(found, key=distance, default=None) if wanted else self.start
        self.show(rows or ["Nothing matches"], best)
        self.box.border_title = Content(self.heading + f": {self.typed}▏" * bool(self.typed))


def _plain(text: str) -> list[str]:
    return re.findall(
        r"\d+\.\d+|[^\W_]+", text.casefold().replace("λ", " lambda ").replace("σ", " sigma ")
    )


def _has(text: str, wanted: list[str]) -> bool:
    """Whether each word that is wanted begins one of its own."""
    words = _plain(text)
    return all(any(word.startswith(each) for word in words) for each in wanted)
