"""The greedy measures against a plain step-by-step sum, and defaults that learn."""

import json
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import tuiplay
from tests.helpers import assert_mean
from tuiplay import worlds
from tuiplay.engine.routes import greedy_policy
from tuiplay.engine.solver.judging import totals_within
from tuiplay.experiments import judgement
from tuiplay.render.canvas import Canvas
from tuiplay.render.live_charts import levels_of
from tuiplay.render.palette import DARK
from tuiplay.render.readout import draw_readout
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.truth import find_truth

load_world = cache(tuiplay.load_world)


def step_by_step(mdp, q, horizon, gamma=1.0):
    policy = greedy_policy(q)[mdp.state, mdp.action] * mdp.probability
    mass, success, reward = mdp.start, 0.0, 0.0
    for _ in range(horizon):
        flow = mass[mdp.state] * policy
        success += flow[mdp.terminated & ~mdp.fell].sum()
        reward += flow @ mdp.reward
        mass = gamma * np.bincount(mdp.next_state, flow * ~mdp.terminated, mdp.states)
    return success, reward


@settings(max_examples=40)
@given(
    st.sampled_from(["cliff", "frozen-lake-8x8", "max-bias", "windy-king", "gym:Taxi-v4"]),
    st.sampled_from([1, 2, 7, 121, 500]),
    st.sampled_from([1, 6]),
    st.sampled_from([1, 3, 10**6]),
    st.sampled_from([0.9, 1]),
)
def test_any_policies_with_any_ties(name, horizon, count, levels, gamma):
    mdp = load_world(name).mdp
    tables = np.random.default_rng(horizon).integers(levels, size=(count, *mdp.available.shape))
    tables = np.where(mdp.available, tables, -np.inf)
    policies = greedy_policy(tables)[:, mdp.available]
    found = np.transpose(totals_within(mdp, policies, horizon, gamma)[:2])
    assert found == approx(np.array([step_by_step(mdp, q, horizon, gamma) for q in tables]))


@pytest.mark.parametrize("horizon", [9, 301])
def test_a_world_in_which_any_state_may_follow_any(horizon):
    rng = np.random.default_rng(0)
    mdp = tuiplay.from_arrays(rng.dirichlet(np.ones(160), (2, 160)), rng.random((160, 2))).mdp
    q = rng.integers(2, size=(160, 2))
    found = totals_within(mdp, greedy_policy(q).reshape(1, -1), horizon, 0.99)
    assert found.reward[0] == approx(step_by_step(mdp, q, horizon, 0.99)[1])


@pytest.mark.parametrize("world", ["cliff", "frozen-lake", "gym:Taxi-v4", "trader"])
def test_a_result_judges_each_runs_final_table(world):
    result = tuiplay.run(world, episodes=40, runs=5, max_steps=150, evaluate_every=20)
    expected = np.array([step_by_step(result.phase.mdp, q, 150) for q in result.q])
    assert result.estimate("greedy_success").mean == approx(expected[:, 0].mean())
    assert result.estimate("greedy_return").mean == approx(expected[:, 1].mean())
    assert result.greedy_returns[:, -1] == approx(expected[:, 1])
    earlier = tuiplay.run(world, episodes=20, runs=5, max_steps=150)
    assert result.greedy_successes[:, 0] == approx(earlier.judged("greedy_success"))


def test_a_loop_counts_to_the_step_limit_however_long():
    mdp = tuiplay.load_world("cliff").mdp
    always_up = np.tile([1.0, 0, 0, 0], (50, 48))
    assert set(totals_within(mdp, always_up, 10**7).reward) == {-(10**7)}


def test_a_changing_world_is_judged_as_it_stood_at_the_end():
    result = tuiplay.run("shortcut-maze", "dyna-q", episodes=3, max_steps=500)
    assert result.phase.step == 0


def test_only_the_first_200_runs_are_judged_and_exports_say_so():
    options = {"episodes": 4, "max_steps": 9, "evaluate_every": 2}
    many, few = (tuiplay.run("frozen-lake", runs=runs, **options) for runs in (230, 200))
    assert many.estimate("greedy_return") == few.estimate("greedy_return")
    many.save("out.csv")
    assert pd.read_csv("out.csv").greedy_success.count() == 400
    assert (many.summary()["judged_runs"], many.summary()["greedy_sampled"]) == (200, False)


def test_a_large_world_is_sampled_and_says_so(monkeypatch, cli):
    options = {"episodes": 300, "runs": 40, "max_steps": 25, "compiled": True}
    exact = tuiplay.run("frozen-lake", **options)
    truth = exact.judged("greedy_success")
    monkeypatch.setattr(judgement, "MAX_EXACT_STATES", 15)
    assert_mean(tuiplay.run("frozen-lake", **options).judged("greedy_success") - truth, 0)
    assert "sampled" in cli("run --world frozen-lake --episodes 5")[1]
    assert json.loads(cli("run --episodes 5 --json")[1])["results"][0]["greedy_sampled"]


def test_each_world_has_its_own_best():
    sweep = tuiplay.sweep(["cliff", "windy"], alpha=[0.1, 0.5], episodes=30, runs=2)
    with pytest.raises(ValueError, match="has its own best"):
        sweep.best()
    assert sweep.best(world="windy").settings["world"] == "windy"
    gap = sweep.difference(sweep[0], sweep[1], "greedy_return").mean
    assert gap == approx(
        sweep[0].estimate("greedy_return")[0] - sweep[1].estimate("greedy_return")[0]
    )


