import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tuiplay
from tuiplay.experiments.chart_data import Chart, Series, ticks
from tuiplay.experiments.slides import drawing
from tuiplay.render import words
from tuiplay.render.canvas import Canvas
from tuiplay.render.palette import DARK
from tuiplay.render.plot import plot


def line(*y, start=0, label="", colour=0, margin=0):
    y = np.array(y, float)
    return Series(label, start + np.arange(len(y)), y, colour, band=(y - margin, y + margin))


def drawn(*series, size=(50, 8), **options):
    canvas = Canvas.blank(*size, DARK)
    axes = plot(canvas, Chart("Return", "episode", "", series, **options))
    return str(canvas), axes


def read(label):
    label = label.replace("−", "-").replace(",", "")
    return float(re.sub("[kMGT]", lambda unit: f"e{3 * ' kMGT'.index(unit[0])}", label))


def y_labels(text):
    return [read(label) for label in re.findall(r"([^ │]+)┤", text)]


@given(st.lists(st.floats(0, 100), min_size=1, max_size=5), st.integers(5, 40), st.booleans())
def test_a_share_s_axis_stays_between_0_and_100(values, height, whole):
    series = line(*values, margin=20)
    text, _ = drawn(series, size=(60, height), ceiling=100, y_range=(-20, 120) if whole else None)
    assert y_labels(text) and all(0 <= label <= 100 for label in y_labels(text))
    assert "−" not in text and "▾" not in text and "▴" not in text


def test_a_slide_s_axes_stay_within_bounds():
    axes = pytest.importorskip("matplotlib.figure").Figure().add_subplot()
    axes.plot([0, 1], [0, 100])
    drawing._set_limits(axes, Chart("", "", "", (line(0, 100),), (0, 100), ceiling=100))
    assert axes.get_ylim() == (0, 100) and axes.get_xlim()[0] == 0


def test_figure_8_2_starts_at_the_second_episode():
    done = tuiplay.reproduce("figure-8.2", runs=2)
    for series, result in zip(done.chart.series, done.results, strict=True):
        assert series.x[0] == 2 and np.array_equal(series.y, result.mean_lengths[1:])


@given(st.integers(-(10**9), 10**9), st.floats(0.01, 1e9))
def test_tick_labels_are_exact(low, span):
    found = ticks(low, low + span, 6)
    assert [read(label) for label in words.ticks(found)] == pytest.approx(found, rel=1e-12)


@pytest.mark.parametrize("size", [(50, 8), (86, 14)])
def test_labels_stay_distinct_late_in_a_long_run(size):
    text, _ = drawn(line(*np.linspace(-50_002, -50_000, 201), start=1_200_000), size=size)
    for labels in (re.findall(r"1,200,\d+", text), y_labels(text)):
        assert len(set(labels)) == len(labels) >= 2


@pytest.mark.parametrize("size", [(50, 8), (50, 12), (86, 12), (86, 40)])
@pytest.mark.parametrize("best", [-13.5, -20.7, -60.0])
def test_a_reference_line_is_labelled_on_its_row_and_named_in_full(size, best):
    levels = (("optimal −13.0", -13.0), (f"best at this ε {words.value(best)}", best))
    text, axes = drawn(line(-100, -30), size=size, levels=levels)
    for name, level in levels:
        row = text.split("\n")[axes.top + axes.cell(0, level)[1]]
        assert name in text and "┄" in row and words.value(level) in row[axes.left + axes.width :]


@pytest.mark.parametrize("ends", [("", ""), (", α 0.1", ", α 0.15")])
def test_two_legends_are_never_alike(ends):
    name = "Expected SARSA, ε 0.1, γ 0.99, initial Q 0, seed 3"
    series = (line(0, k, label=name + end, colour=k) for k, end in enumerate(ends))
    first, second = drawn(*series, size=(50, 14))[0].split("\n")[1:3]
    assert first[4:] != second[4:] and "●" in first and "■" in second


def test_axes_know_their_data_area():
    text, axes = drawn(line(0, 1))
    row, column = axes.top, text.split("\n")[axes.top].index("┤")
    assert axes.contains(column + 1, row) and not axes.contains(column, row)
    assert not axes.contains(column + 1, 0) and not axes.contains(column + 1, 7)
