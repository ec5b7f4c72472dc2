import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pytest import approx

import tuiplay
from tests.worlds.test_dynamics import outcomes
from tuiplay.worlds import NAMES


@pytest.mark.parametrize(
    ("name", "identifier", "order", "limit"),
    [
        ("cliff", "CliffWalking-v1", (0, 1, 2, 3), 10_000),
        ("cliff-slippery", "CliffWalkingSlippery-v1", (0, 1, 2, 3), 10_000),
        ("frozen-lake", "FrozenLake-v1", (3, 2, 1, 0), 100),
        ("frozen-lake-8x8", "FrozenLake8x8-v1", (3, 2, 1, 0), 200),
    ],
)
def test_our_worlds_have_gymnasiums_transitions(name, identifier, order, limit):
    ours, imported = tuiplay.load_world(name), tuiplay.load_world(f"gym:{identifier}")
    table = gymnasium.make(identifier).unwrapped.P
    for state in np.flatnonzero(ours.mdp.reachable):
        for action, theirs in enumerate(order):
            expected = {}
            for chance, *outcome in table[state][theirs]:
                expected[tuple(outcome)] = expected.get(tuple(outcome), 0) + chance
            assert outcomes(ours, state, action) == approx(expected)
            assert outcomes(imported, state, theirs) == approx(expected)
    assert [imported.grid.moves[k] for k in order] == list(ours.grid.moves)
    assert tuiplay.solve(imported, epsilon=0.1).falls == approx(
        tuiplay.solve(ours, epsilon=0.1).falls
    )
    assert {tuiplay.Simulation(world).settings.max_steps for world in (ours, imported)} == {limit}


def test_run_takes_an_environment_with_its_own_options():
    env = gymnasium.make("FrozenLake-v1", desc=["SFG"], is_slippery=False, max_episode_steps=5)
    result = tuiplay.run(env, "q-learning", episodes=50, epsilon=0.5, alpha=0.5)
    assert result.q.shape == (1, 3, 4) and result.lengths.max() == 5
    assert result.q[0, 1, 2] == approx(1)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("gym:Blackjack-v1", "does not publish its table"),
        ("gym:Taxi-v3", "Taxi-v4"),
        ("gym:CliffWalking-v0", "CliffWalking-v1"),
        ("gym:NoSuch-v0", "doesn't exist"),
        ("gym:this:Env-v0", "pass the object"),
        (gymnasium.make("Taxi-v4", fickle_passenger=True), "fickle"),
        (gymnasium.wrappers.TransformReward(gymnasium.make("Taxi-v4"), abs), "TransformReward"),
    ],
)
def test_refusals(source, words):
    with pytest.raises(ValueError, match=words):
        tuiplay.solve(source)


@pytest.mark.parametrize("name", NAMES)
def test_every_world_passes_check_env(name):
    env = tuiplay.to_gymnasium(name)
    check_env(env)
    if (world := tuiplay.load_world(name)).box:
        assert env.observation_space.shape == (len(world.box),)
    else:
        assert env.observation_space.n == world.mdp.states


def test_the_exported_cliff_plays_like_ours():
    env = tuiplay.to_gymnasium("cliff")
    assert env.reset(seed=0)[0] == 36
    assert env.step(1)[:4] == (36, -100, False, False)
    assert [env.step(action) for action in [0] + [1] * 11 + [2]][-1][:4] == (47, -1, True, False)
