import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import tuiplay
from tests.helpers import grid_world, table_world
from tuiplay.engine.solver import horizon


def induction(mdp, epsilon, gamma, steps):
    """The textbook's loop, with no leaps."""
    v = np.zeros(mdp.states)
    for _ in range(steps):
        gains = mdp.probability * (mdp.reward + gamma * v[mdp.next_state] * ~mdp.terminated)
        q = mdp.table(np.bincount(mdp.pair, gains), -np.inf)
        mean = q.sum(axis=1, where=mdp.available) / mdp.action_counts
        v = (1 - epsilon) * q.max(axis=1) + epsilon * mean
    return v


@pytest.fixture
def few_steps(monkeypatch):
    monkeypatch.setattr(horizon, "EFFORT", 10_000 * horizon.STEP_COST)


def test_the_lake_within_its_limit():
    exact = tuiplay.solve("frozen-lake", gamma=1, horizon=100)
    assert exact.start_value == exact.q[0].max() == approx(0.744190, abs=1e-6)
    assert exact.arrival == approx(exact.start_value)
    steady = tuiplay.solve("frozen-lake", gamma=0.99).policy
    earned = tuiplay.solve("frozen-lake", gamma=1, horizon=100, policy=steady)
    assert earned.arrival == approx(0.740165, abs=1e-6)


@pytest.mark.parametrize(("steps", "value", "arrival"), [(1, -1, 0), (12, -12, 0), (13, -13, 1)])
def test_of_equally_good_policies_the_one_that_arrives_is_taken(steps, value, arrival):
    exact = tuiplay.solve("cliff", horizon=steps)
    assert (exact.start_value, exact.arrival, exact.falls) == (value, arrival, 0)


def test_the_route_acts_on_the_steps_that_are_left():
    rows = ("a", "go", "b", 0), ("b", "earn", "b", 1), ("b", "cash", None, 5)
    exact = tuiplay.solve(table_world(*rows), horizon=500)
    assert (exact.start_value, exact.arrival, exact.route.words) == (503, 1, "500 steps")
    assert exact.policy[1].tolist() == [1, 0]
    assert tuiplay.solve("frozen-lake", horizon=100).route.end == "varies"


@pytest.mark.parametrize("given", [False, True])
def test_a_route_is_no_longer_than_the_horizon(given):
    policy = tuiplay.solve("cliff").policy if given else None
    short, enough = (tuiplay.solve("cliff", policy=policy, horizon=h).route for h in (12, 13))
    assert (short.end, len(short.actions), enough.words) == ("runs out of steps", 12, "13 steps")


def test_a_long_horizon_is_no_limit(few_steps):
    limited, free = (tuiplay.solve("arm", epsilon=0.3, horizon=h) for h in (10**7, None))
    for name in ("q", "v", "policy", "arrival", "falls"):
        assert getattr(limited, name) == approx(getattr(free, name), abs=1e-9)


def test_time_to_spare_is_not_spent_against_a_wall():
    world = grid_world("S...G", step_reward=0, tiles={"G": {"reward": 1}})
    assert tuiplay.solve(world, policy=tuiplay.solve(world, horizon=50).policy).arrival == 1


CYCLE = [(k, "on", (k + 1) % 97, -97 * (k == 0)) for k in range(97)]


@pytest.mark.parametrize(
    ("rows", "gamma", "value"),
    [
        ([("a", "end", None, -9), ("a", "in", 0, 0), *CYCLE], 1, -9),
        ([("a", "in", 1, 0), *CYCLE], 1, -97 * ((10**7 - 1) // 97)),
        ([("a", "end", None, -500), ("a", "wait", "a", -1)], 1, -500),
        ([("a", "end", None, -1e6), ("a", "wait", "a", -1)], 1, -1e6),
        ([("a", "go", "a", 1, 0.3), ("a", "go", "b", 0, 0.7), ("b", "go", "a", 0)], 1, 3e6 / 1.7),
        ([("a", "wait", "a", 1)], 1 - 1e-7, 1e7 * (1 - np.exp(-1))),
    ],
)
def test_values_that_drift_or_cycle_are_not_walked_through(few_steps, rows, gamma, value):
    mdp = table_world(*rows, continuing=True).mdp
    assert horizon.best_within(mdp, 0, gamma, 10**7) == approx(value, rel=1e-7)


def test_what_does_not_settle_is_refused(few_steps):
    with pytest.raises(ValueError, match="shorter horizon"):
        tuiplay.solve("cliff", policy=[0] * 48, epsilon=0.01, horizon=10**7)


@pytest.mark.parametrize("steps", [0, -1, 2.5, "soon"])
def test_bad_horizons_are_refused(steps):
    with pytest.raises(ValueError, match="horizon"):
        tuiplay.solve("cliff", horizon=steps)


outcome = st.tuples(st.sampled_from([0, 1, 2, 3, None]), st.sampled_from([0, 0, 1, -1, -150]))


@settings(max_examples=40)
@given(
    st.lists(st.lists(outcome, min_size=1, max_size=2), min_size=7, max_size=7),
    st.sampled_from([0, 0, 0.3]),
    st.sampled_from([1, 1, 0.99, 0]),
    st.sampled_from([1, 7, 401]),
)
def test_leaping_gives_what_walking_does(pairs, epsilon, gamma, steps):
    rows = [(k // 2, k % 2, *o, 1 / len(each)) for k, each in enumerate(pairs) for o in each]
    world = table_world(*rows, start=0, continuing=True)
    exact = tuiplay.solve(world, epsilon=epsilon, gamma=gamma, horizon=steps)
    assert exact.v == approx(induction(world.mdp, epsilon, gamma, steps), abs=1e-7)
    assert exact.v == approx((exact.policy * np.where(world.mdp.available, exact.q, 0)).sum(axis=1))
