"""Rules that learn a given policy's values: on paper, against each other, and against the truth."""

import json
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import tuiplay
from tests.helpers import assert_mean, chain, everything, grid_world, table_world
from tuiplay.experiments.book import example_6_2
from tuiplay.experiments.figures import load_figure

RULES = ["td", "n-step-td", "mc-prediction", "lambda-return", "td-lambda", "true-online-td"]
LONG = "random-walk,states=19,left=-1"
LOOP = table_world(("a", "stay", "a", 1), ("a", "leave", None, 0))
STAY, LEAVE = 0, 1


def run(world, algo, **options):
    return tuiplay.run(world, algo, **{"episodes": 8, "compiled": False} | options)


def test_the_walks_have_the_books_values():
    assert tuiplay.solve("random-walk", policy="random").v[1:6] == approx(np.arange(1, 6) / 6)
    assert tuiplay.solve(LONG).v[1:20] == approx(np.arange(-9, 10) / 10)
    wide = tuiplay.solve("random-walk,states=1000,left=-1,jump=100", policy="random")
    assert (wide.v[1], wide.world.mdp.usual_start) == (approx(-0.92196, abs=5e-6), 500)
    with pytest.raises(ValueError, match="at most"):
        tuiplay.load_world("random-walk,states=100000,jump=100000")


def test_equally_likely_outcomes_are_drawn_equally_often():
    sim = tuiplay.Simulation("random-walk,states=99,jump=3", "td", max_steps=1)
    moves = np.array([sim.step().next_state - 50 for _ in range(1500)])
    for move in (-3, -2, -1, 1, 2, 3):
        assert_mean(moves == move, 1 / 6)


@pytest.mark.parametrize(
    ("algo", "own", "due"),
    [
        ("td", {}, [2, 2.5, 3]),
        ("n-step-td", {"n": 2}, [2.25, 3, 3]),
        ("mc-prediction", {}, [2.5, 3, 3]),
        ("lambda-return", {"lam": 0.5}, [2.1875, 2.75, 3]),
        ("td-lambda", {"lam": 0.5}, [2.1875, 2.75, 3]),
        ("true-online-td", {"lam": 0.5}, [2.1875, 2.75, 3]),
    ],
)
def test_an_episode_on_paper(algo, own, due):
    """The one-step errors are 0, 1 and 2. Each reaches back by γ or γλ a step."""
    result = run(chain(1, 2, 4), algo, episodes=1, alpha=0.5, gamma=0.5, initial_q=2, **own)
    assert result.v[0, :3] == approx(due)


def driven(algo, *actions, **settings):
    sim = tuiplay.Simulation(LOOP, algo, alpha=0.5, **settings)
    for action in actions:
        sim.step(action)
    return sim.v[0]


def test_revisits_on_paper():
    visits = STAY, STAY, LEAVE  # The returns are 2, 1 and 0.
    assert driven("mc-prediction", *visits, visit="first") == 1
    assert driven("mc-prediction", *visits, visit="every") == 0.5
    assert driven("td-lambda", STAY, STAY, lam=0.5) == 0.5 + 0.5 * 1.5
    assert driven("td-lambda", STAY, STAY, lam=0.5, trace="replacing") == 0.5 + 0.5


def test_ratios_on_paper():
    policies = {"policy": [[0.75, 0.25], [1, 0]], "behaviour": "random"}
    assert driven("td", STAY, **policies) == 0.5 * 1.5
    assert driven("n-step-td", STAY, STAY, n=2, **policies) == 0.5 * 1.5 * 1.5 * 2
    assert driven("mc-prediction", STAY, LEAVE, visit="first", **policies) == 0.5 * 1.5 * 0.5


@pytest.mark.parametrize(
    ("algo", "own", "simpler"),
    [
        ("n-step-td", {"n": 1}, "td"),
        ("n-step-td", {"n": 10_000}, "mc-prediction"),
        ("lambda-return", {"lam": 0}, "td"),
        ("lambda-return", {"lam": 1}, "mc-prediction"),
        ("td-lambda", {"lam": 0}, "td"),
        ("true-online-td", {"lam": 0}, "td"),
    ],
)
def test_reductions(algo, own, simpler):
    assert run(LONG, algo, gamma=0.97, **own).v == approx(run(LONG, simpler, gamma=0.97).v)


