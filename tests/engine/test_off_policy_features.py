"""Chapter 11: Baird's counterexample, TDC, the expected rules and √PBE."""

import numpy as np
import pytest

import tuiplay
from tests.helpers import assert_mean, table_world
from tests.render.test_boards import board
from tuiplay.engine.compile.kernels import Notice
from tuiplay.engine.features.sets import features_of
from tuiplay.engine.solver.approximation import Approximation
from tuiplay.render.equation import explanation
from tuiplay.render.readout.prediction import what_to_expect
from tuiplay.render.views import VIEWS
from tuiplay.rules.fit import rivals_in
from tuiplay.rules.setup import Setup
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.truth import find_truth
from tuiplay.worlds.loading import load_world

X = np.array([[*2 * np.eye(7)[i], 1] for i in range(6)] + [[0] * 6 + [1, 2]])
FIRST = np.array([1.0] * 6 + [10, 1])
WALK = {"world": "random-walk,states=19,left=-1", "features": "groups", "groups": 4}


def drawn(sim, size, view="arrows"):
    frame = Frame.of(sim)
    return str(board(frame, find_truth(frame), view, size)[0])


def test_tdc_is_the_books_two_lines():
    sim, w, v = tuiplay.Simulation("baird", "tdc", alpha=0.005), FIRST, np.zeros(8)
    for _ in range(300):
        step = sim.step()
        x, x2, rho = X[step.state], X[step.next_state], 7 * step.action
        delta = 0.99 * x2 @ w - x @ w
        w = w + 0.005 * rho * (delta * x - 0.99 * x2 * (x @ v))
        v = v + 0.05 * rho * (delta - v @ x) * x
        assert all(" × " in line for line in sim.setup.algorithm.explain(step.learned[0])[:3])
    assert sim.w == pytest.approx(w) and abs(v).max() > 0.01


def test_tdc_on_paper_with_a_table():
    world = table_world(("a", "go", "b", 1), ("b", "go", None, 2))
    sim = tuiplay.Simulation(world, "tdc", alpha=0.5, beta=0.5)
    sim.run_steps(3)
    # The guess at a is 0.5 by then, so b loses α × 0.5 of its 1.
    assert sim.v.tolist() == [0.5 + 0.5 * (1 + 1 - 0.5), 0.75, 0]


def test_tdc_is_td_while_it_guesses_nothing():
    td = tuiplay.run(algo="td", episodes=5, **WALK)
    assert tuiplay.run(algo="tdc", beta=1e-15, episodes=5, **WALK).w == pytest.approx(td.w)


def test_expected_sweeps_give_the_reference_weights():
    w = tuiplay.run("baird", "expected-td", episodes=1000, compiled=False).w[0]
    assert w == pytest.approx([114.4337] * 6 + [6.85, 335.0012], abs=5e-5)


@pytest.mark.parametrize("algo", ["td", "tdc"])
def test_an_expected_rule_is_the_mean_of_its_learner(algo):
    # With a restart at every step, the steps are independent and the two agree exactly.
    runs = tuiplay.run("baird", algo, steps=40, runs=300, max_steps=1, compiled=False).w
    expected = tuiplay.run("baird", f"expected-{algo}", episodes=40, compiled=False).w[0]
    for k in 0, 6, 7:
        assert_mean(runs[:, k], expected[k])


@pytest.mark.parametrize("algo", ["expected-td", "expected-tdc"])
def test_on_policy_they_reach_the_td_fixed_point_where_pbe_is_zero(algo):
    near = {"world": "random-walk", "features": "groups", "groups": 2, "gamma": 0.5}
    result = tuiplay.run(algo=algo, alpha=1, episodes=400, measures=["projected_error"], **near)
    true = tuiplay.solve("random-walk", policy="random", gamma=0.5).evaluation
    exact = Approximation(
        true, features_of(result.setup.world, result.setup.settings).matrix(), true.mu
    )
    assert result.w[0] == pytest.approx(exact.td_fixed_point.w)
    assert result.measure("projected_error").mean[-1] < 1e-9


