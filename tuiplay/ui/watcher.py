"""The app of `tuiplay watch`. It is apart from the playground, which can run no script."""

from collections.abc import Callable
from typing import ClassVar

from textual.binding import Binding, BindingType

from tuiplay.ui.host import LAST_KEYS, Host
from tuiplay.ui.screens.page import key
from tuiplay.ui.screens.watch import WatchScreen
from tuiplay.watching.script import Script


class Watcher(Host):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("p", "picture", "", "Save the screen as an SVG picture"),
        *LAST_KEYS,
    ]

    def __init__(self, start: Callable[[], Script], light: bool = False, ascii: bool = False):
        super().__init__(light, ascii)
        self._page = WatchScreen(start(), start)

    def get_default_screen(self) -> WatchScreen:
        return self._page

    @property
    def script(self) -> Script:
        return self._page.script

    def offers(self, binding: Binding) -> bool:
        return True

    def action_show(self, mode: str) -> None:
        """There is no other screen."""

    def put_away(self) -> None:
        self.script.close()

    def on_unmount(self) -> None:
        self.put_away()
