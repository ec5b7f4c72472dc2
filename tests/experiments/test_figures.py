"""What every figure of the book keeps to, and how panels are drawn."""

import numpy as np
import pytest

from tuiplay.experiments import FIGURES
from tuiplay.experiments.chart_data import Chart, Series
from tuiplay.experiments.figures import load_figure
from tuiplay.experiments.results import Sweep
from tuiplay.experiments.sheet_data import Heat, Sheet
from tuiplay.experiments.slides.drawing import draw
from tuiplay.render.canvas import Canvas
from tuiplay.render.palette import DARK
from tuiplay.render.sheets import draw_sheet, printed

SMALL = Heat("small", np.array([[1.25, np.nan], [-0.01, -2]]), rows="ab", columns=[7, 8])
LARGE = Heat("large", np.arange(400.0, 841).reshape(21, 21), rows=range(21), columns=range(21))
X = np.array([1.0, 10, 100, 1000])
POWERS = Chart("powers", "x", "y", (Series("", X, np.log10(X), points=True),), log_x=True)


@pytest.mark.parametrize("name", [name for name in FIGURES if load_figure(name).sweeps])
def test_a_figure_can_be_drawn_before_any_run_is_done(name):
    figure = load_figure(name)
    assert figure.title.lower().startswith(name.replace("-", " ") + ": ")
    assert figure.sheet([Sweep((), None) for _ in figure.plans()]).title == figure.title


def test_cells_say_their_values_or_else_are_shaded():
    small, large = map(str, printed(Sheet("", (SMALL, LARGE), 1), 60))
    assert [row.strip("│ ").split() for row in small.splitlines()[1:4]] == [
        ["a", "1.2"],
        ["b", "0.0", "−2.0"],
        ["7", "8"],
    ]
    assert "400" in large.splitlines()[-1] and "840" in large.splitlines()[-1]
    assert "░░" in large.splitlines()[8] and "██" in large.splitlines()[21]


def test_a_log_axis_spaces_powers_evenly():
    (canvas,) = printed(Sheet("", (POWERS,)), 80)
    marks = sorted(row.index("●") for row in str(canvas).splitlines() if "●" in row)
    assert np.ptp(np.diff(marks)) <= 1 and len(marks) == 4
    assert " 10 " in str(canvas).splitlines()[-1] and " 100 " in str(canvas).splitlines()[-1]


def test_panels_that_do_not_fit_come_in_pages():
    pages = [Canvas.blank(60, 13, DARK) for _ in range(2)]
    for page, canvas in enumerate(pages):
        draw_sheet(canvas, Sheet("", (SMALL, POWERS)), page)
    assert "1/2 small" in str(pages[0]) and "2/2 powers" in str(pages[1])


def test_a_slide_has_each_panel():
    figure = draw(Sheet("All", (SMALL, LARGE, POWERS), note="A note."))
    titles = [axes.get_title("left") for axes in figure.axes]
    assert [title for title in titles if title] == ["small", "large", "powers"]
    assert [text.get_text() for text in figure.axes[0].texts] == ["1.2", "", "0.0", "−2.0"]
    assert figure.axes[-1].get_xscale() == "log"
