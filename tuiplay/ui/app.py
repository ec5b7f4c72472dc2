"""The app: five screens over one session, and the keys that work on all of them."""

import asyncio
import importlib
import os
import signal
import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.filter import LineFilter
from textual.screen import Screen

from tuiplay.files import write_text
from tuiplay.simulation.simulation import Simulation
from tuiplay.ui.looks import PALETTES, AsciiOnly, css, theme_of
from tuiplay.ui.screens.page import Page, key
from tuiplay.ui.shell import Shell
from tuiplay.ui.state.session import REDO, UNDO, Session
from tuiplay.ui.widgets.bars import MODES

if TYPE_CHECKING:
    from tuiplay.ui.state.shelf import Shelf


def _page(mode: str) -> type[Page]:
    """Imported when first needed, so that the first frame waits for one screen only."""
    module = importlib.import_module(f"tuiplay.ui.screens.{mode}")
    page: type[Page] = getattr(module, f"{mode.capitalize()}Screen")
    return page


def _screen(mode: str) -> Page:
    return _page(mode)()


class Playground(Shell):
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
        key(UNDO, "undo", "", "Undo a reset, a new seed or world, a lesson, or what was opened"),
        key(REDO, "redo", "", "Redo what was undone"),
        key("c", "copy_command", "", "Copy the equivalent command line"),
        key("p", "picture", "", "Save the screen as an SVG picture"),
        key("R", "reload", "", "Reload your own algorithm from its file"),
        key("t", "theme", "", "Switch between the dark and light themes"),
        key("colon", "command_palette", "menu", "Search every command"),
        key("question_mark", "help", "help", "Show the help"),
        key("q", "quit", "quit", "Quit. Ctrl-C does too"),
        Binding("ctrl+c", "quit", show=False, priority=True),
    ]

    def __init__(
        self,
        source: Simulation | Session | None = None,
        *,
        shelf: "Shelf | None" = None,
        playing: bool = False,
        lesson: str | None = None,
        light: bool = False,
        ascii: bool = False,
        served: bool = False,
    ) -> None:
        self._ascii: list[LineFilter] = [AsciiOnly()] if ascii else []
        session = source if isinstance(source, Session) else Session(source or Simulation(), served)
        session.mode = "learn" if lesson is not None else session.mode
        self.DEFAULT_MODE = session.mode if session.mode in MODES else "play"  # type: ignore[misc]
        super().__init__()
        self._show_warning = warnings.showwarning
        self.session, self._shelf = session, shelf
        if shelf:
            shelf.watch(session)
        for name, palette in PALETTES.items():
            self.register_theme(theme_of(name, palette))
        self.theme = list(PALETTES)[light]
        if playing:
            self.session.player.play()
        if lesson:
            self.course.begin(lesson)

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
            signal.signal(signal.SIGHUP, self._hung_up)
        warnings.showwarning = lambda message, *_, **__: self.tell(str(message), "warning")

    def _hung_up(self, *_: object) -> None:
        """There is no terminal to restore, and Textual would wait for ever to write to it."""
        if self._shelf:
            self._shelf.put_away().join()
        os._exit(128 + signal.SIGHUP)

    def exit(self, *arguments: Any, **options: Any) -> None:
        if self._shelf:
            self._shelf.put_away()
        super().exit(*arguments, **options)

    def on_unmount(self) -> None:
        warnings.showwarning = self._show_warning
        self.session.close()

    async def run_action(self, *arguments: Any, **options: Any) -> bool:
        """Whatever an action refuses is told, and whatever it changes is drawn."""
        screen, handled = self.screen, True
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
        for mode in MODES:
            here = mode == self.current_mode
            for binding in self._keys_of(_page(mode)):
                name = binding.tooltip if here else f"{mode.capitalize()}: {binding.tooltip}"
                go = partial(self._run_in, mode, binding.action)
                yield SystemCommand(name, self.key_words(binding), go, discover=here)

    async def _run_in(self, mode: str, action: str) -> None:
        self._leave_for(mode)
        await self.switch_mode(mode)
        self.page.wake()
        await self.run_action(action, self.page)

    def action_undo(self) -> None:
        self.page.undo()

    def action_redo(self) -> None:
        self.page.redo()

    def action_help(self) -> None:
        from tuiplay.ui.screens.dialogs import Help

        own, shared = (
            [(self.key_words(binding), binding.tooltip) for binding in self._keys_of(owner)]
            for owner in (type(self.page), self)
        )
        views = self.page.view_help()
        rows = [*own, *[("", ""), ("", "The views:"), *views] * bool(views), ("", ""), *shared]
        self.push_screen(Help(self.page.ABOUT, rows, css(self.palette.accent)))

    def action_theme(self) -> None:
        self.theme = next(name for name in PALETTES if name != self.theme)

    def action_copy_command(self) -> None:
        command = self.page.command()
        if not self.session.served:
            self.copy_to_clipboard(command)
        # A terminal never says whether it took the text, and a browser's does not take it.
        how = "The command" if self.session.served else "Offered to the terminal's clipboard"
        self.notify(f"{how}:\n{command}", timeout=12, markup=False)

    def action_picture(self) -> None:
        from tuiplay.ui.screens.files import ask_to_save

        picture = self.export_screenshot()
        ask_to_save(
            self.page, "Save the screen", "tuiplay.svg", lambda path: write_text(path, picture)
        )

    def action_reload(self) -> None:
        self.session.reload_own()
        self.tell("Reloaded " + ", ".join(self.session.own_algorithms))
