"""The continuous built-ins, and environments with a Box of observations."""

import pickle
import random

import gymnasium
import numpy as np
import pytest
from gymnasium.wrappers import TransformObservation
from pytest import approx

import tuiplay
from tuiplay.engine.core.chance import Chance, reseed
from tuiplay.engine.core.loop import Transition
from tuiplay.engine.features.sets import features_of
from tuiplay.experiments.planning import make_plan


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


class Slope:
    """Walk from about 0 to 1, in steps of 0.1."""

    n_actions = 2

    def __init__(self, see=lambda x: np.array([x])):
        self.see = see

    def reset(self):
        self.x = random.random() / 20
        return self.see(self.x)

    def step(self, action):
        self.x = max(
            random.random() / 20, self.x + (0.1 if action else -0.1) + random.random() / 99
        )
        return self.see(self.x), -1.0, self.x > 1


BOXES = "mountain-car", "cart-pole", "gym:MountainCar-v0", "gym:CartPole-v1", "gym:Acrobot-v1"


@pytest.mark.parametrize("see", [float, lambda x: {"a": x, "b": (x * x, 1)}, lambda x: [[x], [-x]]])
def test_a_users_class_is_learned_whatever_form_its_numbers_have(see):
    result = tuiplay.run(Slope(see), episodes=60, runs=2, max_steps=200)
    assert result.settings["features"] == "tiles"
    assert result.estimate("greedy_success").mean == 1
    assert -11 < result.estimate("greedy_return").mean <= -9


def test_a_box_keeps_its_declared_limits_and_finds_the_others_repeatably():
    env = TransformObservation(gymnasium.make("CartPole-v1"), np.negative, None)
    world = tuiplay.load_world(env)
    assert world.ranges[0] == approx((-4.8, 4.8)) and world.lasting
    assert -5 < world.ranges[1][0] < -1 and 1 < world.ranges[1][1] < 5
    assert world.ranges == tuiplay.load_world(env).ranges and world.defaults["initial_q"] == 100
    assert "initial_q" not in tuiplay.load_world("gym:CartPole-v1,sutton_barto_reward=1").defaults
    scaled = tuiplay.load_world(TransformObservation(env, lambda o: 100 * o, None))
    assert scaled.ranges[2][1] > 20


def test_the_user_can_give_the_ranges():
    world = tuiplay.load_world("gym:MountainCar-v0, low=[-1, -0.1],max_episode_steps=9")
    assert world.ranges == [(-1, 0.5), (-0.1, 0.07)] and world.defaults["max_steps"] == 9
    assert tuiplay.load_world(world.name).ranges == world.ranges
    own = tuiplay.load_world(Slope(), low=0, high=[2])
    assert own.ranges == [(0, 2)] and own.name != tuiplay.load_world(Slope()).name
    for wrong in ("low=[1]", "low=[1,1]", "high=[nan,1]", "low=[a,b]", "low=[0,0],low=[0,0]"):
        with pytest.raises(ValueError, match=r"2 numbers|less than its high|once"):
            tuiplay.load_world(f"gym:MountainCar-v0,{wrong}")


@pytest.mark.parametrize(
    ("env", "words"),
    [
        (Slope(lambda x: np.full(11, x)), "11 numbers"),
        (Slope(lambda x: np.full((84, 84), x)), "too large"),
        (Slope(lambda x: [x, np.nan]), "not a number"),
        (Slope(lambda x: [x, np.nan if x > 0.95 else 0]), "finite numbers|not a number"),
        (Slope(lambda x: [x, "far"]), "2 finite numbers"),
        ("gym:Pendulum-v1", "action_space is Discrete"),
    ],
)
def test_what_features_cannot_cover_is_refused(env, words):
    with pytest.raises(ValueError, match=words):
        tuiplay.run(env, episodes=30)


