"""Asking for a file to write or read. Nothing is overwritten without a yes."""

from collections.abc import Callable
from pathlib import Path

from tuiplay.files import require_writable
from tuiplay.ui.aside import T, aside
from tuiplay.ui.screens.dialogs import Prompt, confirmation
from tuiplay.ui.screens.page import Page


def ask_to_save(page: Page, title: str, suggested: str, write: Callable[[str], None]) -> None:
    def save(path: str) -> None:
        def told(result: Callable[[], None]) -> None:
            with page.app.reporting():
                result()
                page.app.tell(f"Saved {path}")
            page.redraw()

        aside(page, lambda: write(path), told)

    def accept(typed: str) -> Callable[[], object] | None:
        if not Path(typed).name:
            raise ValueError("type a file name")
        path = typed if Path(typed).suffix else typed + Path(suggested).suffix
        require_writable(path)
        if not Path(path).expanduser().exists():
            save(path)
            return None
        question = confirmation(f"{path} exists", "Keep it", "Overwrite it", lambda: save(path))
        return lambda: page.app.push_screen(question)

    page.session.require_files()
    page.app.push_screen(Prompt(title, f"In {Path.cwd()}", suggested, accept))


def ask_to_open(
    page: Page, title: str, suffix: str, read: Callable[[str], T], take: Callable[[T], None]
) -> None:
    page.session.require_files()
    nearby = sorted(path.name for path in Path().glob(f"*{suffix}"))
    about = f"Here: {', '.join(nearby[:6])}" if nearby else f"The path of a {suffix} file."
    page.app.push_screen(Prompt(title, about, nearby[0] if nearby else "", take, read))
