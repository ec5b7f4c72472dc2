"""The app: five screens over one session, and the keys that work on all of them."""

import importlib
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

from textual.app import SystemCommand
from textual.binding import BindingType
from textual.screen import Screen

from tuiplay.simulation.simulation import Simulation
from tuiplay.ui.host import LAST_KEYS, Host
from tuiplay.ui.screens.page import Page, key
from tuiplay.ui.state.session import REDO, UNDO, Session
from tuiplay.ui.widgets.bars import MODES

if TYPE_CHECKING:
    from tuiplay.lessons.lesson import Lesson
    from tuiplay.ui.state.shelf import Shelf


def _page(mode: str) -> type[Page]:
    """Imported when first needed, so that the first frame waits for one screen only."""
    module = importlib.import_module(f"tuiplay.ui.screens.{mode}")
    page: type[Page] = getattr(module, f"{mode.capitalize()}Screen")
    return page


def _screen(mode: str) -> Page:
    return _page(mode)()


class Playground(Host):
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
        *LAST_KEYS,
    ]

    def __init__(
        self,
        source: Simulation | Session | None = None,
        *,
        shelf: "Shelf | None" = None,
        playing: bool = False,
        lesson: "Lesson | str | None" = None,
        light: bool = False,
        ascii: bool = False,
        served: bool = False,
    ) -> None:
        session = source if isinstance(source, Session) else Session(source or Simulation(), served)
        session.mode = "learn" if lesson is not None else session.mode
        self.DEFAULT_MODE = session.mode if session.mode in MODES else "play"  # type: ignore[misc]
        super().__init__(light, ascii)
        self.session, self._shelf = session, shelf
        if shelf:
            shelf.watch(session)
        if playing:
            self.session.player.play()
        if lesson:
            self.course.begin(lesson)

    def put_away(self) -> None:
        if self._shelf:
            self._shelf.put_away().join()

    def exit(self, *arguments: Any, **options: Any) -> None:
        if self._shelf:
            self._shelf.put_away()
        super().exit(*arguments, **options)

    def on_unmount(self) -> None:
        self.session.close()

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        yield from super().get_system_commands(screen)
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

    def action_copy_command(self) -> None:
        command = self.page.command()
        if not self.session.served:
            self.copy_to_clipboard(command)
        # A terminal never says whether it took the text, and a browser's does not take it.
        how = "The command" if self.session.served else "Offered to the terminal's clipboard"
        self.notify(f"{how}:\n{command}", timeout=12, markup=False)

    def action_reload(self) -> None:
        self.session.reload_own()
        self.tell("Reloaded " + ", ".join(self.session.own_algorithms))
