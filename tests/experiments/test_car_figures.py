"""The control rules on the mountain car, and what the book's figures of it show."""

import numpy as np
import pytest

import tuiplay
from tests.helpers import assert_above, assert_mean, declared, fitting
from tuiplay.experiments.chart_data import Chart, Series
from tuiplay.experiments.figures import load_figure
from tuiplay.experiments.sheet_data import Sheet
from tuiplay.experiments.slides.drawing import draw
from tuiplay.render.sheets import printed

CAR = "mountain-car"


def steps(algo, episodes=50, runs=24, **settings):
    return tuiplay.run(CAR, algo, episodes=episodes, runs=runs, compiled=True, **settings).lengths


def early(algo, **settings):
    return steps(algo, **settings).mean(axis=1)


@pytest.mark.parametrize("algo", fitting(CAR))
def test_no_rule_looks_up_a_point_of_the_path_in_a_table(algo):
    """The interpreter checks bounds, and every row of the path is past the end of a table."""
    for policy in ({"epsilon": 0.3}, {"exploration": "softmax"}):
        sim = tuiplay.Simulation(CAR, algo, max_steps=30, **declared(algo, **policy))
        assert min(sim.step().state for _ in range(70)) >= len(sim.q)
        assert sim.w.any()


@pytest.mark.parametrize(
    ("algo", "settings"),
    [
        ("n-step-sarsa", {"n": 8}),
        ("sarsa-lambda", {"trace": "clearing"}),
        ("true-online-sarsa", {}),
    ],
)
def test_compiled_code_gives_the_same_weights(algo, settings):
    sizes = {"episodes": 2, "max_steps": 300, "epsilon": 0.1}
    fast, slow = (tuiplay.run(CAR, algo, compiled=k, **sizes, **settings) for k in (True, False))
    assert fast.w.tobytes() == slow.w.tobytes()


@pytest.mark.parametrize(
    ("algo", "settings", "first", "last"),
    [
        ("sarsa", {"alpha": 0.1}, 570, 137),
        ("sarsa", {"alpha": 0.2}, 407, 125),
        ("sarsa", {"alpha": 0.5}, 284, 117),
        ("n-step-sarsa", {"alpha": 0.3, "n": 8}, 238, 112),
    ],
)
def test_steps_are_those_of_an_independent_program(algo, settings, first, last):
    lengths = steps(algo, 500, **settings)
    assert_mean(lengths[:, :50].mean(axis=1), first, 0.5)
    assert_mean(lengths[:, -50:].mean(axis=1), last, 0.5)


def test_the_cost_to_go_rises_from_4_to_about_120():
    figure = load_figure("figure-10.1")
    sweeps = [tuiplay.sweep(**figure.sweeps[k]) for k in (0, 3)]
    first, late = figure.sheet(sweeps).panels
    assert 3 < first.values.max() < 5 and 100 < late.values.max() < 130
    row, column = np.unravel_index(late.values.argmax(), late.values.shape)
    assert -0.8 < float(late.columns[column].replace("−", "-")) < -0.3 and abs(row - 14) < 5


def test_a_middling_n_is_best_and_traces_are_better_still():
    four = early("n-step-sarsa", n=4, alpha=0.7, runs=100)
    assert_above(early("n-step-sarsa", n=1, alpha=1.3, runs=100), four)
    assert_above(early("n-step-sarsa", n=16, alpha=0.4, runs=100), four)
    assert_above(four[:24], early("sarsa-lambda", lam=0.92, alpha=1.2))


def test_true_online_traces_lead_and_accumulating_ones_diverge():
    brief = {"episodes": 20, "alpha": 0.6, "max_steps": 1500}
    replacing, clearing, accumulating = (
        early("sarsa-lambda", trace=k, **brief) for k in ("replacing", "clearing", "accumulating")
    )
    assert_above(replacing, early("true-online-sarsa", **brief))
    assert_above(clearing, replacing)
    assert_above(accumulating, clearing)


def test_a_log_y_axis_spaces_doublings_evenly():
    line = Series("", np.arange(4.0), 100 * 2 ** np.arange(4.0), points=True)
    chart = Chart("", "x", "y", (line,), (100, 1000), log_y=True)
    (canvas,) = printed(Sheet("", (chart,)), 80)
    marked = {k: row for k, row in enumerate(str(canvas).splitlines()) if "●" in row}
    assert np.ptp(np.diff([*marked])) <= 1
    assert [row[1:5].strip() for row in marked.values()] == ["", "400", "200", "100"]
    assert draw(chart).axes[0].get_yscale() == "log"
