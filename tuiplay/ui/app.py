"""The app: five screens over one session, and the keys that work on all of them."""

import asyncio
import importlib
import os
import signal
import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, ClassVar

from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.filter import LineFilter
from textual.notifications import SeverityLevel
from textual.screen import Screen

from tuiplay.files import write_text
from tuiplay.render.palette import Palette
from tuiplay.simulation.setups import command_for
from tuiplay.simulation.simulation import Simulation
from tuiplay.ui.looks import PALETTES, AsciiOnly, css, theme_of
from tuiplay.ui.screens.page import Page, key
from tuiplay.ui.state.session import Session
from tuiplay.ui.widgets.bars import MODES


def _screen(mode: str) -> Screen[Any]:
    """Imported when first shown, so that the first frame waits for one screen only."""
    module = importlib.import_module(f"tuiplay.ui.screens.{mode}")
    screen: Screen[Any] = getattr(module, f"{mode.capitalize()}Screen")()
    return screen


class Playground(App[None]):
    TITLE = "tuiplay"
    CSS_PATH = "app.tcss"
    MODES: ClassVar[dict[str, str | Callable[[], Screen[Any]]]] = {
        mode: partial(_screen, mode) for mode in MODES
    }
    BINDINGS: ClassVar[list[BindingType]] = [
        *(
            key(str(k), f"show('{mode}')", "", f"Go to {mode.capitalize()}")
            for k, mode in enumerate(MODES, 1)
        ),
        key("c", "copy_command", "", "Copy the equivalent command line"),
        key("p", "picture", "", "Save the screen as an SVG picture"),
        key("R", "reload", "", "Reload your own algorithm from its file"),
        key("t", "theme", "", "Switch between the dark and light themes"),
        key("colon", "command_palette", "menu", "Search every command", show=True),
        key("question_mark", "help", "help", "Show the help", show=True),
        key("q,ctrl+c", "quit", "quit", "Quit", show=True),
    ]

    def __init__(
        self,
        simulation: Simulation | None = None,
        *,
        playing: bool = False,
        lesson: str | None = None,
        light: bool = False,
        ascii: bool = False,
        served: bool = False,
    ) -> None:
        self._ascii: list[LineFilter] = [AsciiOnly()] if ascii else []
        self.DEFAULT_MODE = "play" if lesson is None else "learn"  # type: ignore[misc]
        super().__init__()
        self._show_warning = warnings.showwarning
        self.session = Session(simulation or Simulation(), served)
        for name, palette in PALETTES.items():
            self.register_theme(theme_of(name, palette))
        self.theme = list(PALETTES)[light]
        if playing:
            self.session.player.play()
        if lesson:
            self.session.course.begin(lesson)

    @property
    def palette(self) -> Palette:
        return PALETTES[self.theme]

    @property
    def page(self) -> Page:
        page = self.screen_stack[0]
        assert isinstance(page, Page)
        return page

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), *self._ascii]

    def on_mount(self) -> None:
        if os.name == "posix" and not self.is_headless:  # Being killed must not spoil the terminal.
            for stop in (signal.SIGTERM, signal.SIGINT):
                asyncio.get_running_loop().add_signal_handler(stop, self.exit)
        warnings.showwarning = lambda message, *_, **__: self.tell(str(message), "warning")

    def on_unmount(self) -> None:
        warnings.showwarning = self._show_warning
        self.session.close()

    def tell(self, message: str, severity: SeverityLevel = "information") -> None:
        self.notify(
            message, severity=severity, timeout=8 if severity == "error" else 4, markup=False
        )

    def get_key_display(self, binding: Binding) -> str:
        """In words: many fonts lack the symbols."""
        plain = binding.key in ("enter", "backspace", "shift+tab", "ctrl+c")
        return binding.key if plain else super().get_key_display(binding)

    def key_words(self, binding: Binding) -> str:
        return " or ".join(
            self.get_key_display(binding.with_key(k)) for k in binding.key.split(",")[:2]
        )

    def _described(self) -> list[tuple[Binding, Screen[Any] | App[None]]]:
        owners: tuple[Any, ...] = (self.page, self)
        return [(b, o) for o in owners for b in o.BINDINGS if isinstance(b, Binding) and b.tooltip]

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for binding, owner in self._described():
            if binding.action != "command_palette":
                run = partial(self.run_action, binding.action, owner)
                yield SystemCommand(binding.tooltip, self.key_words(binding), run)

    def play_command(self) -> str:
        with self.session.player.held() as simulation:
            setup, episodes = simulation.setup, simulation.episodes
        return command_for([setup], self.session.name_for_command(setup.world), episodes)

    def action_show(self, mode: str) -> None:
        if mode != "play" and self.session.player.playing and self.session.player.speed > 10_000:
            self.session.player.pause()  # It would go on unseen, and take a core with it.
        self.switch_mode(mode)

    def action_help(self) -> None:
        from tuiplay.ui.screens.dialogs import Help

        keys = [(self.key_words(binding), binding.tooltip) for binding, _ in self._described()]
        self.push_screen(Help(self.page.ABOUT, keys, css(self.palette.route)))

    def action_theme(self) -> None:
        self.theme = next(name for name in PALETTES if name != self.theme)
        self.page.redraw()

    def action_copy_command(self) -> None:
        with self.page.reporting():
            self.copy_to_clipboard(command := self.page.command())
            self.tell(f"Copied: {command}")

    def action_picture(self) -> None:
        from tuiplay.ui.screens.files import ask_to_save

        picture = self.export_screenshot()
        ask_to_save(
            self.page, "Save the screen", "tuiplay.svg", lambda path: write_text(path, picture)
        )

    def action_reload(self) -> None:
        with self.page.reporting():
            self.session.reload_own()
            self.tell("Reloaded " + ", ".join(self.session.own_algorithms))
        self.page.wake()

    async def action_quit(self) -> None:
        from tuiplay.ui.screens.dialogs import confirmation

        if self.session.unsaved_world:
            self.push_screen(
                confirmation(
                    "The edited world is not saved",
                    "Stay: S on the Edit screen saves it",
                    "Quit and lose it",
                    self.exit,
                )
            )
        else:
            self.exit()
