"""Unchanged training scripts get the verdict that is true of them."""

import re
from pathlib import Path

import pytest

import tuiplay
from tests.checker.mistakes import STILL_RIGHT, WRONG

SCRIPTS = Path(__file__).parent / "scripts"
RIGHT = [
    ("bare_cliff", "q-learning", 0.5, 0.9, 0.1),
    ("blackjack_agent", "q-learning", 0.01, 0.95, 1),
    ("blackjack_returns", "monte-carlo", 1, 0.9, 0.1),
    ("book_n_step", "n-step-sarsa", 0.3, 0.97, 0.1),
    ("both_rules", "sarsa", 0.5, 1, 0.1),
    ("corridor_backward", "monte-carlo", 0.05, 0.95, 0.3),
    ("counted_steps", "q-learning", 1, 0.95, 0.2),
    ("data_frame", "q-learning", 0.1, 0.9, 0.1),
    ("expected_lists", "expected-sarsa", 0.4, 0.9, 1),
    ("glue_agent", "sarsa", 0.5, 0.8, 0.1),
    ("lake_notebook", "q-learning", 0.7, 0.95, 1),
    ("masked_taxi", "q-learning", 0.2, 0.95, None),
    ("mountain_bins", "q-learning", 0.1, 0.95, 0.5),
    ("pole_penalty", "q-learning", 1, 0.98, 1),
    ("softmax_walk", "sarsa", 0.3, 0.9, None),
    ("stacked_double", "double-q", 0.1, 0.99, 0.3),
    ("two_tables", "double-q", 0.25, 0.9, 0.2),
    ("watkins", "q-lambda", 0.3, 0.9, 0.15),
    ("windy_traces", "sarsa-lambda", 0.2, 0.99, 0.1),
]


def edited(folder, name, *edits):
    text = (SCRIPTS / f"{name}.py").read_text("utf-8")
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    (path := folder / f"{name}.py").write_text(text, "utf-8")
    return path


@pytest.mark.parametrize(("name", "algorithm", "alpha", "gamma", "epsilon"), RIGHT)
def test_right_scripts_pass_with_their_settings(name, algorithm, alpha, gamma, epsilon):
    v = tuiplay.check(SCRIPTS / f"{name}.py")
    assert (v.passed, v.algorithm) == (True, algorithm), v.lines()
    assert (v.alpha, v.gamma, v.epsilon) == pytest.approx((alpha, gamma, epsilon))


@pytest.mark.parametrize("row", STILL_RIGHT, ids=lambda row: row[0])
def test_sound_variations_pass(tmp_path, row):
    v = tuiplay.check(edited(tmp_path, row[0], *row[2:]))
    assert (v.passed, v.algorithm) == (True, row[1]), v.lines()


@pytest.mark.parametrize("row", WRONG, ids=lambda row: f"{row[0]}-{row[1]}")
def test_mistakes_are_named(tmp_path, row):
    v = tuiplay.check(edited(tmp_path, row[0], *row[2:]))
    assert (v.passed, v.cause) == (False, row[1]), v.lines()
    assert v.line or v.cause == "never-updates"
    if v.difference:
        found = v.difference
        assert found["expected"] != pytest.approx(found["got"], rel=1e-9)
        working = re.sub(",.*", "", found["working"]).replace("×", "*")
        assert eval(working) == pytest.approx(found["expected"], rel=1e-4, abs=1e-5)
