"""Exploring starts and importance sampling."""

from itertools import pairwise

import numpy as np
import pytest
from pytest import approx

import tuiplay

SOFT_13 = "blackjack,start=soft 13 v 2"


def lap():
    """Action 0 goes from state to state, for 1 and then 2. Action 1 ends for 4."""
    return tuiplay.from_table(
        [[[(1, 1 - s, 1 + s, False)], [(1, s, 4, True)]] for s in (0, 1)], start=0
    )


def driven(sim, *actions):
    steps = [sim.step(action) for action in actions]
    return sim.setup.algorithm.explain(steps[-1].learned[0])


def test_exploring_starts_average_the_returns_of_first_visits():
    sim = tuiplay.Simulation(lap(), "monte-carlo-es", gamma=0.5)
    for laps in (1, 0):
        if sim.state == 1:
            sim.step(0)
        before = sim.q[0, 0]
        driven(sim, *[0, 0] * (1 + laps), 1)
    # From a: 1 + 2/2 + 1/4 + 2/8 + 4/16, and then 1 + 2/2 + 4/4.
    assert (before, sim.q[0, 0]) == (2.75, 2.875)
    assert sim.q[0, 1] == 4


def test_every_pair_starts_equally_often_and_no_wall_or_cliff_does():
    sim = tuiplay.Simulation("cliff", "monte-carlo-es", max_steps=1)
    counts = np.zeros((48, 4))
    for _ in range(37 * 4 * 30):
        step = sim.step()
        counts[step.state, step.action] += 1
    assert not counts[37:].any()
    assert ((counts[:37] - 30) ** 2 / 30).sum() == approx(147, abs=4 * (2 * 147) ** 0.5)


def test_after_the_start_it_is_greedy():
    sim = tuiplay.Simulation("blackjack", "monte-carlo-es")
    steps = [sim.step() for _ in range(3000)]
    explored = [(a.terminated, b.exploratory) for a, b in pairwise(steps)]
    assert (True, True) in explored and (False, True) not in explored


def test_exploring_starts_find_the_best_play_in_states_seldom_dealt():
    result = tuiplay.run("blackjack", "monte-carlo-es", episodes=20_000, runs=2, compiled=False)
    assert -0.07 < result.estimate("greedy_return").mean <= tuiplay.solve("blackjack").start_value
    assert (result.q[:, 100:200] != 0).mean() > 0.95


@pytest.mark.parametrize(
    ("weighted", "visit", "value", "line"),
    [
        (True, "first", 7, "V(0) ← (0.00 + 4.5 × 7.00) / (0 + 4.5) = 7.00"),
        (False, "first", 31.5, "V(0) ← (0.00 + 4.5 × 7.00) / (0 + 1) = 31.50"),
        (True, "every", (31.5 + 0.5 * 4) / 5, "V(0) ← (0.00 + 4.5 × 7.00) / (0 + 4.5) = 7.00"),
        (False, "every", (31.5 + 0.5 * 4) / 2, "V(0) ← (0.00 + 4.5 × 7.00) / (0 + 1) = 31.50"),
    ],
)
def test_importance_sampling_on_paper(weighted, visit, value, line):
    """Going on has ρ = 0.6 / 0.2, and ending 0.4 / 0.8."""
    policies = {"policy": [[0.6, 0.4]] * 2, "behaviour": [[0.2, 0.8]] * 2}
    sim = tuiplay.Simulation(
        lap(), "importance-sampling", weighted=weighted, visit=visit, **policies
    )
    lines = driven(sim, 0, 0, 1)
    assert sim.v[0] == approx(value)
    assert lines[:3] == [
        line,
        "G = 1 + 2 + 4 = 7.00",
        "ρ = 3 × 3 × 0.5 = 4.5, from π / b of each action",
    ]


def test_a_weighted_mean_waits_for_some_weight():
    sim = tuiplay.Simulation("one-state", initial_q=0.3)
    assert driven(sim, 1)[0] == "V(s) stays 0.300: every return from there has had ρ = 0."


def test_another_policy_starts_the_sums_again():
    sim = tuiplay.Simulation("one-state")
    sim.run_episodes(200)
    assert sim.v[0] == 1
    sim.change(policy=[1, 0])
    sim.run_episodes(20)
    assert sim.v[0] == 0


@pytest.mark.parametrize("visit", ["first", "every"])
def test_on_policy_all_three_are_the_plain_mean(visit):
    def v(algo, **settings):
        return tuiplay.run("random-walk", algo, episodes=50, visit=visit, **settings).v

    mean = v("mc-prediction", alpha=1, alpha_schedule="visits", alpha_power=1)
    assert v("importance-sampling") == approx(mean)
    assert v("importance-sampling", weighted=False) == approx(mean)


@pytest.mark.parametrize("weighted", [True, False])
def test_both_find_the_value_of_the_books_hand(weighted):
    exact = tuiplay.solve(SOFT_13, policy="stick-on-20").start_value
    assert exact == approx(-0.277204, abs=5e-7)
    policies = {"policy": "stick-on-20", "behaviour": "random", "weighted": weighted}
    result = tuiplay.run(SOFT_13, "importance-sampling", episodes=1500, runs=20, **policies)
    found = result.v[:, 111]
    assert found.mean() == approx(exact, abs=4 * found.std(ddof=1) / 20**0.5)
