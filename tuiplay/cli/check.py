"""`tuiplay check`"""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from tuiplay.cli.options import completing, json_option
from tuiplay.cli.output import progress, show
from tuiplay.engine.algorithms import NAMES
from tuiplay.files import require_writable, write_text

UNTOLD = 3
"""The exit status if nothing is wrong, but not everything could be told."""


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path())
@click.option(
    "--against",
    metavar="NAME",
    help="The built-in that it should match. Without this, any one will do.",
    shell_complete=completing(NAMES),
)
@click.option(
    "--timeout", default=60.0, metavar="SECONDS", help="The time for each file.  [default: 60]"
)
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, for spreadsheets.")
@click.option("--out", metavar="FILE", type=click.Path(), help="Write .csv or .json.")
def check(
    files: tuple[str, ...],
    against: str | None,
    timeout: float,
    as_json: bool,
    as_csv: bool,
    out: str | None,
) -> int:
    """Say which rule your code follows, and what is wrong with it; or try a lesson.

    Each FILE is a training script as it is, a file with a `learn` function, or a folder of them.
    They are run, with all your rights. A lesson (.toml) runs no code: its stages are played
    without a screen, and printed as a student would get them.

    Exit status 0 if all are right, 1 if any is wrong or fails to run, and 3 if it cannot tell.
    """
    from tuiplay.checker import marking, sheets
    from tuiplay.checker.verdict import is_lesson
    from tuiplay.render.report.diagnosis import diagnosis

    if as_json and as_csv:
        raise ValueError("choose one of --json and --csv, and write the other with --out")
    if out is not None:
        if Path(out).suffix.lower() not in (".csv", ".json"):
            raise ValueError(f"cannot write {out}: the name must end in .csv or .json")
        require_writable(out)
    with _tidy_exit(), progress() as report:
        verdicts = marking.mark(files, against, timeout, report)
    several = len(files) > 1 or Path(files[0]).expanduser().is_dir()

    def sheet(json: bool) -> str:
        return sheets.as_json(verdicts, several) if json else sheets.as_csv(verdicts)

    if out is not None:
        write_text(out, sheet(out.lower().endswith(".json")))
    if as_json or as_csv:
        sys.stdout.write(sheet(as_json))
    elif all(is_lesson(each.file) for each in verdicts):
        parts = [part for each in verdicts for part in ("", *diagnosis(each))]
        show(lambda _: parts[1:])
    elif several:
        lines, rows = sheets.as_lines(verdicts), len(verdicts) + 1
        show(lambda _: map(sheets.printable, lines[:rows]), wrap=False)
        show(lambda _: map(sheets.printable, lines[rows:]))
    else:
        show(lambda _: diagnosis(verdicts[0]))
    words = {each.word for each in verdicts} - {"right"}
    return UNTOLD if words == {"cannot tell"} else int(bool(words))


@contextmanager
def _tidy_exit() -> Iterator[None]:
    """SIGTERM unwinds as Ctrl-C does, which ends the children and removes their folders."""
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
