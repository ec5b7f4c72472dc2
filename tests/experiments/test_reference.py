"""Learning statistics against independently computed values and the book's figures."""

from functools import cache

import numpy as np
import pytest

import tuiplay
from tests.helpers import assert_above, assert_mean, routes

reproduce = cache(tuiplay.reproduce)


@pytest.mark.parametrize(
    ("algo", "alpha", "earned", "shares"),
    [
        ("sarsa", 0.5, -27.1, {"17 steps": 0.77, "19 steps": 0.06, "loops": 0.16}),
        ("sarsa", 0.1, -22.6, {"15 steps": 0.85, "17 steps": 0.07, "loops": 0.07}),
        ("expected-sarsa", 0.5, -20.8, {"15 steps": 1}),
        ("q-learning", 0.5, -50.2, {"13 steps": 1}),
    ],
)
def test_the_cliff_after_500_episodes(algo, alpha, earned, shares):
    result = tuiplay.run("cliff", algo, alpha=alpha, runs=500)
    assert_mean(result.returns[:, -100:].mean(axis=1), earned, 0.05)
    found = routes(result)
    for words, share in shares.items():
        assert_mean(found == words, share, 0.005)
    sure = found[:200] != "undecided"
    assert (result.judged("greedy_success") == (found[:200] != "loops"))[sure].all()


@pytest.mark.parametrize(
    ("algo", "early", "late"),
    [
        ("sarsa", (-139.3, -71.3, -68.7, -72.2), (-21.9, -27.0, -84.4, None)),
        ("expected-sarsa", (-134.1, -56.2, -45.4, -44.2), (-20.9, -20.8, -20.8, -20.7)),
        ("q-learning", (-150.0, -80.4, -73.1, -74.7), (-50.7, -50.7, -50.7, -50.7)),
    ],
)
def test_figure_6_3(algo, early, late):
    from tuiplay.experiments.figures import load_figure

    interim, asymptotic = load_figure("figure-6.3").plans()
    assert (interim.runs, interim.length, asymptotic.runs, asymptotic.length) == (
        50_000,
        100,
        10,
        100_000,
    )
    assert len(interim.setups) == len(asymptotic.setups) == 3 * 19
    for alpha, first, last in zip((0.1, 0.5, 0.9, 1), early, late, strict=True):
        assert_mean(
            tuiplay.run("cliff", algo, alpha=alpha, episodes=100, runs=500).returns.mean(axis=1),
            first,
            0.05,
        )
        long = tuiplay.run(
            "cliff", algo, alpha=alpha, episodes=100_000, runs=10 if last else 1
        ).returns.mean(axis=1)
        if last:
            assert_mean(long, last, 0.05)
        else:
            assert long[0] < -150


def mean_and_error(result, measure):
    mean, margin = result.estimate(measure)
    return mean, margin / 2


def test_example_6_5():
    steps, error = mean_and_error(reproduce("example-6.5").results[0], "steps")
    assert abs(170 * steps - 8226) < 4 * 170 * error
    assert reproduce("example-6.5").chart.series[0].x[-1] == pytest.approx(170 * steps)


def test_example_6_6():
    for result, earned in zip(
        reproduce("example-6.6", runs=300).results, (-27.1, -50.2), strict=True
    ):
        mean, error = mean_and_error(result, "final_return")
        assert abs(mean - earned) < 4 * error


def test_figure_6_5():
    """The expected shares were read off published plots, so they are good to a point or two."""
    q_learning, double = (series.y for series in reproduce("figure-6.5").chart.series)
    assert q_learning.max() == pytest.approx(94, abs=2)
    assert q_learning[-20:].mean() == pytest.approx(13, abs=2)
    assert (double[0], double[-20:].mean()) == pytest.approx((50, 7), abs=2)


def test_figure_8_2():
    """The expected means come from a separate Dyna-Q, over 10,000 runs or more."""
    drawn = reproduce("figure-8.2", runs=300)
    for result, early, late in zip(
        drawn.results, (246.2, 25.97, 17.13), (17.87, 16.78, 16.76), strict=True
    ):
        lengths = tuiplay.run(**result.settings, episodes=50, runs=result.runs).lengths
        assert np.allclose(lengths.mean(axis=0), result.mean_lengths)
        assert_mean(lengths[:, 2:10].mean(axis=1), early)
        assert_mean(lengths[:, 40:].mean(axis=1), late)


def episodes_between(result, start, end):
    ends = result.lengths.cumsum(axis=1)
    return ((ends > start) & (ends <= end)).sum(axis=1)


def test_figure_8_4_dyna_q_plus_recovers_sooner():
    plain, plus = (drawn := reproduce("figure-8.4")).results
    assert_above(episodes_between(plus, 1000, 3000), episodes_between(plain, 1000, 3000))
    assert drawn.chart.series[1].y[-1] == pytest.approx(episodes_between(plus, 0, 3000).mean())


def test_figure_8_5_only_dyna_q_plus_takes_the_shortcut():
    plain, plus = reproduce("figure-8.5").results
    assert (np.median(plain.lengths[:, -50:], axis=1) >= 16).all()
    assert (np.median(plus.lengths[:, -50:], axis=1) < 16).all()
