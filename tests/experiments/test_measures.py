"""Budgets of steps, and each measure against a count kept by hand beside a Simulation."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import tuiplay
from tests.helpers import grid_world, table_world
from tuiplay.engine.probes import measures
from tuiplay.experiments.export import dataframe, export
from tuiplay.experiments.result_charts import chart_of

ALL = list(measures.NAMES)


def by_hand(world, algo, target_epsilon, steps, **settings):
    """For each step: its reward, its regret, the error after it, and whether an episode ended."""
    sim, rows = tuiplay.Simulation(world, algo, **settings), []
    solved = {
        phase: [tuiplay.solve(world, step=phase.step, epsilon=e) for e in (0, target_epsilon)]
        for phase in sim.world.phases
    }
    for _ in range(steps):
        best, step = solved[sim.phase][0], sim.step()
        errors = (sim.v - solved[sim.phase][1].v)[sim.phase.mdp.reachable]
        regret = best.v[step.state] - best.q[step.state, step.action]
        rows.append(
            (step.reward, regret, np.sqrt(np.mean(errors**2)), step.terminated or step.truncated)
        )
    return np.array(rows).T


CASES = [
    ("cliff", "sarsa", 0.1, 600),
    ("trader", "q-learning", 0, 300),
    ("blocking-maze", "dyna-q", 0, 1200),
]


@pytest.mark.parametrize(("world", "algo", "epsilon", "steps"), CASES)
def test_each_measure_by_step_and_by_episode(world, algo, epsilon, steps):
    reward, regret, error, ended = by_hand(world, algo, epsilon, steps, max_steps=70)
    expected = {
        "reward": reward,
        "optimal": regret < 1e-9,
        "regret": regret.cumsum(),
        "error": error,
    }
    job = {"runs": 2, "measures": ALL, "max_steps": 70, "compiled": False}
    result = tuiplay.run(world, algo, steps=steps, **job)
    for name, values in expected.items():
        assert result.measure(name).values[0] == approx(values.astype(float), abs=1e-7), name
        assert result.measure(name).x.tolist() == list(range(1, steps + 1))
    ends = np.flatnonzero(ended)
    result = tuiplay.run(world, algo, episodes=len(ends), **job)
    for name, values in expected.items():
        means = [part.mean() for part in np.split(values, ends + 1)[:-1]]
        wanted = means if name in ("reward", "optimal") else values[ends]
        assert result.measure(name).values[0] == approx(wanted, abs=1e-7), name


def test_a_budget_of_steps_is_exact_and_keeps_each_finished_episode():
    result = tuiplay.run("windy", steps=3000, runs=3, evaluate_every=1000)
    sim = tuiplay.Simulation("windy")
    sim.run_steps(3000)
    assert result.steps == 9000 and np.array_equal(result.q[0], sim.q)
    assert result.v[0] == approx(sim.v)
    whole = tuiplay.run("windy", episodes=sim.episodes).returns[0]
    assert np.array_equal(result.returns[0][~np.isnan(result.returns[0])], whole)
    assert result.measure("return").values[0, -1] == whole[-1]
    assert np.isnan(result.measure("length").mean[0]) and result.greedy_returns.shape == (3, 3)
    assert result.estimate().mean == approx(np.nanmean(result.returns, axis=1).mean())


def test_long_budgets_are_read_at_even_steps_and_short_episodes_all_fit():
    world = table_world(("a", "good", None, 1), ("a", "bad", None, 0))
    result = tuiplay.run(world, steps=25_001, measures="reward")
    x, mean, _, _ = result.measure("reward")
    assert (x[0], x[-2], x[-1], result.returns.shape) == (3, 24_999, 25_001, (1, 25_001))
    assert mean @ np.diff(x, prepend=0) == approx(result.returns.sum())


def test_measuring_changes_nothing_and_compiles_to_the_same_bits():
    options = {"steps": 900, "runs": 40, "max_steps": 50}
    plain = tuiplay.run("frozen-lake", **options)
    fast, slow = (
        tuiplay.run("frozen-lake", measures=ALL, compiled=mode, jobs=1 + mode, **options)
        for mode in (True, False)
    )
    assert np.array_equal(plain.q, fast.q)
    for name in ALL:
        assert fast.measure(name).values.tobytes() == slow.measure(name).values.tobytes()


def test_the_error_goes_to_zero_at_the_rules_own_fixed_point():
    world, options = grid_world("S..", ".CG"), {"epsilon": 0.6, "measures": ["error"]}
    off, on = tuiplay.sweep(
        world, ["q-learning", "expected-sarsa"], episodes=2000, keep="runs", **options
    )
    assert [each.estimate("final_error").mean for each in (off, on)] == approx([0, 0], abs=1e-6)
    assert on.v[0, 0] < off.v[0, 0] - 10


def test_sweeps_rank_pair_plot_and_export_a_measure(cli):
    sweep = tuiplay.sweep("cliff", epsilon=[0, 0.2, 0.5], steps=2000, runs=4, measures=["regret"])
    assert sweep.best("regret").settings["epsilon"] == 0
    assert sweep.difference(sweep[2], sweep[0], "regret").excludes_zero
    sweep.plot("out.svg"), sweep.save("out.csv")
    assert "regret so far" in Path("out.svg").read_text()
    last = pd.read_csv("out.csv").query("step == 2000").mean_regret
    assert last.tolist() == approx([each.estimate("regret").mean for each in sweep])
    entry = json.loads(cli("run --steps 50 --measure optimal --json")[1])["results"][0]
    assert entry["steps_per_run"] == len(entry["optimal_means"]) == len(entry["x"]) == 50
    assert "share of optimal actions" in cli("run --steps 5 --measure Optimal")[1]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"steps": 5, "episodes": 5}, "not both"),
        ({"steps": 0}, "steps must be"),
        ({"measures": ["eror"]}, "did you mean error"),
        ({"measures": ["error"], "exploration": "softmax"}, "no one fixed point"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(ValueError, match=words):
        tuiplay.run(**options)


def test_what_was_not_asked_for_says_how_to_ask():
    with pytest.raises(ValueError, match=r"measures=\['error'\]"):
        tuiplay.run(episodes=1).measure("error")


def test_return_and_length_can_be_plotted_unasked():
    result = tuiplay.run("maze", episodes=100, runs=3, compiled=False)
    usual, other = chart_of([result]), chart_of([result], "return")
    assert usual.series[0].y == approx(result.lengths.reshape(3, 50, 2).mean(axis=(0, 2)))
    assert other.series[0].y == approx(result.mean_returns) and "bins" not in other.y_label
    mixed = tuiplay.sweep(["maze", "cliff"], episodes=3, compiled=False)
    assert chart_of(mixed.results).series[0].y == approx(mixed[0].mean_returns)
    with pytest.raises(ValueError, match=r"error was not measured: pass measures=\['error'\]"):
        chart_of([result], "error")
    with pytest.raises(ValueError, match="only plans"):
        chart_of([tuiplay.run("small-grid", "value-iteration", episodes=2)], "return")


def test_sweeps_of_other_budgets_and_measures_share_one_header():
    plain = tuiplay.run("random-walk", "td", episodes=3, keep="curves")
    measured = tuiplay.run("random-walk", "td", steps=40, measures=["error"], keep="curves")
    export([plain, measured], "both.csv")
    for rows in pd.read_csv("both.csv"), dataframe([plain, measured]):
        first, second = rows[rows.episodes == 3], rows[rows.steps_per_run == 40]
        assert list(first.episode) == [1, 2, 3] and first.mean_error.isna().all()
        assert list(first.mean_length) == approx(plain.mean_lengths)
        assert list(second.mean_error) == approx(measured.measure("error").mean)
        assert list(second.step) == [*range(1, 41)] and second.episode.isna().all()


def test_a_measure_is_spelled_alike_wherever_it_is_named():
    name, sizes = "Weighted-Error", {"episodes": 3, "runs": 2, "compiled": False}
    found = tuiplay.sweep(alpha=[0.1, 0.2, 0.3], measures=[name], **sizes)
    errors = [each.estimate("weighted_error").mean for each in found]
    assert [each.estimate(name).mean for each in found] == errors
    assert found.best(name) is found[np.argmin(errors)]
    assert found.difference(found[0], found[1], name).mean == approx(errors[0] - errors[1])
    assert list(chart_of(found.results, name).series[0].y) == errors
    with pytest.raises(ValueError, match="greedy_return has no curve"):
        found[0].measure("greedy_return")


def test_a_planner_has_no_return_to_differ_by():
    both = tuiplay.sweep("small-grid", ["value-iteration", "sarsa"], episodes=3, runs=2)
    assert np.isnan(both.difference(*both, "return").mean)
