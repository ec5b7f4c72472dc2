"""A chart as a PNG, SVG or PDF that can be read from the back of a lecture hall."""

import warnings
from pathlib import Path

from tuiplay.experiments.charts import Chart
from tuiplay.extras import require
from tuiplay.files import PathLike, replacing, require_writable

SUFFIXES = (".png", ".svg", ".pdf")
# Okabe and Ito's colours, which stay apart for the colour-blind; markers tell them apart in grey.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = "osD^vPX*"
STYLE = {
    "font.size": 17,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": "#e6e6e6",
    "text.parse_math": False,  # A $ in a name stays a $.
}
MAX_LEGEND = 16


def require_plottable(path: PathLike) -> None:
    if Path(path).suffix.lower() not in SUFFIXES:
        raise ValueError(f"cannot plot to {path}: the name must end in {', '.join(SUFFIXES)}")
    require("matplotlib", "plot")
    require_writable(path)


def draw(chart: Chart, path: PathLike) -> None:
    require_plottable(path)
    matplotlib = require("matplotlib", "plot")
    with matplotlib.rc_context(STYLE), warnings.catch_warnings(action="ignore"):
        figure = require("matplotlib.figure", "plot").Figure((12.8, 7.2), 150, layout="constrained")
        axes, lines = figure.subplots(), []
        for series in chart.series:
            colour = COLOURS[series.colour % len(COLOURS)]
            lines += axes.plot(
                series.x,
                series.y,
                "--" if series.dashed else "-",
                color=colour,
                linewidth=2.5,
                marker=MARKERS[series.colour % len(MARKERS)],
                markersize=8,
                markevery=1 if series.points else max(1, len(series.x) // 10),
                markerfacecolor="white" if series.dashed else colour,
            )
            if series.band:
                axes.fill_between(series.x, *series.band, color=colour, alpha=0.2, linewidth=0)
        for label, level in chart.levels:
            axes.axhline(level, color="grey", linestyle=":")
            place = {"xycoords": ("axes fraction", "data"), "va": "bottom", "color": "grey"}
            axes.annotate(label, (0.01, level), **place)
        for label, mark in chart.marks:
            axes.axvline(mark, color="grey", linestyle=":")
            place = {"xycoords": ("data", "axes fraction"), "color": "grey"}
            axes.annotate(f" {label}", (mark, 0.95), **place)
        if chart.y_range and chart.y_range[0] < chart.y_range[1]:
            low, high = chart.y_range
            axes.set_ylim(low - 0.03 * (high - low), high + 0.05 * (high - low))
        axes.set(xlabel=chart.x_label, ylabel=chart.y_label)
        axes.set_title(chart.title, loc="left", fontweight="bold", wrap=True)
        labels = [series.label for series in chart.series[:MAX_LEGEND]]
        if len(labels) > 3:
            figure.legend(lines[:MAX_LEGEND], labels, loc="outside right center", fontsize=13)
        elif labels:
            axes.legend(lines, labels)
        with replacing(path) as file:
            figure.savefig(file, format=Path(path).suffix[1:].lower())
