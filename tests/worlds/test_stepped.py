"""Environments that have no table are stepped."""

import json
import random
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import count
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.envs.toy_text import FrozenLakeEnv
from gymnasium.wrappers import TimeLimit, TransformAction, TransformObservation, TransformReward
from pytest import approx

import tuiplay
from tests.helpers import ACTING
from tuiplay.engine.compile import kernels
from tuiplay.engine.compile.kernels import Notice

RNG = np.random.default_rng()


class Line:
    """Five cells, and each step costs 1. The last ends it."""

    n_actions = 2

    def __init__(self, show=lambda at: at, noise=lambda env: 0.0):
        self.show, self.noise = show, noise
        self.own, self.space = random.Random(), spaces.Discrete(9)

    def reset(self):
        self.at = 0
        return self.show(0)

    def step(self, action):
        self.at = max(0, self.at + (1 if action else -1))
        return self.show(self.at), -1 + self.noise(self), self.at == 4, {}


class Spaced(gymnasium.Env):
    action_space = spaces.Discrete(2, start=5)

    def __init__(self, space, show):
        self.observation_space, self.line = space, Line(show)

    def reset(self, *, seed=None, options=None):
        return self.line.reset(), {}

    def step(self, action):
        return *self.line.step({5: 0, 6: 1}[action])[:3], False, {}


def run(*arguments, **options):
    return tuiplay.run(*arguments, **{"compiled": False, "episodes": 60} | options)


def answering(*result):
    env = Line()
    env.step = lambda action: result
    return env


