import json
import tracemalloc
from concurrent.futures import CancelledError
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import tuiplay
from tests.helpers import table_world
from tuiplay.engine.compile.kernels import Notice
from tuiplay.experiments.jobs import Job
from tuiplay.experiments.planning import make_plan, values_of
from tuiplay.experiments.result_charts import chart_of
from tuiplay.render.report.verdicts import verdict
from tuiplay.rules.starter import write_starter

SMALL = {"episodes": 12, "max_steps": 50, "compiled": False}


def test_run_k_does_not_depend_on_runs_or_jobs():
    few, many = (
        tuiplay.run("frozen-lake", "dyna-q", runs=n, jobs=j, **SMALL) for n, j in ((3, 1), (50, 2))
    )
    assert (many.returns.shape, many.q.shape, many.lengths.dtype.kind) == (
        (50, 12),
        (50, 16, 4),
        "i",
    )
    assert np.array_equal(few.q, many.q[:3]) and np.array_equal(few.lengths, many.lengths[:3])
    other_seed = tuiplay.run("frozen-lake", "dyna-q", runs=50, seed=1, **SMALL)
    assert len({row.tobytes() for row in (*many.lengths, *other_seed.lengths)}) == 100


def test_streamed_statistics_match_those_of_the_arrays():
    sweep = tuiplay.sweep("trader", ["sarsa", "q-learning"], runs=37, keep="runs", **SMALL)
    a, b = (each.returns.mean(axis=1) for each in sweep)
    assert sweep[0].mean_returns == approx(sweep[0].returns.mean(axis=0))
    assert sweep[0].estimate() == approx((a.mean(), stats.sem(a) * stats.t.ppf(0.975, 36)))
    gap, margin = sweep.difference(*sweep)
    assert (gap - margin, gap + margin) == approx(
        tuple(stats.ttest_rel(a, b).confidence_interval())
    )
    assert sweep[0].steps == sweep[0].lengths.sum()


def test_a_plots_band_is_the_interval_of_the_points_drawn():
    result = tuiplay.run(episodes=503, runs=100)
    (series,) = chart_of([result]).series
    last = result.returns[:, 500:].mean(axis=1)
    expected = stats.t.interval(0.95, 99, last.mean(), stats.sem(last))
    assert (series.x[-1], *(edge[-1] for edge in series.band)) == approx((502, *expected))
    assert series.y[3] == approx(result.returns[:, 30:40].mean())


def test_ranges_include_both_ends_exactly():
    assert values_of("alpha", "0.1:1:0.1") == [k / 10 for k in range(1, 11)]
    assert values_of("n", ["1:3", 8, "8"]) == [1, 2, 3, 8]
    assert values_of("epsilon", "0.2:0:-0.1") == [0.2, 0.1, 0]


@pytest.mark.parametrize(
    "text", ["1:0:0.1", "0:1:0", "0.1:1", "a:b:c", "0:1:1e-9", "0:inf:1", "nan:1:1"]
)
def test_bad_ranges(text):
    with pytest.raises(ValueError, match=r"a range is|limit of"):
        values_of("epsilon", text)


def test_a_setting_multiplies_only_the_algorithms_that_use_it():
    sweep = tuiplay.sweep(
        "cliff", ["sarsa", "n-step-sarsa"], n=[2, 3], alpha=np.array([0.1, 0.2]), **SMALL
    )
    assert [(r.settings["algo"], r.settings.get("n")) for r in sweep].count(("sarsa", None)) == 2
    assert len(sweep) == 6 and sweep.find(n=3, alpha=0.2).runs == 1
    assert pd.DataFrame(sweep.table()).mean_return[5] == sweep[5].estimate().mean
    with pytest.raises(ValueError, match=r"use tuiplay\.sweep"):
        tuiplay.run(alpha=[0.1, 0.2])


def test_the_verdict_says_what_cannot_be_told_apart():
    twins = tuiplay.sweep(
        "cliff", ["q-learning", "expected-sarsa"], target_epsilon=0, runs=5, **SMALL
    )
    assert "cannot be told apart" in verdict(twins)
    assert "It leads Q-learning" in verdict(
        tuiplay.sweep("cliff", ["sarsa", "q-learning"], runs=100)
    )


def test_greedy_evaluation_does_not_disturb_learning():
    plain, watched = (
        tuiplay.run("cliff", "q-learning", episodes=200, evaluate_every=k) for k in (0, 50)
    )
    assert np.array_equal(plain.q, watched.q)
    assert watched.evaluated_episodes.tolist() == [50, 100, 150, 200]
    assert watched.greedy_returns[0, -1] == watched.mean_greedy_returns[-1] == -13


def test_truncations_are_counted():
    assert tuiplay.run(episodes=7, runs=3, max_steps=5).truncated_episodes == 21