def test_features_on_declared_observations():
    given = {"episodes": 100, "keep": "runs"}
    table = tuiplay.run("gym:Blackjack-v1", **given)
    grouped = tuiplay.run("gym:Blackjack-v1", features="groups", groups=704, **given)
    assert np.array_equal(table.q, grouped.q) and np.array_equal(table.q, grouped.w)
    with pytest.raises(ValueError, match="features need an observation_space"):
        tuiplay.run(Slope(lambda x: int(10 * x)), features="tiles")


@pytest.mark.parametrize("world", BOXES)
def test_a_simulation_is_run_0_and_knows_its_values_anywhere(world):
    result = tuiplay.run(world, episodes=2, max_steps=60, keep="runs", compiled=False)
    sim = tuiplay.Simulation(world, max_steps=60)
    before, step = sim.point, sim.step()
    assert (step.point, step.next_point) == (before, sim.point) and sim.point != before
    assert sim.q_at(before)[step.action] == approx(step.updates[0].after)
    sim.run_episodes(2)
    for name in ("w", "q", "v"):
        assert getattr(sim, name) == approx(getattr(result, name)[0], abs=1e-12)
    assert np.array_equal(sim.w, result.w[0]) and sim.observations == result.observations
    assert result.q_at(result.observations) == approx(result.q)
    with pytest.raises(ValueError, match="finite numbers"):
        sim.q_at([0.0])


@pytest.mark.parametrize("world", ["mountain-car", "cart-pole"])
def test_greedy_figures_are_those_of_the_weights_played_in_gymnasium(world):
    result = tuiplay.run(world, episodes=300, runs=8, max_steps=300, keep="runs", compiled=True)
    env, played = tuiplay.to_gymnasium(world), []
    env.max_steps = 300
    for run, seed in np.ndindex(8, 2):
        (point, _), over, total = env.reset(seed=10 * run + seed), False, 0
        while not over:
            q = features_of(result.setup.world, result.setup.settings).values_at(
                point, result.w[run]
            )
            point, reward, ended, cut, _ = env.step(q.argmax())
            over, total = ended or cut, total + reward
        played.append((cut if world == "cart-pole" else ended, total))
    for name, own in zip(("greedy_success", "greedy_return"), np.array(played).T, strict=True):
        gaps = own.reshape(8, 2).mean(axis=1) - result.judged(name)
        assert abs(gaps.mean()) <= 4 * gaps.std(ddof=1) / np.sqrt(8)
    assert result.estimate("greedy_success").mean > 0.3


def test_judging_on_the_way_changes_nothing_and_is_the_same_anywhere():
    given = {"episodes": 6, "runs": 2, "keep": "runs"}
    plain = tuiplay.run("cart-pole", compiled=False, **given)
    for world in ("cart-pole", "gym:CartPole-v1"):
        result = tuiplay.run(world, evaluate_every=2, compiled=False, **given)
        plan = pickle.loads(pickle.dumps(result.plan))
        again = tuiplay.run(plan.setups[0].world, evaluate_every=2, compiled=True, **given)
        assert result.greedy_returns.shape == (2, 3) and (result.greedy_returns >= 8).all()
        assert np.array_equal(result.greedy_returns, again.greedy_returns)
        assert np.array_equal(result.w, again.w)
        assert np.array_equal(result.w, plain.w) == (world == "cart-pole")


def test_weights_count_as_memory_and_bound_the_runs_that_are_judged():
    with pytest.raises(ValueError, match="GB of memory"):
        tuiplay.run("mountain-car", tiles=1000, runs=10**5, episodes=1, keep="runs")
    assert make_plan("mountain-car", tiles=300, runs=100).kept_runs("policies") == 3


def test_exports_have_the_weights_and_the_mesh():
    result = tuiplay.run("cart-pole", episodes=2, runs=2, keep="runs")
    result.save("out.npz")
    with np.load("out.npz") as saved:
        assert np.array_equal(saved["w_0"], result.w)
        assert np.array_equal(saved["observations_0"], result.setup.world.points)
