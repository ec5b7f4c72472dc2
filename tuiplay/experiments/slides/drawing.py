"""Charts as a PNG, SVG or PDF that can be read from the back of a lecture hall."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from tuiplay.experiments.chart_data import Chart, RouteMap, log_steps, log_ticks
from tuiplay.experiments.sheet_data import Heat, Sheet
from tuiplay.experiments.slides.heat import draw_heat
from tuiplay.extras import require
from tuiplay.files import PathLike, replacing, require_writable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SUFFIXES = (".png", ".svg", ".pdf")
# No orange, which is the greedy route's. Markers tell the lines apart in grey.
COLOURS: tuple[str, ...] = (
    "#0072B2",
    "#6AA010",
    "#C0308A",
    "#009E96",
    "#5A48D0",
    "#56B4E9",
    "#000000",
)
COLOURS += "#8C564B", "#808080", "#B01818"
MARKERS = "os^DXP"
SHADES = {
    "floor": (0.93, 0.93, 0.93),
    "wall": (0.3, 0.3, 0.3),
    "fall": (0.93, 0.6, 0.55),
    "goal": (0.6, 0.85, 0.7),
    "other": (0.95, 0.88, 0.6),
}
MAX_LEGEND = 16
WRAPPED = {"wrap": True, "parse_math": True}


def require_plottable(path: PathLike) -> None:
    if Path(path).suffix.lower() not in SUFFIXES:
        raise ValueError(f"cannot plot to {path}: the name must end in {', '.join(SUFFIXES)}")
    require("matplotlib", "plot")
    require_writable(path)


def draw(drawn: Chart | Sheet, path: PathLike | None = None) -> "Figure":
    """Writes it to `path`, or else has a notebook show it."""
    if path is not None:
        require_plottable(path)
    matplotlib = require("matplotlib", "plot")
    from tuiplay.experiments.slides.figure import STYLE, Slide

    sheet = drawn if isinstance(drawn, Sheet) else Sheet(drawn.title, (replace(drawn, title=""),))
    rows, across = -(-len(sheet.panels) // sheet.across), sheet.across
    size = STYLE["font.size"] - 2 * (min(4, max(rows, across)) - 1)
    with (
        matplotlib.rc_context(STYLE | {"font.size": size}),
        warnings.catch_warnings(action="ignore"),
    ):
        figure: Any = Slide((12.8, 7.2), 150, layout="constrained")
        heading = {"x": 0.01, "ha": "left", **WRAPPED}
        figure.suptitle(_escaped(sheet.title), fontweight="bold", fontsize=20, **heading)
        if sheet.note:
            figure.supxlabel(_escaped(sheet.note), fontsize=13, color="dimgrey", **heading)
        places = figure.add_gridspec(rows, across)
        for k, panel in enumerate(sheet.panels):
            if isinstance(panel, Heat):
                axes = draw_heat(figure.add_subplot(places[k]), panel, 11.5 / across, 5.6 / rows)
            else:
                axes = _draw_chart(figure, places[k], panel, len(sheet.panels) == 1)
            axes.set_title(panel.title, fontsize=size, loc="left")
        if path is None:
            figure.show_after_cell()
        else:
            with replacing(path) as file:
                figure.savefig(file, format=Path(path).suffix[1:].lower())
    return cast("Figure", figure)


def _draw_chart(figure: Any, place: Any, chart: Chart, alone: bool) -> Any:
    parts = place.subgridspec(len(chart.maps), 3) if chart.maps else None
    for row, route in enumerate(chart.maps):
        _draw_map(figure.add_subplot(parts[row, 2]), route)  # type: ignore[index]
    axes, lines = figure.add_subplot(parts[:, :2] if parts else place), []
    for series in chart.series:
        marked = not series.faint and (series.points or len(series.x) < 2 or any(chart.labels))
        colour = "silver" if series.faint else COLOURS[series.colour % len(COLOURS)]
        lines += axes.plot(
            series.x,
            series.y,
            ("--" if series.dashed else "-") * series.joined,
            color=colour,
            linewidth=2.5 if alone else 1.8,
            marker=MARKERS[series.colour % len(MARKERS)] if marked else "",
            markersize=8 if alone else 5,
            markevery=1 if series.points or np.isnan(series.y).all() else 0.1,
            markerfacecolor="white" if series.dashed else colour,
        )
        if series.band:
            axes.fill_between(series.x, *series.band, color=colour, alpha=0.2, linewidth=0)
    for label, level in chart.levels:
        axes.axhline(level, color="grey", linestyle=":")
        where = {"xycoords": ("axes fraction", "data"), "va": "bottom", "color": "dimgrey"}
        axes.annotate(label, (0.01, level), **where)
    for label, mark in chart.marks:
        axes.axvline(mark, color="grey", linestyle=":")
        where = {"xycoords": ("data", "axes fraction"), "color": "dimgrey"}
        axes.annotate(f" {label}", (mark, 0.95), **where)
    _set_limits(axes, chart)
    axes.set(xlabel=chart.x_label, ylabel=chart.y_label)
    named = [each for each in zip(lines, chart.labels, strict=True) if each[1]]
    shown = zip(*named[:MAX_LEGEND], strict=True)
    title = f"the first {MAX_LEGEND} of {len(named)}" if len(named) > MAX_LEGEND else None
    if len(named) > 3 and alone and not chart.maps:
        figure.legend(*shown, title=title, loc="outside right center", fontsize=13)
    elif named:
        axes.legend(*shown, title=title, fontsize="medium" if len(named) < 4 else "small")
    return axes


def _escaped(text: str) -> str:
    """Wrapping measures $…$ as mathematics even with parse_math off, so WRAPPED text is escaped."""
    return text.replace("$", r"\$")


def _set_limits(axes: Any, chart: Chart) -> None:
    (low, high), (floor, ceiling) = axes.get_ylim(), chart.y_bounds
    if chart.y_range and (span := chart.y_range[1] - chart.y_range[0]) > 0:
        low, high = chart.y_range[0] - 0.03 * span, chart.y_range[1] + 0.05 * span
    axes.set_ylim(max(low, floor), min(high, ceiling))
    if chart.log_y and chart.y_range:
        axes.set(yscale="log", ylim=chart.y_range)
        axes.set_yticks(steps := log_steps(*chart.y_range), [f"{y:,g}" for y in steps])
        axes.minorticks_off()
    if chart.log_x:
        axes.set_xscale("log")
        axes.minorticks_off()
    if chart.x_range:
        axes.set_xlim(*chart.x_range)
    if named := chart.x_ticks or (log_ticks(*axes.get_xlim()) if chart.log_x else ()):
        axes.set_xticks([x for _, x in named], [name for name, _ in named])
    elif all((each.x >= 0).all() for each in chart.series):
        axes.set_xlim(left=max(0, axes.get_xlim()[0]))
    if not named and all((each.x % 1 == 0).all() for each in chart.series):
        axes.locator_params(axis="x", integer=True)


def _draw_map(axes: Any, route: RouteMap) -> None:
    grid, shades = route.grid, np.zeros((128, 3))
    for letter, tile in grid.tiles.items():
        kind = "wall" if tile.wall else "fall" if tile.fall else "goal" if tile.ends else "floor"
        shades[ord(letter)] = SHADES["other" if kind == "floor" and letter not in ".S" else kind]
    letters = np.frombuffer("".join(grid.rows).encode(), np.uint8).reshape(grid.height, -1)
    axes.imshow(shades[letters], interpolation="nearest")
    rows, columns = np.divmod(route.states, grid.width)
    axes.plot(columns, rows, color=COLOURS[route.colour], linewidth=3 if grid.width < 40 else 1)
    for letter in "SG":
        for row, column in np.argwhere(letters == ord(letter))[:20]:
            box = {"facecolor": "white", "edgecolor": "none", "boxstyle": "circle,pad=0.1"}
            axes.text(column, row, letter, ha="center", va="center", fontsize=13, bbox=box)
    axes.set_title(_escaped(route.label), fontsize=14, **WRAPPED)
    axes.set_axis_off()
