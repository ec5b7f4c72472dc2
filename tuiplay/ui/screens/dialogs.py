"""Small modal screens: type something, confirm, choose, and help."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar

from rich.table import Table
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, Static
from textual.widgets.option_list import Option

from tuiplay.render.canvas import Canvas
from tuiplay.render.palette import Palette
from tuiplay.ui.aside import aside
from tuiplay.ui.shell import Shell
from tuiplay.ui.widgets.picture import Picture


class Dialog(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "close", "close"),
        Binding("q", "app.quit", "quit"),
    ]
    app: Shell

    def __init__(self, title: str, hint: str) -> None:
        super().__init__()
        self.box = Vertical(id="box")
        self.box.border_title, self.box.border_subtitle = Content(title), Content(hint)

    def action_close(self) -> None:
        if self.is_active:
            self.dismiss()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if not self.box.region.contains(event.screen_x, event.screen_y):
            self.action_close()


class Prompt(Dialog):
    """Stays open, with the reason, until `accept` takes the text without an error.

    `load` is for slow work on the text, off the UI's thread; `accept` then gets its result.
    """

    def __init__(
        self,
        title: str,
        about: str,
        text: str,
        accept: Callable[[Any], Callable[[], object] | None],
        load: Callable[[str], object] | None = None,
    ) -> None:
        super().__init__(title, "enter accept · esc cancel")
        self.about, self.text, self.accept = about, text, accept
        self.load, self._loading = load, False

    def compose(self) -> ComposeResult:
        with self.box:
            yield Static(Content(self.about), id="about")
            yield Input(self.text, compact=True)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        typed, load = event.value.strip(), self.load
        if load is None:
            self._finish(lambda: typed)
        elif not self._loading:
            self._loading = True
            self.query_one("#about", Static).update("Working…")
            aside(self, lambda: load(typed), self._finish)

    def _finish(self, value: Callable[[], object]) -> None:
        self._loading = False
        if not self.is_active:
            return
        try:
            afterwards = self.accept(value())
        except (ValueError, OSError) as error:
            self.query_one("#about", Static).update(Content.styled(str(error), "$error"))
            return
        self.action_close()
        if afterwards:
            with self.app.reporting():
                afterwards()


class Menu(Dialog):
    """With `preview`, the highlighted choice is drawn beside the list."""

    def __init__(
        self,
        title: str,
        choices: Sequence[str],
        chosen: Callable[[int], None],
        start: int = 0,
        preview: tuple[Palette, Callable[[Canvas, int], None]] | None = None,
    ) -> None:
        super().__init__(title, "↑↓ pick · enter choose · esc cancel")
        self.choices, self.chosen, self.preview = choices, chosen, preview
        self.options, self.picture = OptionList(compact=True), Picture("preview")
        self.show(range(len(choices)), start)
        self.set_class(preview is not None, "previewing")

    def show(self, rows: Iterable[int | str], start: int | None) -> None:
        """Each row is the number of a choice, or a heading."""
        self.rows = list(rows)
        self.options.set_options(
            Option(Content.styled(row, "bold"), disabled=True)
            if isinstance(row, str)
            else Option(Content(self.choices[row]))
            for row in self.rows
        )
        self.options.highlighted = self.rows.index(start) if start in self.rows else None

    @property
    def choice(self) -> int | None:
        return None if (row := self.options.highlighted) is None else int(self.rows[row])

    def compose(self) -> ComposeResult:
        with self.box:
            yield self.options
            if self.preview:
                yield self.picture

    def on_resize(self) -> None:
        self.call_after_refresh(self.on_option_list_option_highlighted)

    def on_option_list_option_highlighted(self) -> None:
        if self.preview:
            (palette, draw), choice = self.preview, self.choice
            room, left = self.box.content_size.region, self.options.outer_size.width + 1
            self.picture.place(room.split_vertical(left)[1])
            self.picture.paint(palette, lambda it: None if choice is None else draw(it, choice))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if self.is_active and (choice := self.choice) is not None:
            self.action_close()
            with self.app.reporting():
                self.chosen(choice)


def confirmation(question: str, no: str, yes: str, proceed: Callable[[], None]) -> Menu:
    """The safe answer comes first, so that a stray Enter loses nothing."""
    return Menu(question, [no, yes], lambda index: proceed() if index else None)


class Help(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("question_mark", "close", "close")]

    def __init__(self, about: str, rows: Sequence[tuple[str, str]], ink: str) -> None:
        super().__init__("Help", "↑↓ scroll · esc close")
        self.about, self.table = about, Table(box=None, show_header=False, pad_edge=False)
        self.table.add_column(justify="right", style=f"bold {ink}", no_wrap=True)
        for key, does in rows:
            self.table.add_row(Text(key), Text(does))

    def compose(self) -> ComposeResult:
        with self.box, VerticalScroll():
            yield Static(Content(self.about), id="about")
            yield Static(self.table)


class Reader(Dialog):
    """Plain text, from its start or at its `end`."""

    def __init__(self, title: str, text: str, end: bool = False) -> None:
        super().__init__(title, "↑↓ scroll · esc close")
        self.text, self.end = text, end

    def compose(self) -> ComposeResult:
        with self.box, VerticalScroll():
            yield Static(Content(self.text))

    def on_mount(self) -> None:
        if self.end:
            self.query_one(VerticalScroll).scroll_end(animate=False)
