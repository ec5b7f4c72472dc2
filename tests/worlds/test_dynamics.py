import numpy as np
import pytest
from pytest import approx

import tuiplay
from tests.helpers import assert_mean, fitting, grid_world
from tuiplay.engine.core.algorithm import built_in
from tuiplay.worlds import NAMES
from tuiplay.worlds.drafts import Draft
from tuiplay.worlds.loading import save_world
from tuiplay.worlds.mazes import random_maze

UP, RIGHT, DOWN, LEFT = range(4)


def outcomes(world, state, action):
    mdp, found = world.mdp, {}
    for k in mdp.outcomes(state, action):
        key = int(mdp.next_state[k]), float(mdp.reward[k]), bool(mdp.terminated[k])
        found[key] = found.get(key, 0) + mdp.probability[k]
    return found


@pytest.mark.parametrize("name", NAMES)
def test_every_world_is_a_sound_mdp_that_every_algorithm_can_learn_in(name):
    world = tuiplay.load_world(name)
    for mdp in (phase.mdp for phase in world.phases if not world.box):
        assert np.bincount(mdp.pair, mdp.probability) == approx(1)
        assert mdp.start.sum() == approx(1)
    for algo in fitting(world):
        long = name == "car-rental" and built_in(algo).plans  # A sweep has 2 million outcomes.
        result = tuiplay.run(name, algo, episodes=3, max_steps=40, compiled=long)
        assert np.isfinite(result.q[0][world.mdp.available]).all()
        if result.setup.algorithm.plans:
            assert result.steps == 3 * world.deciding.sum()
        else:
            assert 3 <= result.steps <= 120
    save_world(world.spec, "copy.toml")
    copy = tuiplay.load_world("copy.toml")
    if world.box:
        assert (copy.motion, copy.box, copy.lasting) == (world.motion, world.box, world.lasting)
    else:
        assert np.array_equal(copy.mdp.next_state, world.mdp.next_state)


def test_a_fall_and_a_bump_reach_the_same_state_but_differ():
    sim = tuiplay.Simulation()
    fall, bump = sim.step(RIGHT), sim.step(LEFT)
    assert (fall.next_state, fall.reward, fall.fell, fall.terminated) == (36, -100, True, False)
    assert (bump.next_state, bump.reward, bump.fell) == (36, -1, False)


def test_wind_is_summed_with_the_move_and_walls_stop_it():
    windy = tuiplay.load_world("windy")
    assert outcomes(windy, 63, DOWN) == {(63, -1, False): 1}
    assert outcomes(windy, 36, RIGHT) == {(17, -1, False): 1}
    walled = grid_world("G.", ".#", "..", "S.", wind=[3, 0])
    assert outcomes(walled, 6, RIGHT) == {(5, -1, False): 1}


def test_gusts_blow_only_where_there_is_wind():
    world = grid_world("G.", "..", "S.", wind=[0, 1], gusts="2/3")
    assert outcomes(world, 4, RIGHT) == {(5, -1, False): 1}
    assert outcomes(world, 5, RIGHT) == approx({(s, -1, False): 1 / 3 for s in (1, 3, 5)})


def test_several_starts_are_uniform_also_after_a_fall():
    world = grid_world("SCS", ".G.")
    assert outcomes(world, 0, RIGHT) == {(0, -100, False): 0.5, (2, -100, False): 0.5}
    sim = tuiplay.Simulation(world, max_steps=1)
    assert_mean([sim.step().state == 0 for _ in range(2000)], 0.5)


def test_noise():
    sim = tuiplay.Simulation("max-bias", "q-learning")
    rewards = np.array([(sim.step(0), sim.step(3))[1].reward for _ in range(2000)])
    assert_mean(rewards, -0.1)
    assert_mean((rewards + 0.1) ** 2, 1)


def test_a_timed_change_comes_on_its_step_and_frees_an_agent_inside_a_wall():
    world = grid_world("S..", "..G", changes=[{"step": 1, "map": "S#.\n..G"}])
    sim = tuiplay.Simulation(world)
    assert [sim.step(action).next_state for action in (RIGHT, LEFT, RIGHT)] == [1, 0, 0]


@pytest.mark.parametrize("height", [2, 3, 4, 9])
@pytest.mark.parametrize("width", [2, 3, 12, 13])
def test_random_mazes_can_be_solved(height, width):
    assert tuiplay.solve(grid_world(*random_maze(height, width, 1))).route.end == "arrives"


def test_drafts():
    draft = Draft.of(tuiplay.load_world("windy")).rewarded([0], 5, True).rewarded([1], -3, False)
    grid = draft.painted([2], "S").resized(3, 9).grid
    assert grid.rows == ("$%S......", ".........", ".........")
    assert (grid.wind, grid.tiles["$"].ends, grid.tiles["%"].reward) == (
        (0, 0, 0, 1, 1, 1, 2, 2, 1),
        True,
        -3,
    )
    assert "no start" in draft.resized(2, 2).world
