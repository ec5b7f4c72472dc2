import numpy as np
import pytest
from pytest import approx

import tuiplay
from tests.helpers import assert_mean, grid_world
from tests.worlds.test_dynamics import DOWN, LEFT, RIGHT, UP, outcomes


def test_gridworld_jumps_on_leaving_and_charges_for_the_edge():
    world = tuiplay.load_world("gridworld")
    for action in range(4):
        assert outcomes(world, 1, action) == {(21, 10, False): 1}
        assert outcomes(world, 3, action) == {(13, 5, False): 1}
    assert outcomes(world, 0, RIGHT) == {(1, 0, False): 1}
    assert outcomes(world, 0, UP) == {(0, -1, False): 1}
    v = tuiplay.solve(world).v.reshape(5, 5)
    assert v[0] == approx([22.0, 24.4, 22.0, 19.4, 17.5], abs=0.05)
    assert v[4] == approx([14.4, 16.0, 14.4, 13.0, 11.7], abs=0.05)


def test_a_jump_may_end_the_episode_and_a_wall_is_a_bump():
    world = grid_world("SJ#G", tiles={"J": {"jump": "G", "reward": 7}}, bump_reward=-3)
    assert outcomes(world, 1, LEFT) == {(3, 7, True): 1}
    assert outcomes(world, 0, DOWN) == {(0, -3, False): 1}
    assert tuiplay.solve(world).start_value == approx(6)


@pytest.mark.parametrize(
    ("row", "tile", "words"),
    [
        ("SJ.G", {"jump": "K"}, "exactly one"),
        ("SJ..G", {"jump": "."}, "exactly one"),
        ("SJ#G", {"jump": "#"}, "wall"),
        ("SJ.G", {"jump": "G", "ends": True}, "at most one"),
        ("SJ.G", {"jump": 3}, "text"),
    ],
)
def test_a_jump_that_leads_nowhere_is_refused(row, tile, words):
    with pytest.raises(ValueError, match=words):
        grid_world(row, tiles={"J": tile})


def test_a_chapter_may_be_in_quotes():
    assert grid_world("SG", chapter="3").chapter == 3


def test_small_grid_is_worth_minus_the_distance_to_a_corner():
    steps = [min(row + column, 6 - row - column) for row in range(4) for column in range(4)]
    assert -tuiplay.solve("small-grid").v == approx(steps)


def test_gambler():
    world = tuiplay.load_world("gambler")
    assert outcomes(world, 60, 39) == {(100, 1, True): 0.4, (20, 0, False): 0.6}
    assert (world.mdp.action_counts[60], world.action_name(60, 0)) == (40, "stake 1")
    expected = [0, 0.002066, 0.16, 0.4, 0.403098, 0.964333, 0]
    assert tuiplay.solve(world).v[[0, 1, 25, 50, 51, 99, 100]] == approx(expected, abs=1e-6)


def test_a_lucky_gambler_stakes_one_at_a_time():
    odds = 0.4 / 0.6
    ruin = [(1 - odds**capital) / (1 - odds**9) for capital in range(9)]
    assert tuiplay.solve("gambler,heads=0.6,goal=9").v[:9] == approx(ruin)
    assert tuiplay.solve("gambler,heads=1,goal=2").v == approx([0, 1, 0])


def test_car_rental():
    world, exact = tuiplay.load_world("car-rental"), tuiplay.solve("car-rental")
    assert exact.v[[0, 440]] == approx([421.4141, 636.9896], abs=1e-4)
    best = [world.action_name(state, exact.q[state].argmax()) for state in (420, 20)]
    assert best == ["move 5", "move -4"]


def test_a_day_of_car_rental_can_be_sampled():
    sim = tuiplay.Simulation("car-rental", "q-learning", max_steps=1)
    steps = [sim.step(5) for _ in range(500)]
    lots = np.array([divmod(step.next_state, 21) for step in steps])
    # Ten cars a lot all but meet the demand: 3 and 4 go out, and 3 and 2 come back.
    assert_mean([step.reward for step in steps], 70)
    assert_mean(lots[:, 0], 10)
    assert_mean(lots[:, 1], 8)


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ({"computed": "os"}, "unknown computed world"),
        ({"computed": "gambler", "options": {"goal": 10**9}}, "goal must be"),
    ],
)
def test_a_computed_table_is_checked(spec, words):
    with pytest.raises(ValueError, match=words):
        tuiplay.load_world(spec)
