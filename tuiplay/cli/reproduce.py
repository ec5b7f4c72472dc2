"""`tuiplay reproduce`"""

import sys
from collections.abc import Iterator
from typing import Any

import click

from tuiplay.cli.options import completing, job_options
from tuiplay.cli.output import progress, require_destinations, show, write_files
from tuiplay.experiments import FIGURES


@click.command(epilog="NAME is figure-10.2, say, or 10.2. `tuiplay list` names them all.")
@click.argument("name", shell_complete=completing(FIGURES))
@click.option("--runs", metavar="N", help="Fewer runs, for a quick look.  [full size]")
@job_options
def reproduce(
    name: str, runs: Any, jobs: Any, as_json: bool, out: str | None, plot: str | None, plain: bool
) -> None:
    """Draw a figure of Sutton and Barto's book, at full size."""
    from tuiplay.experiments import figures
    from tuiplay.experiments.export import document, strict_json

    require_destinations(out, plot)
    if out is not None and not figures.load_figure(name).sweeps:
        raise ValueError(
            f"{name} is worked out, and has no runs to write: --json gives its numbers"
        )
    with progress() as report:
        done = figures.reproduce(name, runs=runs, jobs=jobs, progress=report)

    def parts(width: int) -> Iterator[Any]:
        from tuiplay.render.report.charts import figure_report

        return figure_report(done, width)

    try:
        write_files(done.results, lambda: done.sheet, out, plot)
    finally:
        if as_json:
            panels = [panel.numbers() for panel in done.panels]
            series = [line for panel in panels for line in panel.get("series", ())]
            drawn = {"figure": done.figure.name, "series": series, "panels": panels}
            sys.stdout.write(strict_json(document(done.results) | drawn))
        else:
            show(parts, plain)
