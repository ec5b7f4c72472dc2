import math
import re
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from rich.cells import cell_len

from tuiplay.render import words
from tuiplay.render.canvas import Canvas
from tuiplay.render.palette import DARK

NUMBERS = ["10", "−113", "1,200,050", "0.125", "−.5", "12k", "1e-09", "67%"]
phrases = st.lists(st.sampled_from([*NUMBERS, "bet", "α", "崖", "steps"]), min_size=1, max_size=5)
UNITS = {"k": 3, "M": 6, "G": 9, "T": 12}


def assert_rounds(value, text):
    """The text is the value to its last digit, or does not claim to be a number."""
    if text in ("…", "−…", "–", "inf", "−inf"):
        assert text == "…" or math.isnan(value) or (value < 0) == text.startswith("−")
    elif text == "≈0":
        assert abs(value) <= 0.5
    else:
        shown = Decimal(text.rstrip("kMGT").replace("−", "-").replace(",", ""))
        power = UNITS.get(text[-1], 0)
        last_digit = Decimal(10) ** (shown.as_tuple().exponent + power)
        assert abs(shown.scaleb(power) - Decimal(value)) <= last_digit * Decimal("0.500001")


@given(st.floats() | st.floats(-2000, 2000), st.integers(1, 9))
@example(-113.0, 3)
@example(-math.inf, 3)
def test_a_value_fits_and_is_rounded_never_cut(value, width):
    text = words.value(value, width)
    assert len(text) <= width
    assert_rounds(value, text)


@given(st.integers(0, 10**18) | st.integers(0, 2 * 10**6), st.integers(1, 13))
@example(999_600, 4)
@example(123_456, 3)
def test_a_tally_fits_and_is_rounded_never_cut(count, width):
    text = words.tally(count, width)
    assert len(text) <= width
    assert_rounds(count, text)


@pytest.mark.parametrize(
    ("value", "width", "text"),
    [(-113, 3, "−…"), (-0.4, 3, "−.4"), (0.003, 3, "≈0"), (-12345, 4, "−12k"), (0, 2, "0")],
)
def test_narrow_values(value, width, text):
    assert words.value(value, width) == text


def assert_whole(canvas, parts):
    for token in str(canvas).replace("…", " ").replace("@", " ").split():
        assert token in parts or not re.search(r"[\d−]", token), str(canvas)


@given(phrases, st.integers(1, 24), st.integers(-3, 6))
def test_no_way_of_writing_leaves_part_of_a_number(parts, width, x):
    text = " ".join(parts)
    inked = [(text[:3], DARK.text), (text[3:], DARK.dim)]
    for draw in (
        lambda c: c.write(x, 0, text, DARK.text),
        lambda c: c.spans(x, 0, inked),
        lambda c: c.right(0, inked),
        lambda c: c.centre(0, inked),
        lambda c: c.paragraph(0, text, DARK.text),
        lambda c: c.write_all(np.array([x]), np.array([0]), [parts[0]], np.array([DARK.text])),
        lambda c: (c.write(0, 0, text, DARK.text), c.write(x, 0, "@", DARK.text)),
    ):
        draw(canvas := Canvas.blank(width, 3, DARK))
        assert_whole(canvas, parts)


@given(phrases, st.integers(1, 24))
def test_a_cut_shows(parts, width):
    text, canvas = " ".join(parts), Canvas.blank(width, 1, DARK)
    canvas.write(0, 0, text, DARK.text)
    assert ("…" in str(canvas)) == (cell_len(text) > width)


@given(st.lists(phrases.map(" ".join), max_size=5), st.integers(0, 20))
def test_names_fit_and_keep_their_numbers_whole(names, width):
    for name, shown in zip(names, words.told_apart(names, width), strict=True):
        assert cell_len(shown) <= width and (shown == name or "…" in shown or not width)
        assert set(re.findall(r"[^ …]*\d[^ …]*", shown)) <= set(name.split())


def test_names_that_differ_at_the_end_keep_their_ends():
    assert words.told_apart(["bet 1", "bet 10", "bet 11"], 5) == ["bet 1", "be…10", "be…11"]
