"""What the figures of Chapters 3 and 4 must show."""

import numpy as np
from pytest import approx

import tuiplay
from tuiplay.render.sheets import printed
from tuiplay.worlds.built_in.car_rental import LOTS, moves


def panels(name):
    return tuiplay.reproduce(f"figure-{name}").panels


def test_the_gridworld():
    random, (best, actions) = panels("3.2")[1], panels("3.5")
    assert random.values[0] == approx([3.3, 8.8, 4.4, 5.3, 1.5], abs=0.05)
    assert random.values[4] == approx([-1.9, -1.3, -1.2, -1.4, -2.0], abs=0.05)
    assert best.values[0] == approx([22.0, 24.4, 22.0, 19.4, 17.5], abs=0.05)
    assert actions.words[0] == ["→", "←↑↓→", "←", "←↑↓→", "←"]


def test_the_small_grid_is_solved_greedily_from_the_third_sweep():
    done = tuiplay.reproduce("figure-4.1")
    values, greedy = done.panels[::2], done.panels[1::2]
    tops = [[0, -2.4, -2.9, -3.0], [0, -6.1, -8.4, -9.0], [0, -14, -20, -22]]
    assert np.array([each.values[0] for each in values[3:]]) == approx(np.array(tops), abs=0.05)
    exact = tuiplay.solve("small-grid")
    optimal = [
        all(
            exact.q[S, "↑→↓←".index(arrow)] == approx(exact.v[S])
            for S, text in enumerate(np.ravel(each.words))
            for arrow in text
        )
        for each in greedy
    ]
    assert optimal == [False] * 3 + [True] * 3
    assert "−14.0  −20.0  −22.0" in str(list(printed(done.sheet, 80))[-1])


def test_the_cars_policy_is_optimal_after_four_improvements():
    *policies, values = panels("4.2")
    best = tuiplay.solve("car-rental").q.argmax(axis=1)
    assert len(policies) == 5 and not policies[0].values.any()
    assert policies[4].values[::-1].ravel().tolist() == [
        moves(*cars)[A] for cars, A in zip(LOTS, best, strict=True)
    ]
    assert values.ends == approx((421.4141, 636.9896), abs=0.002)


def test_the_gambler_stakes_all_at_50_and_need_not_at_51():
    values, stakes = panels("4.3")
    assert values.series[0].y[[48, 49, 74]] == approx([0, 0.4, 0.64])
    assert values.series[-1].y == approx(tuiplay.solve("gambler").v[1:100], abs=1e-12)
    assert [line.y[49:51].tolist() for line in stakes.series] == [[50, 1], [50, 49]]