def test_pbe_is_the_books_formula():
    world = tuiplay.from_arrays(
        [[[0, 1, 0], [0, 0, 1], [0.5, 0.5, 0]]],
        [1, 0, -2],
        gamma=0.9,
        features=(x := np.array([[1, 0], [1, 1], [0, 2]])),
        weights=[3, -1],
    )
    result = tuiplay.run(world, "td", steps=5, measures=["projected_error"])
    v, D = x @ result.w[0], np.diag([0.2, 0.4, 0.4])
    errors = x.T @ D @ ([1, 0, -2] + 0.9 * np.array([v[1], v[2], v[:2].mean()]) - v)
    pbe = errors @ np.linalg.inv(x.T @ D @ x) @ errors
    assert result.measure("projected_error").mean[-1] == pytest.approx(pbe**0.5)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_pbe_is_finite_for_as_long_as_the_error_is():
    job = {"alpha": 1, "steps": 3200, "measures": ["error", "projected_error"], "compiled": False}
    with pytest.warns(Notice, match="overflowed"):
        result = tuiplay.run("baird", "td", **job)
    error, projected = (result.measure(name).values[0] for name in job["measures"])
    huge = (error > 1e100) & (error < 1e300)
    assert error[huge].max() > 1e290
    shares = projected[huge] / error[huge]
    assert 0.1 < shares.min() <= shares.max() < 2


@pytest.mark.parametrize(
    ("changes", "diverges"),
    [
        ({}, True),
        ({"alpha": 1e-6}, True),
        ({"algo": "expected-td"}, True),
        ({"algo": "tdc"}, False),
        ({"features": "table"}, False),
        ({"behaviour": "follow"}, False),
        ({"gamma": 0.8}, False),
    ],
)
def test_divergence_is_claimed_only_where_it_is_bound_to_come(changes, diverges):
    setup = Setup.of("baird").but(**changes)
    assert setup.diverges == diverges
    assert ("smaller" in setup.overflow_advice) != diverges


def test_the_command_prints_the_weights(cli):
    out = cli("run --world baird --algo expected-td --episodes 1000")[1]
    assert "114.4, 6.85, 335.0" in out and "diverges at any α" in out


def test_an_overflow_in_baird_is_told_plainly_and_is_no_error(cli):
    status, out, err = cli("run --world baird --alpha 1 --episodes 800")
    assert (status, err) == (0, "") and "overflowed" in out and "diverges at any α" in out
    with pytest.warns(Notice, match="diverges at any α"):
        tuiplay.run("baird", alpha=1, episodes=800, compiled=False)
    status, _, err = cli("run --world baird --algo tdc --alpha 1 --beta 1 --episodes 800")
    assert status == 1 and "smaller alpha or beta" in err


def test_the_picture_holds_up_to_the_overflow_and_back():
    sim = tuiplay.Simulation("baird", alpha=1)
    assert "any α" in what_to_expect(Frame.of(sim), None)
    while not Frame.of(sim).overflowed:
        assert "Weights" in drawn(sim, (48, 18))
        sim.run_steps(250)
    assert "largest number" in drawn(sim, (120, 27))
    sim.run_steps(50)
    sim.step()
    assert "no number" in explanation(Frame.of(sim))[0]
    sim.seek(0)
    assert "w₇ 10.0" in drawn(sim, (120, 27))


@pytest.mark.parametrize("algo", ["tdc", "expected-tdc", "q-learning", "policy-evaluation"])
def test_the_picture_in_every_view_and_size(algo):
    sim = tuiplay.Simulation("baird", algo)
    sim.run_steps(50)
    for view in set(VIEWS) - {"Q-values"}:
        for size in (26, 8), (40, 15), (120, 27):
            assert "@" in drawn(sim, size, view)


