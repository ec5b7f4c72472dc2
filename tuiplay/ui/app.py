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
from textual.notifications import SeverityLevel
from textual.screen import Screen

from tuiplay.files import write_text
from tuiplay.render.palette import Palette
from tuiplay.rules.setup import command_for
from tuiplay.simulation.simulation import Simulation
from tuiplay.ui.looks import PALETTES, AsciiOnly, css, theme_of
from tuiplay.ui.screens.page import Page, key
from tuiplay.ui.state.session import REDO, UNDO, Session
from tuiplay.ui.widgets.bars import MODES

if TYPE_CHECKING:
    from tuiplay.ui.state.shelf import Shelf

NEED_FILES = ("save", "open", "picture", "reload")
VIEW_HELP = {
    "arrows": "Each state's greedy action, tinted by its highest Q-value",
    "Q-values": "The learned value of every action in every state",
    "state values": "What the learner believes each state is worth, under its target policy",
    "visits": "How many actions it has taken in each state",
    "best at this ε": "From the solver: the best policy for one who must explore this often",
    "true values": "From the solver: the values that this learner is heading for",
    "error": "Learned value less true value; the tint is the size of the error",
}


def _page(mode: str) -> type[Page]:
    """Imported when first needed, so that the first frame waits for one screen only."""
    module = importlib.import_module(f"tuiplay.ui.screens.{mode}")
    page: type[Page] = getattr(module, f"{mode.capitalize()}Screen")
    return page


def _screen(mode: str) -> Page:
    return _page(mode)()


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
        key(UNDO, "undo", "", "Undo a reset, a new seed or world, a lesson, or what was opened"),
        key(REDO, "redo", "", "Redo what was undone"),
        key("c", "copy_command", "", "Copy the equivalent command line"),
        key("p", "picture", "", "Save the screen as an SVG picture"),
        key("R", "reload", "", "Reload your own algorithm from its file"),
        key("t", "theme", "", "Switch between the dark and light themes"),
        key("colon", "command_palette", "menu", "Search every command", show=True),
        key("question_mark", "help", "help", "Show the help", show=True),
        key("q", "quit", "quit", "Quit. Ctrl-C does too", show=True),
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

    def tell(self, message: str, severity: SeverityLevel = "information") -> None:
        self.notify(
            message, severity=severity, timeout=8 if severity == "error" else 4, markup=False
        )

    def get_key_display(self, binding: Binding) -> str:
        """In words: many fonts lack the symbols."""
        plain = binding.key in ("enter", "backspace", "shift+tab")
        return binding.key if plain else super().get_key_display(binding)

    def key_words(self, binding: Binding) -> str:
        return " or ".join(
            self.get_key_display(binding.with_key(k))
            for k in binding.key.split(",")[:2]
            if k != "subtract"
        )

    def _keys_of(self, owner: type[Page] | App[None]) -> list[Binding]:
        described = [b for b in owner.BINDINGS if isinstance(b, Binding) and b.tooltip]
        return [binding for binding in described if self.offers(binding)]

    def offers(self, binding: Binding) -> bool:
        return not (self.session.served and binding.action in NEED_FILES)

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

    def play_command(self) -> str:
        frame = self.session.player.frame
        name = self.session.name_for_command(frame.setup.world)
        return command_for([frame.setup], name, frame.curve.episodes)

    def action_show(self, mode: str) -> None:
        self._leave_for(mode)
        self.switch_mode(mode)

    def _leave_for(self, mode: str) -> None:
        session = self.session
        with self.page.reporting():
            if mode != "play" and session.player.playing and session.player.speed > 10_000:
                session.player.pause()  # It would go on unseen, and take a core with it.
            if self.current_mode == "edit" != mode:
                session.apply_edits()
            elif self.current_mode == "play" != mode:
                session.catch_up()
        session.mode = mode

    def action_undo(self) -> None:
        with self.page.reporting():
            self.page.undo()
        self.page.wake()

    def action_redo(self) -> None:
        with self.page.reporting():
            self.page.redo()
        self.page.wake()

    def action_help(self) -> None:
        from tuiplay.ui.screens.dialogs import Help

        own, shared = (
            [(self.key_words(binding), binding.tooltip) for binding in self._keys_of(owner)]
            for owner in (type(self.page), self)
        )
        views = [(view, VIEW_HELP[view]) for view in self.page.VIEWS]
        rows = [*own, *[("", ""), ("", "The views:"), *views] * bool(views), ("", ""), *shared]
        self.push_screen(Help(self.page.ABOUT, rows, css(self.palette.accent)))

    def action_theme(self) -> None:
        self.theme = next(name for name in PALETTES if name != self.theme)
        self.page.redraw()

    def action_copy_command(self) -> None:
        with self.page.reporting():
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
        with self.page.reporting():
            self.session.reload_own()
            self.tell("Reloaded " + ", ".join(self.session.own_algorithms))
        self.page.wake()
