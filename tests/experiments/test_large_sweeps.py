from pathlib import Path

import pytest
from pytest import approx

import tuiplay
from tuiplay.experiments.statistics import Estimate

SMALL = {"episodes": 2, "max_steps": 5, "compiled": False, "jobs": 1}


def test_more_than_a_thousand_combinations():
    grid = {"alpha": "0.025:1:0.025", "epsilon": "0.01:0.3:0.01"}
    sweep = tuiplay.sweep("max-bias", **grid, runs=3, keep="runs", **SMALL)
    a, b = sweep.find(alpha=0.5, epsilon=0.3), sweep[0]
    alone = tuiplay.run("max-bias", alpha=0.5, epsilon=0.3, runs=3, **SMALL)
    assert (len(sweep), a.returns.tolist()) == (1200, alone.returns.tolist())
    assert sweep.difference(a, b) == approx(Estimate.of((a.returns - b.returns).mean(axis=1)))


def test_the_report_shows_the_best_of_so_many(cli):
    flags = "--world max-bias --alpha 0.001:1:0.001 --alpha 0.0005 --episodes 1 --jobs 1"
    status, out, _ = cli(f"run {flags} --out all.csv")
    assert (status, out.count("\nα ")) == (0, 20) and "The best 20 of 1,001 by return" in out
    assert len(Path("all.csv").read_text("utf-8").splitlines()) == 1002


def test_too_many_are_refused_before_any_is_made(monkeypatch):
    monkeypatch.setattr("tuiplay.experiments.planning.Setup", None)
    with pytest.raises(ValueError, match="limit of 100,000 combinations"):
        tuiplay.sweep(alpha="0.001:1:0.001", epsilon="0:1:0.01")
