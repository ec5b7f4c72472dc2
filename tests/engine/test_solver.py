import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import tuiplay
from tests.helpers import assert_mean, grid_world, table_world
from tuiplay.engine.routes import greedy_policy


@pytest.mark.parametrize(
    ("world", "gamma", "value"),
    [
        ("cliff", 1, -13),
        ("cliff", 0.99, -12.247898),
        ("cliff", 0.9, -7.458134),
        ("cliff", 0, -1),
        ("windy", 1, -15),
        ("windy-king", 1, -7),
        ("maze", None, 0.513342),
        ("maze", 1, 1),
        ("frozen-lake", 0.99, 0.542026),
        ("frozen-lake", 1, 0.823529),
        ("frozen-lake-8x8", 0.99, 0.414640),
        ("cliff-slippery", 1, -64.709176),
        ("max-bias", 1, 0),
        ("gym:Taxi-v4", 1, 7.93),
        ("gym:Taxi-v4", 0.9, -1.263323),
    ],
)
def test_optimal_values(world, gamma, value):
    assert tuiplay.solve(world, gamma=gamma).start_value == approx(value, abs=1e-6)


def test_q_star_and_decision_states_of_the_cliff():
    exact = tuiplay.solve("cliff")
    assert exact.q[36] == approx([-13, -113, -14, -14])
    assert exact.world.mdp.reachable.sum() == 37


@pytest.mark.parametrize(
    ("epsilon", "best", "steps", "around_q_star"),
    [
        (0.001, -13.304492, 13, -13.304867),
        (0.05, -17.519232, 15, -29.892713),
        (0.1, -20.707677, 15, -50.800048),
        (0.2, -28.633825, 17, -110.110121),
    ],
)
def test_the_cliff_under_exploration(epsilon, best, steps, around_q_star):
    exact, optimal = tuiplay.solve("cliff", epsilon=epsilon), tuiplay.solve("cliff")
    assert (exact.start_value, len(exact.route.actions)) == (approx(best, abs=1e-6), steps)
    policy = greedy_policy(optimal.q.round(9))
    earned = tuiplay.solve("cliff", policy=policy, epsilon=epsilon)
    assert earned.start_value == approx(around_q_star, abs=1e-6)


@pytest.mark.parametrize(
    ("epsilon", "steps"), [(0.0075, 13), (0.0077, 15), (0.156, 15), (0.158, 17)]
)
def test_where_the_best_route_flips(epsilon, steps):
    assert tuiplay.solve("cliff", epsilon=epsilon).route.words == f"{steps} steps"


def test_a_policy_that_never_arrives():
    up = tuiplay.solve("cliff", policy=[0] * 48)
    assert (up.start_value, up.arrival, up.falls, up.route.end) == (-math.inf, 0, 0, "loops")
    assert tuiplay.solve("cliff", policy=[0] * 48, gamma=0.9).start_value == approx(-10)
    assert tuiplay.solve("cliff", policy=[1] * 48, gamma=0.5).falls == math.inf


def test_a_policy_that_practically_never_arrives_gets_words_and_not_a_number():
    with pytest.raises(ValueError, match="too long for exact values"):
        tuiplay.solve("cliff", policy=[0] * 48, epsilon=0.001)


def test_arrival_and_falls_match_what_happens():
    exact = tuiplay.solve("arm", epsilon=0.4)
    sim = tuiplay.Simulation("arm", "expected-sarsa", epsilon=0.4, alpha=1e-12)
    sim.q = exact.q
    assert_mean(sim.run_episodes(1000), exact.start_value)
    assert_mean(sim.curve.series("falls")[1], exact.falls)
    assert exact.arrival == approx(1 - exact.falls)


def test_ties_do_not_send_the_route_into_a_wall():
    tiles = {"G": {"reward": 1}, "H": {"reward": 0}}
    exact = tuiplay.solve(grid_world("S...", ".H.H", "...H", "H..G", step_reward=0, tiles=tiles))
    assert (exact.route.words, exact.arrival) == ("6 steps", approx(1))


def test_circling_for_free_beats_a_costly_end():
    exact = tuiplay.solve(table_world(("a", "end", None, -5), ("a", "wait", "a", 0)))
    assert (exact.start_value, exact.arrival, exact.q[0].tolist()) == (0, 0, [-5, 0])


