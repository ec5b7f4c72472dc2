"""The continuous built-ins, and environments with a Box of observations."""

import gymnasium
import numpy as np
import pytest
from pytest import approx

import tuiplay
from tuiplay.engine.core.chance import Chance, reseed
from tuiplay.engine.core.loop import Transition


@pytest.mark.parametrize(
    ("name", "theirs"), [("mountain-car", "MountainCar-v0"), ("cart-pole", "CartPole-v1")]
)
def test_each_step_is_gymnasiums(name, theirs):
    world, env = tuiplay.load_world(name), gymnasium.make(theirs).unwrapped
    motion, draws, ends = world.begin(), np.random.default_rng(0), 0
    low, high = np.array(world.ranges).T
    for _ in range(3000):
        env.reset(seed=0)
        np.asarray(motion.point)[:] = env.state = draws.uniform(low, high)
        motion.step(Chance(), step := Transition(A=int(draws.integers(world.mdp.actions))))
        _, reward, terminated, _, _ = env.step(step.A)
        point = np.array(env.state, float)
        if name == "mountain-car":
            point[0] = min(point[0], 0.5)
        assert list(motion.point) == approx(point, abs=1e-14)
        assert (step.R, step.terminated) == (reward, terminated)
        assert step.fell == (terminated and name == "cart-pole")
        ends += terminated
    assert ends > 10
    reseed(chance := Chance(), 0, 0)
    ours = np.array([(motion.place(chance), list(motion.point))[1] for _ in range(2000)])
    starts = np.array([env.reset()[0] for _ in range(2000)])
    assert np.quantile(ours, [0, 1], axis=0) == approx(
        np.quantile(starts, [0, 1], axis=0), abs=2e-3
    )


def test_sarsa_balances_the_pole_on_nearly_all_seeds():
    result = tuiplay.run("cart-pole", runs=40, keep="runs", compiled=True)
    assert result.returns[:, :5].mean() < 60 and result.returns.max() == 500
    assert (result.returns[:, -100:].mean(axis=1) > 400).mean() >= 0.8
