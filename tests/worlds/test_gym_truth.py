"""A table counts only if it describes its environment, and a name only if it gives it again."""

import csv
import json
import pickle
import random
import shlex
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.toy_text import FrozenLakeEnv
from pytest import approx

import tuiplay
from tuiplay.rules.shell import command_for
from tuiplay.worlds.gym import probe


def patched(change=lambda env, *result: result, identifier="FrozenLake-v1", **options):
    env = gymnasium.make(identifier, **options)
    core, step = env.unwrapped, env.unwrapped.step
    core.step = lambda action: (*change(env, *step(action)[:4])[:4], {})
    return env


class Generous(FrozenLakeEnv):
    def step(self, action):
        state, reward, *rest = super().step(action)
        return state, 7 * reward, *rest


class Elsewhere(FrozenLakeEnv):
    def reset(self, **options):
        super().reset(**options)
        self.s = int(self.np_random.random() < 0.2)
        return self.s, {}


class Firmer(FrozenLakeEnv):
    def step(self, action):
        options = self.P[self.s][action]
        _, self.s, reward, done = options[self.np_random.choice(3, p=[0.29, 0.42, 0.29])]
        return self.s, reward, done, False, {}


class Hurried(FrozenLakeEnv):
    def reset(self, **options):
        self.clock = 0
        return super().reset(**options)

    def step(self, action):
        self.clock += 1
        return *super().step(action)[:3], self.clock >= 500, {}


def patched_outside():
    env = gymnasium.make("CliffWalking-v1")
    step = env.step
    env.step = lambda action: step(3 - action)
    return env


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (Generous, r"reward 7 .* not in P\[14\]"),
        (lambda: Generous(map_name="8x8"), "reward 7"),
        (lambda: Generous(desc=["SH", *["FH"] * 28, "FG"]), "reward 7"),
        (Elsewhere, "reset starts in state 1"),
        (lambda: Elsewhere(desc=["SSG"]), "as often as"),
        (Firmer, "probabilities"),
        (Hurried, "truncated=True after 500 steps"),
        (patched_outside, "not in P"),
        (lambda: patched(lambda e, s, r, done, cut: (s, r, done and r > 0, cut)), "=False"),
        (lambda: patched(lambda e, s, r, *rest: (s, min(r, 10), *rest), "Taxi-v4"), "reward 10"),
    ],
)
def test_a_table_that_is_not_followed_is_not_solved(make, words):
    with pytest.raises(ValueError, match=f"does not describe it: .*{words}") as error:
        tuiplay.solve(make())
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    ("identifier", "options"),
    [
        ("FrozenLake8x8-v1", {"success_rate": 0.9, "reward_schedule": (3, -1, -0.1)}),
        ("CliffWalkingSlippery-v1", {"render_mode": "human"}),
        ("Taxi-v4", {"is_rainy": True, "fickle_passenger": True, "fickle_probability": 0}),
        ("FrozenLake-v1", {"render_mode": "ansi_list", "success_rate": 1.0}),
    ],
)
def test_an_honest_patch_is_accepted(identifier, options, monkeypatch):
    monkeypatch.setattr(probe, "STEPS", 2000)
    plain = tuiplay.load_world(gymnasium.make(identifier, **options))
    assert tuiplay.load_world(patched(identifier=identifier, **options)).spec == plain.spec


class Private(FrozenLakeEnv):
    """Honest, but setting `s` does not move it."""

    def reset(self, **options):
        self.at, info = super().reset(**options)
        return self.at, info

    def step(self, action):
        self.s = self.at
        self.at, *rest = super().step(action)
        return self.at, *rest


def test_an_environment_may_keep_its_state_anywhere():
    assert tuiplay.load_world(Private(desc=["SH", *["FH"] * 28, "FG"])).mdp.states == 60


def test_the_users_environment_and_random_state_are_left_alone():
    def played(interrupt):
        env = patched(lambda env, *result: (random.random(), np.random.rand(), result)[2])
        random.seed(1), np.random.seed(1), env.reset(seed=1), env.step(3)
        interrupt(env)
        return [env.step(3)[:4] for _ in range(110)], random.random(), np.random.rand()

    assert played(tuiplay.load_world) == played(id)