@pytest.mark.parametrize(
    ("space", "show", "rows"),
    [
        (spaces.Discrete(5, start=-2), lambda at: at - 2, 5),
        (spaces.Tuple([spaces.Discrete(3), spaces.Discrete(2)]), lambda at: divmod(at, 2), 6),
        (spaces.MultiDiscrete([3, 2], start=[1, 1]), lambda at: np.add(divmod(at, 2), 1), 6),
        (spaces.MultiBinary(3), lambda at: np.array([at & 1, at >> 1 & 1, at >> 2], "int8"), 8),
        (
            spaces.Dict(y=spaces.Discrete(3), x=spaces.Discrete(2)),
            lambda at: {"y": at // 2, "x": at % 2},
            6,
        ),
        (spaces.Box(0, 4, (1, 2), int), lambda at: np.array([[at, 4 - at]]), 25),
        (spaces.Box(0, 2**40, (2,), int), lambda at: np.array([at, 2**39]), 5),
        (spaces.Box(0, 1, (1,)), lambda at: (at, "bin"), 5),
        (None, lambda at: [at / 3], 5),
        (None, lambda at: "abcde"[at], 5),
        (None, lambda at: 2 * at, 9),
    ],
)
def test_each_observation_has_its_row(space, show, rows):
    result = run(Spaced(space, show), "q-learning", alpha=1, epsilon=0.5, runs=2)
    assert result.q.shape == (2, rows, 2) and len(result.observations) == rows
    for at in range(4):
        assert result.q[:, result.observations.index(show(at)), 1].tolist() == [at - 4] * 2
    assert result.estimate("greedy_return").mean == -4 and result.greedy_sampled


@pytest.mark.parametrize("algo", [name for name in ACTING if name != "monte-carlo-es"])
def test_every_algorithm_learns_as_run_0_of_a_simulation(algo):
    bold = {"policy_alpha": 0.02} if algo == "reinforce" else {}  # The default suits long episodes.
    result, simulation = run(Line(), algo, runs=2, **bold), tuiplay.Simulation(Line(), algo, **bold)
    simulation.run_episodes(60)
    assert np.array_equal(simulation.q, result.q[0]) and np.array_equal(simulation.v, result.v[0])
    if result.setup.algorithm.predicts:
        assert (result.v[:, result.observations.index(0)] < -4).all()  # The best is −4.
    elif result.setup.algorithm.differential:  # Every step costs 1, so no policy is better.
        assert (np.abs(result.R_bar + 1) < 0.5).all()
    else:
        assert result.returns[:, -20:].mean() > -8  # At random it is −20.


def test_a_certain_world_is_learned_as_from_its_table():
    wrapped = TransformReward(gymnasium.make("CliffWalking-v1"), float)
    assert np.array_equal(run(wrapped, episodes=20).q, run("cliff", episodes=20).q)


def test_a_model_has_room_for_any_number_of_outcomes():
    env = Line(lambda at: random.randrange(150))
    env.step = lambda action: (random.randrange(150), 0.0, False, {})
    result = run(env, "dyna-q", planning_steps=0, episodes=None, steps=40_000)
    assert result.steps == 40_000 and result.truncated_episodes == 4


def test_compiled_code_gives_the_same_and_passes_errors_on():
    env = Line(noise=lambda env: random.random())
    assert np.array_equal(run(env, runs=2, compiled=True).q, run(env, runs=2).q)
    calls = count()
    env = Line(noise=lambda env: 0 / (next(calls) < 400))
    with pytest.raises(ValueError, match=r"step\(.\) raised ZeroDivisionError"):
        run(env, episodes=500, compiled=True)


def test_a_later_process_finds_the_compiled_code():
    expected = run("gym:Blackjack-v1", compiled=True).steps
    code = "import tuiplay.engine.compile.native as n, tuiplay; n._compile = None\n"
    code += "print(tuiplay.run('gym:Blackjack-v1', episodes=60, compiled=True).steps)"
    assert int(subprocess.check_output([sys.executable, "-c", code])) == expected


def test_the_environments_own_time_is_no_reason_to_compile(monkeypatch):
    elapsed = []
    monkeypatch.setattr(kernels, "if_worthwhile", lambda *asked: elapsed.append(asked[4]))
    world = tuiplay.load_world(Line(noise=lambda env: time.sleep(0.002) or 0))
    begun = time.perf_counter()
    run(world, episodes=None, steps=200, compiled=None)
    assert 0 < elapsed[-1] < (time.perf_counter() - begun) / 4


@pytest.mark.parametrize(
    "noise",
    [
        lambda env: random.random(),
        lambda env: np.random.rand(),
        lambda env: RNG.random(),
        lambda env: env.own.random(),
        lambda env: env.space.sample() / 9,
    ],
)
def test_the_seed_decides_and_the_user_keeps_what_was_theirs(noise):
    def theirs():
        generators = random.getstate(), np.random.get_state()[1].tolist(), RNG.bit_generator.state
        return dict(vars(env)), env.own.getstate(), generators

    env = Line(noise=noise)
    before, result = theirs(), run(env, runs=3, jobs=1, episodes=10)
    assert theirs() == before
    assert np.array_equal(
        run(Line(noise=noise), runs=5, jobs=2, episodes=10).returns[:3], result.returns
    )
    one_step = run(env, runs=3, episodes=4, max_steps=1).returns.tolist()
    other_seed = run(env, episodes=4, max_steps=1, seed=1).returns.tolist()
    assert len({*map(tuple, one_step + other_seed)}) == 4


def test_a_generator_that_each_reset_makes_is_seeded():
    class Anew(Line):
        def reset(self, seed=None):
            self.own = random.Random(seed)
            return super().reset()

    env = Anew(noise=lambda env: env.own.random())
    returns = run(env, max_steps=1).returns
    assert np.array_equal(returns, run(env, max_steps=1).returns) and len({*returns[0]}) == 60


def test_runs_start_from_the_same_environment_even_through_a_patch():
    env = Line()
    env.clock, step = 0, env.step

    def patched(action):
        env.clock += 1
        return step(action)[0], env.clock, False, {}

    env.step = patched
    assert run(env, runs=2, episodes=3, max_steps=1).returns.tolist() == [[1, 2, 3]] * 2


def test_other_processes_give_the_same():
    with ProcessPoolExecutor(1) as pool:
        there = run("gym:Blackjack-v1", runs=2, executor=pool)
    assert np.array_equal(there.q, run("gym:Blackjack-v1", runs=2).q)


@pytest.mark.parametrize(
    ("result", "value", "truncated"),
    [
        ((0, 1, True, False, {}), 1, 0),
        ((0, 1, True, True, {}), 1, 0),
        ((0, 1, False, True, {}), 2, 60),
        ((0, 1, True, {}), 1, 0),
        ((0, 1, True, {"TimeLimit.truncated": True}), 2, 60),
        ((None, 1, np.True_), 1, 0),
        ((0, 1, False, {"note": 1}), 2, 60),
    ],
)
def test_only_termination_ends_the_return(result, value, truncated):
    learned = run(answering(*result), "q-learning", alpha=1, gamma=0.5, max_steps=3)
    assert (learned.q[0, 0].max(), learned.truncated_episodes) == (approx(value), truncated)


def test_wrappers_and_subclasses_are_obeyed():
    class Generous(FrozenLakeEnv):
        def step(self, action):
            state, reward, *rest = super().step(action)
            return state, 7 * reward, *rest

    lake = Generous(desc=["SFG", "HHH"], is_slippery=False)
    env = TransformAction(TimeLimit(lake, 5), lambda a: 3 - a, lake.action_space)
    result = run(TransformObservation(env, lambda s: divmod(s, 3), None), "q-learning", alpha=1)
    assert result.q[0, result.observations.index((0, 1)), 1] == 7 and result.lengths.max() <= 5
    assert result.estimate("falls").mean > 0 and result.estimate("greedy_success").mean == 1
    with pytest.raises(ValueError, match=r"solving needs a table.* reward 7"):
        tuiplay.solve(lake)


@pytest.mark.parametrize("by_name", [True, False])
def test_a_list_of_actions_is_passed_by_name_or_by_place(by_name):
    class Worded(Line):
        n_actions, actions = None, ("left", "right")

        def step(self, action):
            return super().step(action == ("right" if by_name else 1))

    assert run(Worded(), "q-learning").estimate("greedy_return").mean == -4


def test_continuous_observations_need_bins_for_a_table():
    with pytest.raises(ValueError, match="continuous, so no table will do"):
        run("gym:CartPole-v1", features="table")
    env = gymnasium.make("CartPole-v1")
    for bins in (lambda o: tuple(o > 0), lambda o: np.round(o, 1)):
        result = run(TransformObservation(env, bins, env.observation_space), episodes=5)
        assert result.steps > 40 and result.settings["features"] == "table"


class Broken(FrozenLakeEnv):
    def step(self, action):
        raise RuntimeError("two\nlines")


@pytest.mark.parametrize(
    ("env", "words"),
    [
        (Broken(), r"raised RuntimeError: two lines \(test_stepped.py, line"),
        (Line, "is a class"),
        (type("Mute", (Line,), {"n_actions": None})(), "how many actions"),
        (Line(lambda at: None), "must return the first observation"),
        (Line(lambda at: float("nan")), "not a number"),
        (Line(lambda at: np.zeros((99, 99))), "too large"),
        (Spaced(spaces.Discrete(2), int), r"2 is not among .*\(0 to 1\)"),
        (answering(), "must return"),
        (answering(0, "1", False, {}), "finite reward"),
        (answering(0, float("nan"), False, {}), "finite reward"),
        (answering(0, 1, "yes", {}), "must return"),
        ("gym:Pendulum-v1", "action_space is Discrete"),
    ],
)
def test_nonsense_gets_one_line(env, words):
    with pytest.raises(ValueError, match=words) as error:
        run(env)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    "ask",
    [
        tuiplay.solve,
        tuiplay.to_gymnasium,
        lambda env: run(env, measures="error"),
        lambda env: run(env, measures="regret"),
        lambda env: run(env).route,
        lambda env: tuiplay.Simulation(env).measure("optimal"),
        lambda env: tuiplay.Simulation(env).run_until("route"),
    ],
)
def test_what_needs_a_table_says_so(ask):
    with pytest.raises(ValueError, match="needs a table of transitions, and Line is only stepped"):
        ask(Line())


