"""Charts and the book's figures, as the command line prints them."""

from collections.abc import Iterator, Sequence

import numpy as np
from rich.console import RenderableType
from rich.text import Text

from tuiplay.experiments.chart_data import Chart
from tuiplay.experiments.figures import Reproduction
from tuiplay.experiments.result_charts import chart_of
from tuiplay.experiments.results import Result
from tuiplay.experiments.scores import score_words
from tuiplay.render import words
from tuiplay.render.canvas import Canvas
from tuiplay.render.palette import TERMINAL
from tuiplay.render.plot import plot
from tuiplay.render.report.summary import settings_line
from tuiplay.render.report.worlds import MAX_WIDTH
from tuiplay.render.sheets import printed


def chart_picture(chart: Chart, width: int, height: int = 16) -> Canvas:
    canvas = Canvas.blank(min(width, MAX_WIDTH), height, TERMINAL)
    plot(canvas, chart)
    return canvas


def chart_or_why(
    results: Sequence[Result], measure: str, width: int, curves: bool = False
) -> RenderableType:
    chart = chart_of(results, measure, curves)
    if any(np.isfinite(each.y).any() for each in chart.series):
        return chart_picture(chart, width)
    overflowed = all(each.overflowed_runs for each in results)
    why = "the values overflowed" if overflowed else "too few episodes finished. Try more steps"
    if not (overflowed or any(each.tally.counts["episodes"] for each in results)):
        why = "no episode finished. Try more steps"
    return Text(f"No chart of {score_words(measure)}: {why}.")


def figure_report(done: Reproduction, width: int) -> Iterator[RenderableType]:
    sheet = done.sheet
    yield from [Text(sheet.title, "bold")] * any(panel.title for panel in sheet.panels)
    yield from printed(sheet, min(width, MAX_WIDTH * min(2, sheet.across)))
    yield from [Text(sheet.note)] * bool(sheet.note)
    for options, sweep in zip(done.figure.sweeps, done.sweeps, strict=True):
        settings = {k: v for each in sweep for k, v in each.settings.items()} | options
        settings |= {"runs": sweep[0].runs}
        settings.pop("keep", None)
        yield Text(settings_line(settings))
    steps = sum(each.steps for each in done.results)
    truncated = sum(each.truncated_episodes for each in done.results)
    if done.results:
        yield Text(f"{steps:,} steps; {words.counted(truncated, 'episode')} truncated", "dim")