def test_a_loop_that_pays_is_unbounded_unless_discounted_or_out_of_reach():
    rows = ("a", "end", None, 0), ("a", "go", "b", -1), ("b", "back", "a", 2)
    with pytest.raises(ValueError, match="unbounded"):
        tuiplay.solve(table_world(*rows))
    assert tuiplay.solve(table_world(*rows), gamma=0.5).start_value == approx(0)
    assert tuiplay.solve(table_world(("a", "end", None, 3), ("z", "spin", "z", 1))).start_value == 3


def test_gains_and_losses_that_cancel_have_no_limit():
    world = table_world(("a", "go", "b", 1), ("b", "go", "a", -1), continuing=True)
    with pytest.raises(ValueError, match="no limit"):
        tuiplay.solve(world)


def test_a_trap_is_avoided_and_exploring_falls_into_it():
    world = table_world(("a", "end", None, -9), ("a", "in", "t", 0), ("t", "spin", "t", -1))
    assert tuiplay.solve(world).q[0].tolist() == [-9, -math.inf]
    assert tuiplay.solve(world, epsilon=0.1).start_value == -math.inf


def test_a_changing_world_is_solved_as_it_is_at_a_step():
    assert [tuiplay.solve("shortcut-maze", step=k).route.words for k in (2999, 3000)] == [
        "16 steps",
        "10 steps",
    ]


@pytest.mark.parametrize("world", ["arm", "trader", "dialogue"])
def test_caution_pays_in_the_costly_worlds(world):
    optimal, careful = tuiplay.solve(world), tuiplay.solve(world, epsilon=0.1)
    bold = tuiplay.solve(world, policy=optimal.policy, epsilon=0.1)
    assert careful.start_value > bold.start_value + 0.5
    assert careful.falls < bold.falls / 3


@pytest.mark.parametrize("policy", [[0] * 47, [4] * 48, np.full((48, 4), 0.3)])
def test_bad_policies_are_refused(policy):
    with pytest.raises(ValueError, match="policy must be"):
        tuiplay.solve("cliff", policy=policy)


outcome = st.tuples(st.sampled_from([0, 1, 2, None]), st.sampled_from([0, 0, -1, -3]))


@settings(max_examples=80)
@given(
    st.lists(st.lists(outcome, min_size=1, max_size=2), min_size=6, max_size=6),
    st.sampled_from([0, 0.3]),
    st.sampled_from([1, 0.8]),
)
def test_no_policy_beats_the_solver(pairs, epsilon, gamma):
    rows = [
        (
            k // 2,
            f"{k % 2}",
            following,
            4 + reward if following is None and k % 3 else reward,
            1 / len(outcomes),
        )
        for k, outcomes in enumerate(pairs)
        for following, reward in outcomes
    ]
    world = table_world(*rows, start=0, continuing=True)
    spare = [0] * (world.mdp.states - 3)
    values = [
        tuiplay.solve(world, epsilon=epsilon, gamma=gamma, policy=[*actions, *spare]).v
        for actions in itertools.product((0, 1), repeat=3)
    ]
    assert tuiplay.solve(world, epsilon=epsilon, gamma=gamma).v == approx(
        np.max(values, axis=0), abs=1e-9
    )


def test_one_wide_state_pads_nothing_but_the_q_table():
    rows = [("a", k, k, -abs(k - 70)) for k in range(200)]
    rows += [row for k in range(200) for row in ((k, "end", None, 1), (k, "back", "a", -1))]
    world = table_world(*rows)
    mdp = world.mdp
    assert (len(mdp.reward), mdp.state[200], mdp.action[199]) == (601, 1, 199)
    exact = tuiplay.solve(world)
    assert (exact.start_value, exact.q[1, :3].tolist()) == (1, [1, 0, -math.inf])
    # v = −0.2 × 54.35 + 0.9 × 1 + 0.1 × (v − 1), where 54.35 is the mean of |k − 70|.
    assert tuiplay.solve(world, epsilon=0.2).start_value == approx((-0.2 * 54.35 + 0.8) / 0.9)
