"""Differential SARSA and REINFORCE: on paper, against exact answers, and in their two worlds."""

import io
import math
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from rich.console import Console

import tuiplay
from tests.helpers import assert_mean, chain, table_world
from tuiplay.engine.solver.blind import best_chance, blind_values
from tuiplay.render.report.summary import summary
from tuiplay.render.report.worlds import routes
from tuiplay.rules.starter import write_starter
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.truth import find_truth

DIFFERENTIAL = "differential-sarsa"
LEFT, RIGHT = 0, 1
RING = table_world(("a", "go", "b", 1), ("b", "go", "a", 5), continuing=True)
FORK = table_world(
    ("a", "on", "b", 1), ("a", "off", None, 0), ("b", "on", None, 4), ("b", "off", None, 0)
)


def explanation(sim, step):
    return sim.setup.algorithm.explain(step.learned[-1])


def test_differential_sarsa_on_paper():
    sim = tuiplay.Simulation(RING, DIFFERENTIAL, alpha=0.5, beta=0.25)
    sim.step()  # δ = 1
    step = sim.step()  # δ = 5 − 0.25 + 0.5
    assert sim.q[:, 0].tolist() == [0.5, 2.625]
    assert explanation(sim, step) == [
        "Q ← 0.00 + 0.5 × [ 5 − 0.250 + 0.500 − 0.00 ] = 2.62",
        "avg R ← 0.250 + 0.25 × 5.25 = 1.56, by β × δ",
    ]


def test_with_no_step_for_the_rate_it_is_undiscounted_sarsa():
    common = {"episodes": 3, "max_steps": 50, "compiled": False}
    ours = tuiplay.run("access-control", DIFFERENTIAL, beta=0, **common)
    assert np.array_equal(ours.q, tuiplay.run("access-control", "sarsa", gamma=1, **common).q)


@pytest.mark.parametrize(("world", "rate"), [(RING, 3), (chain(1, 2, 6), 3)])
def test_neither_time_outs_nor_endings_bias_the_rate(world, rate):
    result = tuiplay.run(world, DIFFERENTIAL, beta=0.1, steps=2000, max_steps=3, compiled=False)
    assert result.R_bar == approx([rate])
    assert tuiplay.solve(world, gamma=0.5).rate == approx(rate)


def test_a_rate_is_that_of_the_start_and_not_of_the_discounted_best():
    rows = ("a", "now", "poor", 100), ("a", "later", "rich", 0)
    world = table_world(
        *rows, ("poor", "stay", "poor", 1), ("rich", "stay", "rich", 2), continuing=True
    )
    solution = tuiplay.solve(world, gamma=0.5)
    assert (solution.policy[0, 0], solution.rate) == (1, approx(2))
    assert tuiplay.solve(world, gamma=0.5, policy="random").rate == approx(1.5)


def test_the_best_rate_of_access_control():
    assert tuiplay.solve("access-control").rate == approx(2.748, abs=5e-4)
    truth = find_truth(Frame.of(tuiplay.Simulation("access-control")))
    assert truth.rates[:2] == (approx(2.65, abs=5e-3), approx(2.748, abs=5e-4))
    assert truth.fixed_point.start_value == approx(0, abs=1e-6)  # Where the learner's are.


def test_what_a_differential_rule_has_no_use_for_is_refused():
    with pytest.raises(ValueError, match="so no gamma"):
        tuiplay.run("access-control", gamma=0.9)
    with pytest.raises(ValueError, match="up to a constant"):
        tuiplay.run("access-control", measures=["error"], episodes=1)


def test_figure_10_5_accepts_those_who_pay_most():
    policy, values = tuiplay.reproduce("figure-10.5").panels
    assert policy.values[2:, :7].all() and not policy.values[0, :4].any()
    assert (np.diff(values.series[3].y[:7]) > 0).all()


def test_the_estimate_wobbles_about_the_best_rate_that_exploring_allows():
    best = tuiplay.solve("access-control", epsilon=0.1).rate
    assert_mean(tuiplay.run("access-control", steps=100_000, runs=50).R_bar, best)


@pytest.mark.parametrize(("baseline", "deltas"), [(True, (2, 3)), (False, (3, 4))])
def test_reinforce_on_paper(baseline, deltas):
    settings = {
        "gamma": 0.5,
        "alpha": 0.5,
        "policy_alpha": 0.1,
        "initial_q": 1,
        "baseline": baseline,
    }
    sim = tuiplay.Simulation(FORK, "reinforce", **settings)
    assert not sim.step(0).updates
    step = sim.step(0)  # The returns are 3 and 4.
    moved = 0.1 * 0.5 * np.array(deltas) * [1, 0.5]
    assert sim.q[:2] == approx(1 + np.outer(moved, [1, -1]))
    assert sim.v[:2].tolist() == [2, 2.5]
    first, _, critic = explanation(sim, step)
    assert first.startswith(f"H a on ← 1.00 + 0.1 × 1 × {deltas[0]}.00 × (1 − 0.5) = ")
    assert critic == "V ← 1.00 + 0.5 × [ 3.00 − 1.00 ] = 2.00"