def test_true_online_td_is_the_online_lambda_return():
    alpha, gamma, lam = 0.4, 0.9, 0.7
    sim = tuiplay.Simulation("random-walk", "true-online-td", alpha=alpha, gamma=gamma, lam=lam)
    for _ in range(6):
        first, steps, onward = sim.v, [], []
        while not (steps and steps[-1].terminated):
            before = sim.v
            steps.append(sim.step())
            onward.append(before[steps[-1].next_state])
            returns, G = [], onward[-1]
            for step, value in zip(steps[::-1], onward[::-1], strict=True):
                returns.append(G := step.reward + gamma * ((1 - lam) * value + lam * G))
            v = first.copy()
            for step, G in zip(steps, returns[::-1], strict=True):
                v[step.state] += alpha * (G - v[step.state])
            assert sim.v == approx(v, abs=1e-7)


@pytest.mark.parametrize(
    ("algo", "own", "due"),
    [
        ("n-step-td", {"n": 1, "alpha": 0.8}, 0.3453),
        ("n-step-td", {"n": 4, "alpha": 0.4}, 0.2631),
        ("n-step-td", {"n": 16, "alpha": 0.1}, 0.3211),
        ("td-lambda", {"lam": 0.8, "alpha": 0.3}, 0.2610),
        ("true-online-td", {"lam": 0.8, "alpha": 0.4}, 0.2541),
    ],
)
def test_early_error_on_the_long_walk(algo, own, due):
    result = run(LONG, algo, episodes=10, runs=60, measures=["error"], **own)
    assert_mean(result.measure("error").values.mean(axis=1), due, 5e-5)


@pytest.mark.parametrize(
    ("algo", "alpha", "due"), [("td", 0.05, 0.0356), ("mc-prediction", 0.01, 0.0972)]
)
def test_final_error_on_the_short_walk(algo, alpha, due):
    result = run("random-walk", algo, episodes=100, runs=100, alpha=alpha, measures=["error"])
    assert_mean(result.measure("error").values[:, -1], due, 5e-5)


@pytest.mark.parametrize("algo", RULES[:3])
def test_ratios_lead_to_the_targets_values(algo):
    policy = [[0.6, 0.4], [1, 0]]
    own = {"visit": "first"} if algo == "mc-prediction" else {}
    options = {"policy": policy, "behaviour": "random", "alpha": 0.03, "runs": 30}
    assert tuiplay.solve(LOOP, policy=policy).start_value == approx(1.5)
    assert_mean(run(LOOP, algo, episodes=400, **options, **own).v[:, 0], 1.5)


@pytest.mark.parametrize("algo", RULES)
def test_the_optimal_policy_on_the_cliff(algo):
    result = run("cliff", algo, policy="optimal", alpha=0.5, episodes=80)
    assert result.v[0, 36] == approx(-13, abs=1e-3) and (result.returns == -13).all()
    assert result.route.words == "13 steps" and np.isnan(result.estimate("greedy_success").mean)


def test_a_table_is_one_value_however_it_is_given():
    actions = tuiplay.solve("cliff").policy.argmax(axis=1)
    forms = actions, actions.tolist(), np.eye(4)[actions], dict(enumerate(actions))
    for form in (*forms, json.dumps(actions.tolist())):
        assert (run("cliff", "td", policy=form).returns == -13).all()
    several = [actions, "random", np.full((48, 4), 0.25)]
    sweep = tuiplay.sweep("cliff", "td", policy=several, episodes=1, max_steps=20)
    assert len(sweep) == 3 and sweep.find(policy=actions) is sweep[0]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"policy": "optmal"}, "did you mean optimal"),
        ({"policy": [0, 1]}, "48 actions"),
        ({"policy": [0.5] * 48}, "48 actions"),
        ({"policy": "[0, 1"}, "not valid JSON"),
        ({"policy": 3}, "or a table"),
        ({"behaviour": "optimal"}, r"never takes up in \(0,0\)"),
        ({"policy": [0] * 48, "measures": ["error"]}, "gamma below 1"),
        ({"evaluate_every": 2}, "no greedy policy"),
    ],
)
def test_policies_that_will_not_do(settings, words):
    with pytest.raises(ValueError, match=words):
        run("cliff", "td", **settings)