@pytest.mark.parametrize("algo", ["tdc", "expected-tdc"])
def test_both_sets_of_weights_are_saved_and_rewound(algo):
    sim = tuiplay.Simulation("baird", algo)
    sim.run_steps(100)
    sim.save("baird.tuiplay")
    sim.run_steps(100)
    opened, w = tuiplay.Simulation.load("baird.tuiplay"), sim.w
    opened.run_steps(100)
    sim.rewind(150)
    sim.run_steps(150)
    assert sim.w.tolist() == opened.w.tolist() == w.tolist()


def test_weights_pass_from_rule_to_rule():
    sim = tuiplay.Simulation("baird")
    for algo in "expected-tdc", "tdc", "expected-td", "td":
        sim.run_steps(30)
        w = sim.w
        sim.change(algo=algo)
        assert sim.w.tolist() == w.tolist()
        assert not np.any(np.asarray(getattr(sim.learner.run.agent, "guess", 0)))


@pytest.mark.parametrize("algo", ["td", "tdc", "expected-td"])
def test_the_screen_says_what_else_is_in_a_step(algo):
    sim = tuiplay.Simulation("baird", algo)
    sim.step(None if algo == "expected-td" else 1)
    assert any("x·x is 5" in line for line in explanation(Frame.of(sim)))


def test_td_races_tdc():
    assert [each.name for each in rivals_in(load_world("baird"))[:2]] == ["td", "tdc"]


def test_the_figures_show_what_the_book_says():
    sampled, expected = tuiplay.reproduce("figure-11.2").panels
    assert sampled.series[7].y[-1] > 100 and round(expected.series[7].y[-1]) == 335
    for panel in tuiplay.reproduce("figure-11.5").panels:
        *_, w8, ve, pbe = (line.y[-1] for line in panel.series)
        assert (round(ve), round(pbe), round(w8)) == (2, 0, -2)
    assert (round(w8, 2), round(pbe, 1)) == (-2.34, 0)


@pytest.mark.parametrize("features", [[[1], [2]], [[1], [2], [9]], {"b": ["4/2"], "a": [True]}])
def test_a_world_brings_features_by_number_or_by_name(features):
    world = table_world(("a", "go", "b", 0), ("b", "go", None, 0), features=features, weights=[10])
    assert tuiplay.Simulation(world, "td").v.tolist() == [10, 20, 0]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"weights": [1]}, "weights need features"),
        ({"features": "tiles"}, r"belongs under \[settings\]"),
        ({"features": [[1]]}, "no row for the state 'b'"),
        ({"features": []}, "no row for the state 'a'"),
        ({"features": [1, 2]}, "must be a list of numbers"),
        ({"features": [[1]] * 4}, "each of the 3 states"),
        ({"features": [[1], [1, 2]]}, "of 'b' must be a list of 1"),
        ({"features": [[1], [float("nan")]]}, "must be a number"),
        ({"features": {"a": [1], "c": [1]}}, "unknown state in features 'c'"),
        ({"features": [[1], [2]], "weights": [1, 2]}, "weights must be a list of 1"),
        ({"features": [[0] * 400_000] * 2}, "the most is 1,000,000"),
    ],
)
def test_wrong_features_are_refused(keys, message):
    with pytest.raises(ValueError, match=message):
        table_world(("a", "go", "b", 0), ("b", "go", None, 0), **keys)


def test_the_first_change_is_from_the_worlds_own_weights():
    result = tuiplay.run("baird", "expected-td", episodes=1, measures=["value_change"])
    assert result.measure("value_change").mean == pytest.approx([abs(result.v - X @ FIRST).max()])


def test_values_that_have_overflowed_do_not_seem_settled():
    sim = tuiplay.Simulation("baird", "expected-td", alpha=1)
    agent = sim.learner.run.agent
    np.asarray(agent.V.w)[:] = np.nan
    sim.run_episodes(1)
    assert agent.delta == np.inf
    with pytest.warns(Notice, match="overflowed"):
        result = tuiplay.run(
            "baird",
            "expected-td",
            alpha=1,
            episodes=4000,
            measures=["value_change"],
            compiled=False,
        )
    assert result.measure("value_change").mean[-1] == np.inf
