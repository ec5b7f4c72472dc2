"""A sweep is ranked, and a result is reported, by what tells its rules apart."""

import pytest

import tuiplay
from tuiplay.experiments.statistics import Estimate
from tuiplay.render.report.summary import summary
from tuiplay.render.report.verdicts import estimate_words, verdict


def said(*results):
    return " ".join(str(each) for each in summary(results))


@pytest.mark.parametrize("measures", [(), ["error"]])
def test_predictions_are_ranked_by_their_error(measures):
    sweep = tuiplay.sweep(
        "random-walk", "td", alpha=[1, 0.1], episodes=100, runs=10, measures=measures
    )
    assert sweep.best() is sweep[1]
    assert sweep.difference(*sweep).mean > 0.1


def test_sweeping_in_place_is_the_quicker():
    sweep = tuiplay.sweep("small-grid", "policy-evaluation", backups=["synchronous", "in-place"])
    assert sweep.best().settings["backups"] == "in-place"


def test_a_prediction_does_not_lose_to_a_controller():
    sweep = tuiplay.sweep("small-grid", ["td", "q-learning"], episodes=20, runs=3)
    assert verdict(sweep, "return").startswith("A rule that only predicts")


def test_an_off_policy_return_is_said_to_be_the_behaviours():
    given = {"policy": "optimal", "episodes": 5}
    assert "behaviour's" in said(tuiplay.run("small-grid", "td", behaviour="random", **given))
    assert "behaviour's" not in said(tuiplay.run("small-grid", "td", **given))


def test_a_planner_that_has_not_settled_is_told_to_go_on():
    early = tuiplay.run("frozen-lake", "value-iteration", gamma=1, episodes=5)
    assert "Try more sweeps" in said(early)


def test_a_small_figure_with_no_margin_is_not_rounded_to_nothing():
    assert estimate_words(Estimate(0.003, 0.0)).startswith("0.003")


def test_preferences_do_not_become_estimates():
    sim = tuiplay.Simulation("bandit", "gradient-bandit")
    sim.run_steps(500)
    sim.change(algo="sample-average", epsilon=1)
    sim.run_steps(3000)
    assert sim.q[0] == pytest.approx(sim.true_values.ravel(), abs=4 / 250**0.5)


def test_a_computed_world_takes_a_start():
    assert tuiplay.solve("gambler,start=25").start_value == pytest.approx(0.16)
    assert tuiplay.solve("car-rental,start=0").start_value == pytest.approx(421.4141)
    with pytest.raises(ValueError, match="from 1 to 99"):
        tuiplay.solve("gambler,start=100")