@pytest.mark.parametrize(
    ("identifier", "options", "name"),
    [
        ("FrozenLake-v1", {"is_slippery": False}, ",is_slippery=false"),
        ("FrozenLake-v1", {"is_slippery": True, "render_mode": "ansi"}, ""),
        (
            "FrozenLake-v1",
            {"map_name": "8x8", "success_rate": 0.7},
            ",map_name=8x8,success_rate=0.7",
        ),
        ("FrozenLake-v1", {"max_episode_steps": -1}, ",max_episode_steps=-1"),
        ("CliffWalking-v1", {"max_episode_steps": 30}, ",max_episode_steps=30"),
        ("CliffWalkingSlippery-v1", {"is_slippery": False}, ",is_slippery=false"),
        ("Taxi-v4", {"is_rainy": True}, ",is_rainy=true"),
    ],
)
def test_the_name_repeats_the_run(identifier, options, name, cli):
    result = tuiplay.run(gymnasium.make(identifier, **options), episodes=3, compiled=False)
    assert result.settings["world"] == f"gym:{identifier}{name}"
    command = shlex.split(command_for([result.setup], result.settings["world"], 3))
    again = json.loads(cli(shlex.join([*command[1:], "--json"]))[1])["results"][0]
    assert again["settings"] == result.settings
    assert again["mean_lengths"] == result.lengths[0].tolist()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("is_slippery=flase", "true or false"),
        ("slippery=false", "did you mean is_slippery"),
        ("is_slippery", "name=value"),
        ("is_slippery=true,is_slippery=false", "once"),
        ("map_name=5x5", "refuses these options"),
        ("max_episode_steps=0", "refuses these options"),
        ("success_rate=2", "probability"),
    ],
)
def test_bad_options(options, words):
    with pytest.raises(ValueError, match=words):
        tuiplay.load_world(f"gym:FrozenLake-v1,{options}")


def changed_table():
    env = gymnasium.make("FrozenLake-v1")
    env.unwrapped.P[0][0] = [(1.0, 15, 3, True)]
    return env


@pytest.mark.parametrize(
    "make",
    [
        lambda: gymnasium.make("FrozenLake-v1", desc=["SF", "HG"]),
        lambda: gymnasium.make("FrozenLake-v1", map_name=None),
        lambda: gymnasium.make("FrozenLake-v1", reward_schedule=(1, -1, 0)),
        lambda: gymnasium.wrappers.TimeLimit(tuiplay.to_gymnasium("trader"), 4),
        FrozenLakeEnv,
        changed_table,
    ],
)
def test_a_world_without_a_name_is_exported_whole(make):
    results = tuiplay.sweep(make(), episodes=20, compiled=False)
    name = results[0].settings["world"]
    for suffix in ("json", "npz", "csv"):
        results.save(f"out.{suffix}")
    with Path("out.csv").open() as file:
        sources = [next(csv.DictReader(file))["world"] + ".toml"]
    for text in (Path("out.json").read_text(), str(np.load("out.npz")["about"])):
        sources.append(json.loads(text)["worlds"][name])
    tuiplay.Simulation(results[0].setup.world).save("out.tuiplay")
    sources.append(tuiplay.Simulation.load("out.tuiplay").world)
    for source in sources:
        again = tuiplay.run(source, episodes=20, compiled=False)
        assert np.array_equal(again.mean_lengths, results[0].mean_lengths)
        assert np.array_equal(again.mean_returns, results[0].mean_returns)
    with pytest.raises(ValueError, match="unknown world"):
        tuiplay.load_world(name)


@pytest.mark.parametrize("name", ["frozen-lake", "frozen-lake-8x8", "gym:FrozenLake8x8-v1"])
def test_the_lakes_defaults(name):
    settings = tuiplay.Simulation(name).settings
    assert (settings.gamma, settings.alpha) == (0.99, 0.1)


@pytest.mark.parametrize("name", ["frozen-lake", "trader", "max-bias", "blocking-maze"])
def test_an_exported_world_comes_back_and_can_be_pickled(name):
    env = tuiplay.to_gymnasium(name, render_mode="ansi")
    assert tuiplay.load_world(env) is tuiplay.load_world(name)
    env.reset(seed=0), env.step(1)
    twin = pickle.loads(pickle.dumps(env))
    assert [env.step(0)[:4] for _ in range(9)] == [twin.step(0)[:4] for _ in range(9)]
    assert (twin.render(), twin.P) == (env.render(), env.P)


def test_an_exported_table_describes_its_step():
    env = tuiplay.to_gymnasium("frozen-lake", render_mode="ansi")
    env.reset(seed=0)
    assert env.render() == "@...\n.H.H\n...H\nH..G\n"
    step = env.step
    env.step = lambda action: step(action)
    assert tuiplay.solve(env, gamma=0.99).start_value == approx(0.542026, abs=1e-6)
