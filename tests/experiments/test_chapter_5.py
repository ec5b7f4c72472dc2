"""The figures of Chapter 5, and the thinned curves that they rest on."""

import json
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import tuiplay
from tuiplay.experiments import plans
from tuiplay.experiments.figures import load_figure


def panels(name, *sizes):
    """At these sizes each is over before its own kernel would have been compiled."""
    figure = load_figure(name)
    sweeps = zip(figure.sweeps, sizes, strict=True)
    return figure.sheet([tuiplay.sweep(**a | b, compiled=False) for a, b in sweeps]).panels


def test_5_1_jumps_at_20_dips_at_the_ace_and_is_noisier_with_a_usable_one():
    early, late, exact, *hard = (p.values for p in panels("figure-5.1", {}, {"episodes": 40_000}))
    for values in late, hard[1]:
        assert values[:2].mean() > 0.5 > -0.2 > values[2:].mean()
        assert values[:2, 0].mean() < values[:2, 1:].mean() - 0.2
    assert (early - exact).std() > (late - exact).std() > (hard[1] - hard[2]).std()


def test_5_2_stars_only_close_calls():
    soft, _, hard, _ = panels("figure-5.2", {"episodes": 100_000})
    q = tuiplay.solve("blackjack").q[:200].reshape(20, 10, 2)
    marks = np.array([*hard.texts[::-1], *soft.texts[::-1]])
    wrong = np.char.startswith(marks, "H") != q.argmax(axis=2)
    assert np.array_equal(wrong, np.char.endswith(marks, "*"))
    # Each pair has started about 240 episodes, whose returns have a variance below 1.
    assert np.ptp(q, axis=2)[wrong].max(initial=0) < 4 * (2 / 240) ** 0.5
    assert wrong.mean() < 0.1


def test_5_3_weighted_is_far_better_at_first_and_both_get_there():
    (chart,) = panels("figure-5.3", {"episodes": 300})
    ordinary, weighted = (each.y for each in chart.series)
    assert ordinary[:3].mean() > 4 * weighted[:3].mean()
    assert max(ordinary[-1], weighted[-1]) < 0.08


def test_5_4_most_runs_lie_below_the_true_value_and_leap():
    (chart,) = panels("figure-5.4", {"episodes": 10_000})
    late = np.array([each.y[each.x >= 1000] for each in chart.series])
    assert len(late) == 10 and np.median(late) < 0.8
    assert np.diff(late).max() > 0.2


@pytest.mark.parametrize("runs", [1, 40])
def test_keeping_less_changes_no_figure(monkeypatch, runs):
    """A single run empties its ledger many times."""
    monkeypatch.setattr(plans, "LEDGER_ROWS", 70 if runs == 1 else 1000)
    job = {"episodes": 400, "runs": runs, "measures": ["regret", "start_value"], "compiled": False}
    every, log, summary = (
        tuiplay.run("max-bias", keep=keep, **job) for keep in ("runs", "log", "summary")
    )
    for less in log, summary:
        assert less.summary() == approx(every.summary(), nan_ok=True)
    x = log.measure("return").x
    assert x[:3].tolist() == [1, 2, 3] and x[-1] == 400 and len(x) < 150
    for name in "return", "length", "regret", "start_value":
        assert np.array_equal(log.measure(name).values, every.measure(name).values[:, x - 1])
    assert log.measure("start_value").values[:, -1] == approx(log.v[:, 0])


def test_exports_say_which_episodes_were_kept():
    result = tuiplay.run("max-bias", episodes=1000, runs=2, keep="log")
    x = result.measure("return").x.tolist()
    result.save("out.json")
    assert json.loads(Path("out.json").read_text("utf-8"))["results"][0]["x"] == x
    assert result.to_dataframe()["episode"].tolist() == 2 * x
    with pytest.raises(ValueError, match="needs a budget of episodes"):
        tuiplay.run(steps=100, keep="log")
