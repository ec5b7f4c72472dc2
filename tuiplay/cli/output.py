"""Printing, progress, and the files that a job writes."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from tuiplay.render.glyphs import to_ascii

if TYPE_CHECKING:
    from tuiplay.experiments.chart_data import Chart
    from tuiplay.experiments.results import Result
    from tuiplay.experiments.sheet_data import Sheet

PROGRESS_AFTER_SECONDS = 1.0
PROGRESS_WIDTH = 52
"""Spaces wipe the line, since not every console knows escape codes."""


def has_terminal() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())


def lacks_unicode() -> bool:
    return not (sys.stdout.encoding or "").lower().startswith("utf")


def show(parts: Callable[[int], Iterable[Any]], plain: bool = False, wrap: bool = True) -> None:
    """Print what `parts` makes for the terminal's width. Text is never read as markup."""
    from rich.console import Console
    from rich.text import Text

    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=not wrap)
    with console.capture() as captured:
        for part in parts(console.width):
            console.print(part)
    text = "\n".join(line.rstrip() for line in captured.get().split("\n"))
    if plain or lacks_unicode():
        text = to_ascii(text.replace("±", "+-"))
    if console.legacy_windows:  # It would show escape codes, so Rich sets its colours another way.
        for line in text.splitlines():
            console.print(Text.from_ansi(line), soft_wrap=True)
    else:
        sys.stdout.write(text)


@contextmanager
def progress() -> Iterator[Callable[[float], None] | None]:
    """One line on standard error, if that is a terminal and the job takes a while."""
    if not sys.stderr.isatty():
        yield None
        return
    begun = shown = time.monotonic()

    def report(share: float) -> None:
        nonlocal shown
        now = time.monotonic()
        if now - begun > PROGRESS_AFTER_SECONDS and now - shown > 0.1:
            shown, bar = now, ("#" * int(30 * share)).ljust(30, ".")
            doing = f"{share:4.0%}" if share else "compiling"
            line = f"[{bar}] {doing}  {now - begun:.0f} s"
            click.echo(f"\r{line:{PROGRESS_WIDTH}}", nl=False, err=True)

    try:
        yield report
    finally:
        if shown > begun:
            click.echo(f"\r{'':{PROGRESS_WIDTH}}\r", nl=False, err=True)


def require_destinations(out: str | None, plot: str | None) -> None:
    from tuiplay.experiments.export import require_exportable
    from tuiplay.experiments.slides.drawing import require_plottable

    if out is not None:
        require_exportable(out)
    if plot is not None:
        require_plottable(plot)


def write_files(
    results: "Sequence[Result]",
    chart: "Callable[[], Chart | Sheet]",
    out: str | None,
    plot: str | None,
) -> None:
    from tuiplay.experiments.export import export
    from tuiplay.experiments.slides.drawing import draw

    if out is not None:
        export(results, out)
    if plot is not None:
        draw(chart(), plot)
