import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from tests.helpers import ROOT
from tuiplay.experiments.chart_data import Chart, Series, readable_range
from tuiplay.render.canvas import Canvas
from tuiplay.render.glyphs import to_ascii
from tuiplay.render.palette import DARK
from tuiplay.render.plot import plot


@given(st.text(max_size=12), st.integers(-4, 10))
def test_any_text_keeps_a_row_its_width_and_sends_no_control_code(text, x):
    canvas = Canvas.blank(10, 1, DARK)
    canvas.write(0, 0, "崖の世界", DARK.dim)
    canvas.write(x, 0, text, DARK.text)
    assert cell_len(str(canvas)) == 10 and str(canvas).isprintable()


@given(
    st.lists(st.floats(-1e15, 1e15) | st.sampled_from([np.nan, -np.inf]), max_size=30),
    st.integers(0, 60),
    st.integers(0, 25),
)
def test_any_series_plots_at_any_size_within_its_axes(values, width, height):
    y = np.array(values)
    series = Series("s", np.arange(len(y)), y, band=(y - 1, y + 1))
    low, high = plot(Canvas.blank(width, height, DARK), Chart("t", "x", "y", (series,))).y_range
    seen = y[np.isfinite(y)]
    assert (
        height < 6 or ((low <= seen + 1e-9 * abs(seen)) & (seen - 1e-9 * abs(seen) <= high)).all()
    )


def test_a_level_is_drawn_on_its_tick():
    canvas = Canvas.blank(40, 12, DARK)
    plot(canvas, Chart("", "", "", (Series("", np.arange(2), np.array([-50.0, -50])),), (-100, 0)))
    assert ["−50┤" in line for line in str(canvas).split("\n") if "●" in line] == [True]


def test_the_first_huge_losses_do_not_set_the_scale():
    low, high = readable_range([np.array([-5000.0, -900, -300] + [-50, -40] * 20)])
    assert -120 < low < -50 and high == -40


def test_every_character_in_the_product_has_an_ascii_form():
    files = [p for p in (ROOT / "tuiplay").rglob("*") if p.suffix in (".py", ".toml")]
    assert {
        c for path in files for c in to_ascii(path.read_text("utf-8")) if not c.isascii()
    } == set()