@pytest.mark.parametrize(("baseline", "G"), [(True, 11), (False, 1)])
def test_only_a_baseline_stands_in_for_what_a_time_out_cuts_off(baseline, G):
    sim = tuiplay.Simulation(
        FORK, "reinforce", max_steps=1, alpha=1, initial_q=10, baseline=baseline
    )
    sim.step(0)
    assert sim.v[0] == G


def J(p):
    return (2 * p - 4) / (p * (1 - p))


def test_the_corridor_is_worth_what_its_equations_say():
    mdp = tuiplay.load_world("short-corridor").mdp
    assert blind_values(mdp, [0.05, 0.5, 0.95]) == approx([J(0.05), -12, J(0.95)])
    assert best_chance(mdp) == approx(2 - math.sqrt(2), abs=1e-5)
    assert tuiplay.solve("short-corridor").start_value == -3


def test_the_best_shown_is_what_the_features_allow():
    def truth(algo, **settings):
        return find_truth(Frame.of(tuiplay.Simulation("short-corridor", algo, **settings)))

    leaning = truth("reinforce", lean=math.log(3))
    assert (leaning.worth, leaning.optimum.value) == approx((J(0.25), -11.657), abs=5e-4)
    assert truth("sarsa").exploring.value == approx(J(0.95))
    assert truth("reinforce", features="table").optimum.value == approx(-3)


def test_the_mean_update_is_the_gradient_of_the_return():
    p, size = 0.25, 1e-9
    once = {
        "lean": math.log(3),
        "policy_alpha": size,
        "baseline": False,
        "episodes": 1,
        "runs": 20_000,
    }
    w = tuiplay.run("short-corridor", **once).w[:, 0]
    assert_mean(w[:, RIGHT] / size, (J(p + 1e-6) - J(p)) / 1e-6 * p * (1 - p))


def test_figure_13_2_has_the_baseline_learn_faster():
    helped, plain = (each.estimate() for each in tuiplay.reproduce("figure-13.2", runs=20).results)
    assert helped.mean - 2 * helped.margin > plain.mean + 2 * plain.margin


def test_figure_13_1_has_the_middle_step_size_end_best():
    large, middle, small = (
        each.y[-100:].mean() for each in tuiplay.reproduce("figure-13.1").chart.series
    )
    assert large < small < middle < -11.657


@pytest.mark.parametrize("algo", [DIFFERENTIAL, "reinforce", "actor-critic"])
def test_one_group_for_each_state_is_the_table(algo):
    common = {"episodes": 4, "max_steps": 30, "compiled": False}
    grouped = tuiplay.run("cliff", algo, features="groups", groups=48, **common)
    assert np.array_equal(grouped.q, tuiplay.run("cliff", algo, **common).q)


@pytest.mark.parametrize("algo", ["reinforce", "actor-critic"])
def test_dense_features_are_explained_in_full(algo):
    sim = tuiplay.Simulation("mountain-car", algo, features="fourier", order=2, max_steps=1)
    lines = explanation(sim, sim.step())
    assert all(" × " in line for line in lines if line.startswith(("H ", "V ")))


def test_a_lean_that_is_not_in_use_has_no_effect():
    brief = {"episodes": 1, "max_steps": 5, "keep": "runs", "compiled": False}
    table, tiles = tuiplay.sweep(
        "cliff", "actor-critic", features=["table", "tiles"], lean=3, **brief
    )
    assert table.q[0, 11, 0] == 3  # Too far to have been reached.
    assert np.array_equal(
        tiles.q, tuiplay.run("cliff", "actor-critic", features="tiles", **brief).q
    )


def test_an_actor_that_takes_no_features_still_leans():
    write_starter("mine.py", "actor-critic")
    Path("mine.py").write_bytes(Path("mine.py").read_bytes() + b'NEEDS = "lookup"')
    assert tuiplay.Simulation("cliff", "mine.py", lean=3).q[0, 0] == 3


def test_another_lean_starts_afresh():
    sim = tuiplay.Simulation("short-corridor")
    sim.run_episodes(2)
    assert sim.setup.misfit(sim.setup.but(lean=1))
    assert not sim.setup.misfit(sim.setup.but(algo="sarsa"))


@pytest.mark.parametrize(
    ("world", "said"),
    [("access-control", ["avg R", "2.647", "2.748"]), ("short-corridor", ["−11.657", "● now"])],
)
def test_a_report_gives_the_right_best(world, said):
    results = [tuiplay.run(world, episodes=2, compiled=False)]
    console = Console(width=80, record=True, file=io.StringIO())
    for each in (*summary(results), *routes(results, 80)):
        console.print(each)
    text = console.export_text()
    assert [each for each in said if each not in text] == []
