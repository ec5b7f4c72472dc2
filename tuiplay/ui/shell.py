"""What every screen needs of the app: the session, colours, messages and the other screens."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from textual.app import App
from textual.binding import Binding
from textual.notifications import SeverityLevel

from tuiplay.render.palette import Palette
from tuiplay.ui.looks import PALETTES
from tuiplay.ui.state.session import Session

if TYPE_CHECKING:
    from tuiplay.ui.state.course import Course

NEED_FILES = ("save", "open", "picture", "reload")


class Shell(App[None]):
    session: Session
    started = False

    @cached_property
    def course(self) -> "Course":
        from tuiplay.ui.state.course import Course

        return Course(self.session)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Bad input, or an error in a user's algorithm, is a message and not the end."""
        try:
            yield
        except (ValueError, OSError) as error:
            self.tell(str(error), "error")

    @property
    def palette(self) -> Palette:
        return PALETTES[self.theme]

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

    def offers(self, binding: Binding) -> bool:
        return not (self.session.served and binding.action in NEED_FILES)

    def action_show(self, mode: str) -> None:
        self._leave_for(mode)
        self.switch_mode(mode)

    def _leave_for(self, mode: str) -> None:
        session = self.session
        with self.reporting():
            if mode != "play" and session.player.playing and session.player.speed > 10_000:
                session.player.pause()  # It would go on unseen, and take a core with it.
            if self.current_mode == "edit" != mode:
                session.apply_edits()
            elif self.current_mode == "play" != mode:
                session.catch_up()
        session.mode = mode