def readout(sim, size=(30, 8)):
    canvas, frame = Canvas.blank(*size, DARK), Frame.of(sim)
    draw_readout(canvas, frame, find_truth(frame))
    return " ".join(str(canvas).replace("│", " ").split())


def test_a_best_possible_figure_has_the_limit_and_discount_of_its_neighbour():
    lake = find_truth(Frame.of(tuiplay.Simulation("frozen-lake")))
    assert levels_of(lake, "return")[0] == ("best return 0.744", approx(0.744190, abs=1e-6))
    assert lake.optimum.value == approx(tuiplay.solve("frozen-lake", horizon=100).start_value)
    sim = tuiplay.Simulation(gamma=0.9)
    assert levels_of(find_truth(Frame.of(sim)), "return")[1][0] == "best return at ε −20.7"
    assert "best value at ε −11.4" in readout(sim)


def test_the_live_greedy_curve_is_exact():
    sim = tuiplay.Simulation("frozen-lake", "q-learning")
    sim.run_episodes(400)
    frame = Frame.of(sim)
    curve = find_truth(frame).greedy
    sim.seek(frame.past[-9][0])
    assert curve[-10, 1:3] == approx(step_by_step(sim.world.mdp, sim.q, 100))
    assert abs(curve[-10, 0] - sim.episodes) <= 1 and len(curve) > 60


def test_a_poor_policy_is_explained(cli):
    sim = tuiplay.Simulation()
    sim.run_episodes(300)
    while sim.route().end != "loops":
        sim.run_until("route")
    assert "greedy return −10000 At α 0.5 Q stays noisy" in readout(sim)
    assert "Try α = 0.1 for longer, or Expected SARSA" in readout(sim, (38, 24))
    assert "It learns from whole" in cli("run --algo monte-carlo --runs 8 --episodes 20")[1]
    assert "Try" not in cli("run --algo q-learning")[1]


@pytest.mark.parametrize("job", ["--steps 30 --runs 5", "--world gym:Taxi-v4 --episodes 20"])
def test_alpha_is_not_blamed_for_too_little_training(cli, job):
    assert "Try more episodes" in " ".join(cli(f"run {job}")[1].split())


def test_no_winner_is_named_without_a_finished_episode(cli):
    out = cli("run --algo sarsa --algo q-learning --steps 300 --runs 20")[1]
    assert "No best return" in out and "Best" not in out
    assert "last 100" in out and "0.0000" not in out


def test_a_report_says_what_its_dots_are(cli):
    assert "· not yet learned" in cli("run --world frozen-lake-8x8 --algo q-learning")[1]
    assert "not yet learned" not in cli("run --algo q-learning")[1]


def test_the_advice_helps():
    def success(world, algo, episodes, **settings):
        result = tuiplay.run(world, algo, episodes=episodes, runs=100, keep="summary", **settings)
        return result.estimate("greedy_success").mean

    assert success("cliff", "sarsa", 5000) < 0.9 < success("cliff", "sarsa", 5000, alpha=0.1)
    assert (
        success("cliff", "monte-carlo", 500) < 0.7 < success("cliff", "monte-carlo", 500, alpha=0.1)
    )
    lake = ("frozen-lake", "q-learning", 10_000)
    assert success(*lake, gamma=1, alpha=0.5) < 0.3 < success(*lake, alpha=0.5)


UNSOLVED = "bandit", "mountain-car", "cart-pole"
NO_CHOICE = "random-walk", "long-walk"
"""With one action, every table has the best policy."""


@pytest.mark.parametrize("algo", ["q-learning", "expected-sarsa"])
@pytest.mark.parametrize(("name", "good"), [("mountain-car", -150), ("cart-pole", 350)])
def test_defaults_learn_in_continuous_worlds(name, good, algo):
    assert tuiplay.run(name, algo, runs=12, compiled=True).estimate("final_return").mean > good


@pytest.mark.parametrize("algo", ["q-learning", "expected-sarsa"])
@pytest.mark.parametrize("name", [w for w in worlds.NAMES if w not in UNSOLVED + NO_CHOICE])
def test_defaults_learn_and_go_on_doing_so(name, algo, monkeypatch):
    """Expected SARSA heads for the best policy that explores, so it is held to that one's route."""
    world = tuiplay.load_world(name)
    mdp, usual = world.phases[-1].mdp, tuiplay.Simulation(world, algo).settings

    def discounted(mdp, policies, _=None):
        return totals_within(mdp, policies, usual.max_steps, usual.gamma)

    aim = tuiplay.solve(world, epsilon=0.1 * (algo != "q-learning"), step=10**6).policy
    best = discounted(mdp, greedy_policy(aim[None])[:, mdp.available]).reward[0]
    scale = abs(tuiplay.solve(world, step=10**6).start_value) or 0.1
    long = {"car-rental": 500, "access-control": 1000}  # Episodes of 100 and 1,000 steps.
    enough = {"frozen-lake-8x8": 40_000, "blackjack": 300_000, **long}.get(name, 10_000)
    monkeypatch.setattr(judgement, "totals_within", discounted)
    sizes = {"episodes": 3 * enough, "evaluate_every": enough, "runs": 24, "keep": "curves"}
    result = tuiplay.run(world, algo, features="table", compiled=True, **sizes)
    then, _, later = result.greedy_returns.T
    assert min(then.mean(), later.mean()) > best - 0.15 * scale
    then = np.minimum(then, best)
    assert (later - then).mean() >= -4 * (later - then).std(ddof=1) / np.sqrt(24) - 1e-9
