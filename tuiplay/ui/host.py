"""What an app of our pages does whatever they show: themes, help, the menu, and ending cleanly."""

import asyncio
import os
import signal
import warnings
from collections.abc import Generator, Iterable, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any

from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.filter import LineFilter
from textual.screen import Screen

from tuiplay.engine.compile import resting
from tuiplay.files import write_text
from tuiplay.ui.looks import PALETTES, AsciiOnly, css, theme_of
from tuiplay.ui.screens.page import Page, key
from tuiplay.ui.shell import Shell

KEY_SECONDS = 0.025
"""Enough to draw what a key has done, and less than the time until a held key repeats."""
LAST_KEYS: list[BindingType] = [
    key("t", "theme", "", "Switch between the dark and light themes"),
    key("colon", "command_palette", "menu", "Search every command"),
    key("question_mark", "help", "help", "Show the help"),
    key("q", "quit", "quit", "Quit. Ctrl-C does too"),
    Binding("ctrl+c", "quit", show=False, priority=True),
]


class Host(Shell):
    TITLE = "tuiplay"
    CSS_PATH = "app.tcss"

    def __init__(self, light: bool, ascii: bool) -> None:
        self._ascii: list[LineFilter] = [AsciiOnly()] if ascii else []
        super().__init__()
        self._show_warning = warnings.showwarning
        for name, palette in PALETTES.items():
            self.register_theme(theme_of(name, palette))
        self.theme = list(PALETTES)[light]
        self._themes_shown = {self.theme}
        self.stylesheet.set_variables(self.get_css_variables())

    def refresh_css(self, animate: bool = True) -> None:
        """Only a new theme changes it. Textual would parse it twice more for each new page."""
        self._themes_shown.add(self.theme)
        if len(self._themes_shown) > 1:
            super().refresh_css(animate)

    def get_css_variables(self) -> dict[str, str]:
        """Textual would also work out those of its own theme, which is never shown."""
        return super().get_css_variables() if self.theme in PALETTES else {}

    @contextmanager
    def batch_update(self) -> Generator[None, None, None]:
        """A page is whole when it is first laid out. Textual would throw that frame away."""
        with super().batch_update() if self.started else nullcontext():
            yield

    def on_ready(self) -> None:
        self.started = True

    @property
    def page(self) -> Page:
        page = self.screen_stack[0]
        assert isinstance(page, Page)
        return page

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), *self._ascii]

    def on_load(self) -> None:
        if os.name == "posix" and not self.is_headless:  # Being killed must not spoil the terminal.
            for stop in (signal.SIGTERM, signal.SIGINT):
                asyncio.get_running_loop().add_signal_handler(stop, self.exit)
            signal.signal(signal.SIGHUP, self._hung_up)
        warnings.showwarning = lambda message, *_, **__: self.tell(str(message), "warning")

    def on_unmount(self) -> None:
        warnings.showwarning = self._show_warning

    def put_away(self) -> None:
        """What must be done even if the terminal has gone."""

    def _hung_up(self, *_: object) -> None:
        """There is no terminal to restore, and Textual would wait for ever to write to it."""
        self.put_away()
        os._exit(128 + signal.SIGHUP)

    async def run_action(self, *arguments: Any, **options: Any) -> bool:
        """Whatever an action refuses is told, and whatever it changes is drawn."""
        screen, handled = self.screen, True
        resting.hold_back(KEY_SECONDS)
        with self.reporting():
            handled = await super().run_action(*arguments, **options)
        if isinstance(screen, Page) and screen.is_active:
            screen.wake()
        return handled

    def _keys_of(self, owner: type[Page] | App[None]) -> list[Binding]:
        described = [b for b in owner.BINDINGS if isinstance(b, Binding) and b.tooltip]
        return [binding for binding in described if self.offers(binding)]

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for binding in self._keys_of(self):
            if binding.action != "command_palette":
                run = partial(self.run_action, binding.action)
                yield SystemCommand(binding.tooltip, self.key_words(binding), run)

    def action_help(self) -> None:
        from tuiplay.ui.screens.dialogs import Help

        own, shared = (
            [(self.key_words(binding), binding.tooltip) for binding in self._keys_of(owner)]
            for owner in (type(self.page), self)
        )
        views = self.page.view_help()
        rows = [*own, *[("", ""), ("", "The views:"), *views] * bool(views), ("", ""), *shared]
        self.push_screen(Help(self.page.about, rows, css(self.palette.accent)))

    def action_theme(self) -> None:
        self.theme = next(name for name in PALETTES if name != self.theme)

    def action_picture(self) -> None:
        from tuiplay.ui.screens.files import ask_to_save

        picture = self.export_screenshot()
        ask_to_save(
            self.page, "Save the screen", "tuiplay.svg", lambda path: write_text(path, picture)
        )