def test_sampled_judging_is_unbiased_where_failures_are_long():
    class Trap(Line):
        def reset(self):
            self.free = random.random() < 0.9
            return 0

        def step(self, action):
            return 0, 0, self.free, {}

    mean, margin = run(Trap(), episodes=1, runs=150, max_steps=300).estimate("greedy_success")
    assert mean == approx(0.9, abs=2 * margin) and margin < 0.06


def test_rewinding_repeats_or_refuses():
    simulation = tuiplay.Simulation(Line(noise=lambda env: random.random() + env.own.random()))
    simulation.run_steps(300)
    q = simulation.q
    simulation.rewind(120), simulation.run_steps(120)
    assert (
        np.array_equal(simulation.q, q)
        and len(simulation.measure("reward").x) == simulation.episodes
    )
    with pytest.raises(ValueError, match="holds no code"):
        simulation.save("own.tuiplay")
    calls = count()
    with pytest.warns(Notice, match="does not repeat"):
        tuiplay.load_world(Line(noise=lambda env: next(calls) / 1e4))
    calls = count()
    simulation = tuiplay.Simulation(Line(noise=lambda env: next(calls) // 500))
    simulation.run_steps(900)
    with pytest.raises(ValueError, match="cannot rewind"):
        simulation.seek(5)
    assert simulation.steps == 900


@pytest.mark.parametrize("name", ["gym:Blackjack-v1", "gym:Taxi-v4,fickle_passenger=true"])
def test_gymnasiums_own_are_saved(name):
    simulation = tuiplay.Simulation(name, "dyna-q")
    simulation.run_steps(150), simulation.save("out.tuiplay")
    again = tuiplay.Simulation.load("out.tuiplay")
    simulation.run_steps(100), again.rewind(70), again.run_steps(170)
    assert np.array_equal(again.q, simulation.q) and again.world.name == name


def test_a_changed_blackjack_does_not_keep_the_name():
    env = gymnasium.make("Blackjack-v1")
    assert tuiplay.load_world(env).name == "gym:Blackjack-v1"
    env.unwrapped.natural = True
    assert tuiplay.load_world(env).name.startswith("custom-")


def test_commands_and_exports(cli):
    Path("mine.py").write_text(
        "def learn(agent, S, A, R, S2, terminated, truncated):\n    agent.Q[S, A] += R\n"
    )
    common = "run --world gym:Blackjack-v1 --algo mine.py --algo sarsa --steps 300 --runs 2"
    code, text, *_ = cli(f"{common} --measure reward --evaluate-every 100 --keep runs --out o.json")
    assert (
        code == 0 and "sampled, as there is no table" in " ".join(text.split()) and "stick" in text
    )
    result = json.loads(Path("o.json").read_text())["results"][0]
    assert result["observations"][-1] == [31, 10, 1] and np.shape(result["greedy_returns"]) == (
        2,
        3,
    )
    mixed = tuiplay.sweep([Line(str), "cliff"], runs=32, episodes=3, keep="runs", compiled=False)
    for suffix in ("json", "npz", "csv"):
        mixed.save(f"out.{suffix}")
    assert np.load("out.npz")["observations_0"].tolist() == list("01234")
    assert np.array_equal(mixed[1].q, run("cliff", runs=32, episodes=3).q)
    assert not list(Path().glob("*.toml"))


def test_a_step_limit_that_cannot_be_lifted_is_told():
    def wrapped(limit):
        env = gymnasium.make("CliffWalking-v1", max_episode_steps=limit)
        return TransformReward(env, float)

    def lengths(env, **limit):
        return tuiplay.run(env, episodes=1, compiled=False, **limit).lengths.tolist()

    with pytest.warns(UserWarning, match="ends episodes after 5 steps, not 9"):
        assert lengths(wrapped(5), max_steps=9) == [[5]]
    assert lengths(wrapped(5)) == [[5]] and lengths(wrapped(5), max_steps=3) == [[3]]
    for lifted in (wrapped(-1), TimeLimit(wrapped(-1), 5)):
        assert lengths(lifted, max_steps=9) == [[9]]
