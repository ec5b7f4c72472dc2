"""Where a picture goes on the user's own screen: a terminal's foot, or a notebook's cell."""

import atexit
import os
import shutil
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, ClassVar

if TYPE_CHECKING:
    from tuiplay.render.canvas import Canvas

SAVE, RESTORE, WHOLE_SCREEN, DOWN = "\x1b7", "\x1b8", "\x1b[r", "\x1bD"
SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGTSTP") if hasattr(signal, name)]
SMALLEST = 60, 14


def find_display() -> "Display | None":
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if hasattr(shell, "kernel"):
        return Notebook(shell)
    return Terminal(shell) if sys.stdout and sys.stdout.isatty() else None


def _blank(width: int, height: int) -> "Canvas":
    from tuiplay.render.canvas import Canvas
    from tuiplay.render.palette import DARK

    return Canvas.blank(width, height, DARK)


class Display:
    def __init__(self, shell: Any) -> None:
        self.shell = shell

    def at_end(self, finish: Callable[[], object]) -> None:
        """Of the program or, in IPython, of the cell."""

        def after_cell(*_: object) -> None:
            self.shell.events.unregister("post_run_cell", after_cell)
            finish()

        if self.shell:
            self.shell.events.register("post_run_cell", after_cell)
        else:
            process = os.getpid()
            atexit.register(lambda: os.getpid() == process and finish())

    def canvas(self) -> "Canvas":
        return _blank(96, 22)

    def show(self, canvas: "Canvas", last: bool = False) -> None:
        raise NotImplementedError

    def close(self) -> None:
        """Give back what has been taken."""


class Notebook(Display):
    _handle: Any = None

    def show(self, canvas: "Canvas", last: bool = False) -> None:
        data = {"text/html": _html(canvas), "text/plain": str(canvas)}
        if self._handle:
            self._handle.update(data, raw=True)
        else:
            self._handle = sys.modules["IPython.display"].display(data, raw=True, display_id=True)
        self._handle = None if last else self._handle


def _html(canvas: "Canvas") -> str:
    """Each run of text is given its width, since a browser's fonts differ in that of braille."""
    from html import escape

    def row(y: int) -> str:
        return "".join(
            f'<span style="display:inline-block;width:{each.cell_length}ch;'
            f'{each.style and each.style.get_html_style()}">{escape(each.text)}</span>'
            for each in canvas.row(y)
        )

    style = (
        "font-family:Menlo,'DejaVu Sans Mono',Consolas,monospace;line-height:1.2;white-space:pre"
    )
    return f'<pre style="{style}">' + "\n".join(map(row, range(canvas.height))) + "</pre>"


class Terminal(Display):
    """The picture keeps the lowest rows, and the terminal is told to scroll only those above.

    So whatever the program prints, by whatever means, is never touched.
    """

    _taken: ClassVar[list[int]] = []
    """The terminal's rows, the picture's, and their width. All watched worlds share them."""

    def __init__(self, shell: Any) -> None:
        from rich.console import Console

        super().__init__(shell)
        self.stream, self.console = sys.stdout, Console(file=sys.stdout)

    def canvas(self) -> "Canvas":
        width, rows = shutil.get_terminal_size()
        return _blank(max(SMALLEST[0], min(width, 130)), max(SMALLEST[1], min(rows - 5, 30)))

    def show(self, canvas: "Canvas", last: bool = False) -> None:
        from rich.console import COLOR_SYSTEMS

        from tuiplay.render.glyphs import to_ascii

        system = COLOR_SYSTEMS.get(self.console.color_system or "")
        plain = self.console.legacy_windows or self.console.is_dumb_terminal
        system = None if plain or self.console.no_color else system
        lines = [
            "".join(s.style.render(s.text, color_system=system) for s in canvas.row(y) if s.style)
            for y in range(canvas.height)
        ]
        if not self.console.encoding.startswith("utf"):
            lines = [to_ascii(line).encode("ascii", "replace").decode() for line in lines]
        width, rows = shutil.get_terminal_size()
        top = rows - len(lines)
        if last or self._taken != [rows, len(lines), width]:
            self.close()
        if last:
            self._write("\n" + "\n".join(lines) + "\n")
        elif not plain and width >= canvas.width and top > 1:
            room = "" if self._taken else self._take(rows, len(lines), width)
            placed = "".join(f"\x1b[{top + k};1H{line}" for k, line in enumerate(lines, 1))
            self._write(f"{room}{SAVE}\x1b[1;{top}r{placed}{RESTORE}")

    def _take(self, rows: int, height: int, width: int) -> str:
        self._taken[:] = rows, height, width
        for each in SIGNALS if threading.current_thread() is threading.main_thread() else ():
            if signal.getsignal(each) == signal.SIG_DFL:
                signal.signal(each, self._stopped)
        return DOWN * height + f"\x1b[{height}A"

    def _stopped(self, number: int, _: object) -> None:
        if self._taken:  # Not by the stream, which the signal may have come in the middle of.
            with suppress(OSError, ValueError):
                os.write(self.stream.fileno(), self._release().encode())
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    def _release(self) -> str:
        rows, height, _ = self._taken
        self._taken.clear()
        return f"{SAVE}{WHOLE_SCREEN}\x1b[{rows - height + 1};1H\x1b[J{RESTORE}"

    def close(self) -> None:
        if self._taken:
            self._write(self._release())

    def _write(self, text: str) -> None:
        with suppress(OSError, ValueError):  # The terminal or the stream has been closed.
            try:
                self.stream.write(text)
                self.stream.flush()
            except KeyboardInterrupt:  # It may have left the cursor in the picture.
                self.stream.write(RESTORE * bool(self._taken))
                raise