def test_a_world_offers_policies_by_name():
    world = grid_world("S.G", policies={"Go Right": [1, 1, 1]})
    assert tuiplay.solve(world, policy="go-right").start_value == -2
    assert (run(world, "td", policy="go_right").returns == -2).all()
    for bad, words in (({"random": [1, 1, 1]}, "taken"), ({"short": [1]}, "3 actions")):
        with pytest.raises(ValueError, match=words):
            grid_world("S.G", policies=bad)


@pytest.mark.parametrize("algo", RULES)
def test_saving_with_a_table_in_mid_episode(algo):
    policy = np.tile([0.1, 0.6, 0.2, 0.1], (48, 1))
    sim = tuiplay.Simulation("cliff", algo, max_steps=25)
    sim.run_steps(30)
    sim.change(policy=policy)
    sim.run_steps(30)
    sim.save("a.tuiplay")
    opened = tuiplay.Simulation.load("a.tuiplay")
    for each in (sim, opened):
        each.rewind(40)
        each.run_steps(100)
    assert everything(opened) == everything(sim)


def test_exports_can_repeat_a_run_with_a_table(cli):
    result = run("cliff", "td", policy=np.full((48, 4), 0.25), max_steps=30)
    result.save("a.json"), result.save("a.csv")
    settings = json.loads(Path("a.json").read_text())["results"][0]["settings"]
    assert np.array_equal(tuiplay.run(**settings, episodes=8).v, result.v)
    assert f",{result.settings['policy']}.json," in Path("a.csv").read_text()
    flags = f"--policy {result.settings['policy']}.json --max-steps 30 --episodes 8 --keep runs"
    assert (
        json.loads(cli(f"run --algo td {flags} --json")[1])["results"][0]["v"] == result.v.tolist()
    )


def test_between_control_and_prediction():
    sim = tuiplay.Simulation("cliff", "q-learning")
    sim.run_episodes(30)
    q, v = sim.q, sim.v
    sim.change(algo="td", policy="optimal")
    assert np.array_equal(sim.v, v)
    sim.run_episodes(3)
    v = sim.v
    with pytest.raises(ValueError, match="unknown policy"):
        sim.change(policy="other")
    sim.change(algo="td-lambda")
    assert np.array_equal(sim.v, v)
    sim.change(algo="sarsa")
    assert np.array_equal(sim.q, q)


def test_divergence_is_told():
    with pytest.warns(UserWarning, match="overflowed.*replacing traces"):
        run(LOOP, "td-lambda", policy=[[0.99, 0.01], [1, 0]], alpha=1, lam=1, episodes=300)


def best_of(name):
    """The least error on each line, at a few of the figure's step sizes."""
    figure = load_figure(name)
    (options,) = figure.sweeps
    few = {"n": [1, 4, 32]} if "n" in options else {"lam": [0, 0.8, 1]}
    small = options | few | {"alpha": [0.03, 0.35, 0.8], "runs": 8, "compiled": False}
    return np.array([each.y for each in figure.sheet([tuiplay.sweep(**small)]).panels[0].series])


def test_what_the_figures_on_the_long_walk_show():
    lines = [best_of(f"figure-{each}") for each in ("7.2", "12.3", "12.6", "12.8")]
    assert [np.nanmin(each, axis=1).argmin() for each in lines] == [1] * 4
    for each in lines[1:]:
        assert each[0] == approx(lines[0][0])
    _, offline, accumulating, online = lines
    assert accumulating[1, 2] > offline[1, 2] > online[1, 2]


def test_td_beats_monte_carlo_in_example_6_2():
    sweeps = (each | {"runs": min(30, each.get("runs", 1))} for each in example_6_2.SWEEPS)
    values, errors = example_6_2.panels(*(tuiplay.sweep(**each) for each in sweeps))
    assert (values.series[1].y != 0.5).sum() == 1
    td, mc = ([s.y[50:].mean() for s in errors.series if s.dashed == k] for k in (False, True))
    assert max(td) < min(mc)
