"""The claims of Chapter 9's figures, and the exact answers on screen."""

import json

from click.testing import CliRunner
from pytest import approx

import tuiplay
from tuiplay.cli.run import run
from tuiplay.cli.solve import solve
from tuiplay.engine.features.sets import features_of
from tuiplay.experiments.figures import load_figure
from tuiplay.render.equation import explanation
from tuiplay.render.readout.prediction import prediction_rows
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.truth import find_truth


def panels(name, **smaller):
    figure = load_figure(name)
    sweeps = [tuiplay.sweep(**each | smaller, compiled=True) for each in figure.sweeps]
    return figure.sheet(sweeps).panels


def test_monte_carlo_ends_at_the_best_fit():
    drawn = panels("figure-9.1", measures=["weighted_error"])  # So Figure 9.10's kernel serves.
    (_, learned, fit), (mu,) = (each.series for each in drawn)
    assert learned.y == approx(fit.y, abs=0.04)
    assert mu.y[[0, 498, 499]] == approx([0.0147, 0.17, 1.37], rel=0.02)


def test_td_ends_at_its_fixed_point_and_a_middling_n_learns_fastest():
    figure = load_figure("figure-9.2")
    td, n_step = figure.sweeps
    fewer = n_step | {"n": [1, 4, 64], "alpha": [0.05, 0.4, 0.8], "runs": 20}
    left, right = figure.sheet([tuiplay.sweep(**e, compiled=True) for e in (td, fewer)]).panels
    assert left.series[1].y == approx(left.series[2].y, abs=0.04)
    one, four, many = (each.y.min() for each in right.series)
    assert four < one < many


def test_fourier_learns_faster_than_polynomials_that_fit_better():
    (chart,) = panels("figure-9.5", runs=2, order=5)
    powers, cosines = (each.y for each in chart.series)
    assert cosines[0] == approx(0.405, abs=0.005)
    assert cosines[-1000:].mean() < powers[-1000:].mean()
    for order in 20, 10, 5:
        kinds = "polynomial", "fourier"
        least = [tuiplay.solve("long-walk", features=k, order=order).best_fit.error for k in kinds]
        assert least[0] < least[1]
    assert least == approx([0.0010, 0.0078], abs=5e-5)


def test_fifty_tilings_pass_the_best_that_one_can_do():
    (chart,) = panels("figure-9.10", runs=2)
    one, fifty = (each.y for each in chart.series)
    assert fifty[-1000:].mean() < chart.levels[0][1] <= one.min()


def test_the_readout_sets_the_learners_error_beside_the_exact_ones():
    frame = Frame.of(tuiplay.Simulation("long-walk", "td"))
    errors = prediction_rows(frame, find_truth(frame))[2]
    assert [text for _, text in errors] == ["0.405", "0.054", "0.117"]


def test_an_explanation_tells_the_ratio_from_the_size_of_the_features():
    policy = {"policy": [[0.4, 0.2, 0.2, 0.2]] * 16, "behaviour": "random"}
    sim = tuiplay.Simulation("small-grid", "n-step-td", n=1, features="fourier", order=1, **policy)
    step = sim.step()
    x = features_of(sim.world, sim.setup.settings).matrix().toarray()[step.state]
    said = "\n".join(explanation(Frame.of(sim)))
    assert f"ρ = {0.8 if step.action else 1.6}," in said
    assert float(said.split("x·x is ")[1].split(".\n")[0]) == approx(x @ x, abs=0.01)


def test_the_commands_give_the_fits():
    def said(command, words):
        return CliRunner().invoke(command, words.split(), catch_exceptions=False).stdout

    exact = json.loads(said(solve, "--world long-walk --groups 10 --json"))
    assert exact["td_fixed_point"]["w"][0] == approx(-0.693224, abs=1e-6)
    assert "√VE 0.054377" in said(solve, "--world long-walk")
    assert "best_fit" not in json.loads(said(solve, "--json"))
    report = said(run, "--world long-walk --episodes 3")
    assert "best fit 0.054, TD(0) fixed point 0.117" in report