def test_overflow_is_reported(cli):
    Path("up.py").write_text(
        "def learn(agent, S, A, R, S2, a, b):\n"
        "    agent.Q[S, A] = 1e300 * (float(agent.Q[S, A]) + 1)\n"
    )
    with pytest.warns(Notice, match="overflowed in 1 of 1 runs"):
        tuiplay.run("cliff", "up.py", episodes=1, max_steps=20)
    status, out, err = cli("run --algo up.py --episodes 1 --max-steps 20")
    assert status == 1 and "overflowed" in out and "overflowed" in err and "nan" not in out


def test_memory_does_not_grow_with_runs():
    def peak(runs):
        tracemalloc.start()
        tuiplay.run(episodes=100, max_steps=3, runs=runs, keep="curves", jobs=1, compiled=True)
        return tracemalloc.get_traced_memory()[1], tracemalloc.stop()

    peak(500)
    assert peak(33_000)[0] < 1.5 * peak(11_000)[0]


def test_what_cannot_fit_is_refused_with_its_size():
    with pytest.raises(ValueError, match=r"needs 16,0\d\d\.\d GB"):
        tuiplay.run(episodes=10**6, runs=10**6)
    with pytest.raises(ValueError, match="keep='runs'"):
        _ = tuiplay.run(episodes=1, keep="curves").returns


def test_cancelling():
    job = Job(make_plan(episodes=10**6, runs=10**6, keep="summary"), compiled=False)
    with pytest.raises(CancelledError):
        job.run(lambda _: job.cancel())


def test_a_dask_cluster_gives_identical_results():
    from distributed import Client, LocalCluster

    write_starter("mine.py", "sarsa")
    options = {"runs": 6, "keep": "runs", **SMALL}
    here = tuiplay.sweep("trader", ["dyna-q", "mine.py"], **options)
    cluster = LocalCluster(
        host="127.0.0.1", n_workers=2, threads_per_worker=1, dashboard_address="127.0.0.1:0"
    )
    with cluster, Client(cluster) as client:
        there = tuiplay.sweep(
            "trader", ["dyna-q", "mine.py"], executor=client.get_executor(), **options
        )
    for a, b in zip(here, there, strict=True):
        assert np.array_equal(a.q, b.q) and np.array_equal(a.mean_returns, b.mean_returns)
    assert here.difference(*here) == there.difference(*there)


@pytest.mark.parametrize(
    ("keep", "rows", "column"),
    [("runs", 72, "episode_return"), ("curves", 24, "mean_return"), ("summary", 2, "mean_return")],
)
def test_csv_is_tidy_and_repeats_the_run(keep, rows, column):
    sweep = tuiplay.sweep("cliff", ["sarsa", "expected-sarsa"], runs=3, seed=5, keep=keep, **SMALL)
    sweep.save("out.CSV")
    table = pd.read_csv("out.CSV")
    assert len(table) == rows and set(table.version) == {tuiplay.__version__}
    first = table[table.algo == "sarsa"]
    again = tuiplay.run(**first.iloc[0][[*sweep[0].settings, "episodes", "runs"]])
    assert first[column].mean() == approx(again.returns.mean())


def test_json_and_npz():
    result = tuiplay.run("max-bias", runs=2, evaluate_every=6, **SMALL)
    result.save("out.json"), result.save("out.npz")
    entry = json.loads(Path("out.json").read_text(), parse_constant=pytest.fail)["results"][0]
    assert entry["returns"] == result.returns.tolist() and entry["q"][0][0][-1] is None
    with np.load("out.npz") as arrays:
        assert np.array_equal(arrays["q_0"], result.q)
        assert json.loads(str(arrays["about"]))["results"][0]["settings"] == result.settings


def test_a_name_cannot_become_a_formula():
    Path("=cmd|[b]$x$.txt").write_text("S.G")
    sweep = tuiplay.sweep("=cmd|[b]$x$.txt", **SMALL)
    sweep.save("out.csv"), sweep.plot("out.svg")
    assert set(pd.read_csv("out.csv").world) == {"./=cmd|[b]$x$.txt"}
    assert "=cmd|[b]$x$.txt" in Path("out.svg").read_text()


@pytest.mark.parametrize(("suffix", "magic"), [("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_plots(suffix, magic):
    world = table_world(("a", "x", None, 1), ("a", "y", None, 0))
    tuiplay.sweep(world, alpha="0.1:0.3:0.1", runs=3, **SMALL).plot(f"out.{suffix}")
    assert Path(f"out.{suffix}").read_bytes().startswith(magic)


def test_three_values_give_three_curves_if_those_are_asked_for(cli):
    job = tuiplay.sweep("bandit", epsilon=[0, 0.01, 0.1], steps=20, runs=2)
    assert job.plot(curves=True).axes[-1].get_xlabel() == "pull"
    assert job.plot().axes[-1].get_xlabel().startswith("ε")
    command = "run --world bandit --epsilon 0:0.2:0.1 --steps 20 --curves"
    assert "▲ Sample average, ε 0.2" in cli(command)[1]
    assert "only a summary is kept" in cli(f"{command} --keep summary")[2]
