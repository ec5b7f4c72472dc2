"""The rules of Chapter 2: on paper, against each other, and against independent results."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import tuiplay
from tests.helpers import ERRORS, table_world
from tests.simulation.test_explanations import EQUATION, assert_holds
from tuiplay.engine.probes.measures import NAMES as MEASURES
from tuiplay.rules.starter import write_starter

RULES = ["sample-average", "constant-alpha", "gradient-bandit"]
TWO_ARMS = table_world(("a", "low", None, 1), ("a", "high", None, 3))
RUNS = 2000


def test_sample_averages_are_means_whatever_the_start():
    sim = tuiplay.Simulation("bandit", "sample-average", initial_q=7)
    rewards = [sim.step(3).reward for _ in range(5)]
    assert sim.q[0, 2:4] == approx([7, np.mean(rewards)])


def test_a_constant_step_size_weights_rewards_by_their_age():
    sim = tuiplay.Simulation("bandit", "constant-alpha", alpha=0.5, initial_q=8)
    first, second = (sim.step(0).reward for _ in range(2))
    assert sim.q[0, 0] == approx(8 / 4 + first / 4 + second / 2)


def test_the_gradient_on_paper():
    sim = tuiplay.Simulation(TWO_ARMS, "gradient-bandit", alpha=2)
    sim.step(0)
    assert not sim.q[0].any()  # The baseline is this very reward.
    sim.step(1)
    assert (*sim.q[0], sim.v[0]) == approx((-1, 1, 2))
    sim = tuiplay.Simulation(TWO_ARMS, "gradient-bandit", alpha=2, baseline=False)
    sim.step(0), sim.step(1)
    assert sim.q[0] == approx(np.array([1, -1]) * (1 - 6 / (1 + np.exp(-2))))


def test_a_batch_learns_from_the_chances_that_a_live_learner_works_out_again():
    sim = tuiplay.Simulation(TWO_ARMS, "gradient-bandit")
    for _ in range(60):
        sim.step()
    batch = tuiplay.run(TWO_ARMS, "gradient-bandit", steps=60, measures=MEASURES, compiled=False)
    assert np.array_equal(batch.q[0], sim.q)


def changed_ucb(name, added):
    write_starter(name, "ucb")
    source = Path(name).read_text("utf-8")
    Path(name).write_text(source.replace("    def score(", added + "\n    def score("), "utf-8")
    return name


@pytest.mark.parametrize("world", ["bandit", "cliff", "max-bias"])
def test_ucb_picks_what_a_draw_from_its_chances_would(world):
    drawing = "    def behaviour(self, S, chances): Ranking.behaviour(self, S, chances)"
    rules = "ucb", changed_ucb("drawing.py", drawing)
    a, b = (tuiplay.run(world, each, steps=300, runs=2, compiled=False) for each in rules)
    assert np.array_equal(a.q, b.q)


def test_a_behaviour_of_its_own_overrules_the_scores():
    last = "    def behaviour(self, S, chances): chances[:] = [0, 1]"
    sim = tuiplay.Simulation(TWO_ARMS, changed_ucb("last.py", last))
    assert {sim.step().action for _ in range(5)} == {1}


def test_a_score_left_unwritten_is_refused():
    write_starter("mine.py", "ucb")
    path = Path("mine.py")
    path.write_text(path.read_text("utf-8").replace("scores[A] =", "scores[0] ="), "utf-8")
    with pytest.raises(ValueError, match="must write a number into each"):
        tuiplay.Simulation("bandit", "mine.py")


def test_the_gradient_is_of_preferences_that_were_put_in_its_place():
    sim = tuiplay.Simulation(TWO_ARMS, "gradient-bandit", alpha=1, baseline=False)
    sim.run_steps(5)
    sim.q = [[np.log(3), 0], [0, 0]]
    sim.step(0)
    assert sim.q[0] == approx([np.log(3) + 0.25, -0.25])


@pytest.mark.parametrize("algo", ["sarsa", "q-learning", "monte-carlo"])
def test_on_a_bandit_ordinary_rules_are_a_constant_step_size(algo):
    a, b = (tuiplay.run("bandit", each, runs=2, compiled=False) for each in (algo, RULES[1]))
    assert np.array_equal(a.q, b.q)


@pytest.mark.parametrize("algo", RULES)
def test_a_copy_learns_alike_and_every_sum_on_screen_holds(algo):
    write_starter("mine.py", algo)
    sim, own = (tuiplay.Simulation("bandit,arms=3", each) for each in (algo, "mine.py"))
    for _ in range(30):
        own.step()
        (left, result), *_ = EQUATION.findall(sim.setup.algorithm.explain(*sim.step().learned)[0])
        assert "×" in left
        assert_holds(left, result)
    assert np.array_equal(sim.q, own.q)


@pytest.mark.parametrize("algo", RULES)
def test_compiled_code_gives_the_same_bits(algo):
    pytest.importorskip("numba")
    sizes = {"episodes": 100, "runs": 40, "measures": ["optimal"], "evaluate_every": 50}
    fast, slow = (tuiplay.run("bandit,drift=0.1", algo, compiled=c, **sizes) for c in (True, False))
    for name in ("q", "returns", "true_values", "greedy_returns"):
        assert getattr(fast, name).tobytes() == getattr(slow, name).tobytes()


@pytest.mark.parametrize(
    ("world", "algo", "settings", "reward", "optimal"),
    [
        ("bandit", "sample-average", {"epsilon": 0}, 1.023, 0.356),
        ("bandit", "sample-average", {"epsilon": 0.01}, 1.195, 0.590),
        ("bandit", "sample-average", {}, 1.309, 0.797),
        ("bandit", "constant-alpha", {"epsilon": 0, "initial_q": 5}, 1.289, 0.856),
        ("bandit", "constant-alpha", {}, 1.251, 0.750),
        ("bandit", "ucb", {}, 1.383, 0.854),
        ("bandit,mean=4", "gradient-bandit", {}, 5.354, 0.851),
        ("bandit,mean=4", "gradient-bandit", {"baseline": False}, 5.089, 0.490),
    ],
)
def test_independent_results(world, algo, settings, reward, optimal):
    result = tuiplay.run(world, algo, steps=1000, runs=RUNS, measures=["optimal"], **settings)
    late = result.measure("optimal").values[:, -100:]
    for samples, due in ((result.returns.mean(axis=1), reward), (late.mean(axis=1), optimal)):
        assert samples.mean() == approx(due, abs=ERRORS * samples.std(ddof=1) / RUNS**0.5)


@cache
def lines(figure, panel=0):
    return [each.y for each in tuiplay.reproduce(figure, runs=500).panels[panel].series]


def test_figure_2_2_greedy_stalls():
    (much, little, none), optimal = lines("figure-2.2"), lines("figure-2.2", 1)
    assert much[500:].mean() > little[500:].mean() > none[500:].mean() == approx(1, abs=0.15)
    assert optimal[2][-1] == approx(35, abs=9) and 70 < optimal[0][-100:].mean() < 91


def test_figure_2_3_the_optimist_spikes_lags_and_wins():
    optimist, realist = lines("figure-2.3")
    assert optimist[:50].argmax() == 10 and optimist[10] > realist[10]
    assert (optimist[20:80] < realist[20:80]).all() and (
        optimist[400:] > realist[400:]
    ).mean() > 0.95


def test_figure_2_4_ucb_spikes_at_step_11_and_wins():
    ucb, greedy = lines("figure-2.4")
    assert ucb[:20].argmax() == 10 and ucb[12:25].mean() < greedy[12:25].mean()
    assert ucb[100:].mean() > greedy[100:].mean() + 0.05


def test_figure_2_5_a_baseline_is_far_better():
    ends = [each[-100:].mean() for each in lines("figure-2.5")]
    assert min(ends[:2]) > max(ends[2:]) + 15


def test_figure_2_6_each_is_an_inverted_u_and_ucb_is_best():
    assert all(0 < each.argmax() < len(each) - 1 for each in lines("figure-2.6"))
    assert np.argmax([each.max() for each in lines("figure-2.6")]) == 2
