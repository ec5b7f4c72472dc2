import itertools

import numpy as np
import pytest
from pytest import approx

import tuiplay
from tests.helpers import ACTING, ON_GRIDS, chain, declared, everything, grid_world
from tuiplay.engine.core.algorithm import built_in
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.truth import find_truth


@pytest.mark.parametrize("algo", ON_GRIDS)
def test_a_simulation_is_run_zero(algo):
    settings = {"seed": 7, "max_steps": 60}
    result = tuiplay.run("cliff-slippery", algo, episodes=12, runs=2, compiled=False, **settings)
    sim = tuiplay.Simulation("cliff-slippery", algo, **settings)
    for _ in range(25):
        sim.step()
    done = sim.episodes
    assert np.array_equal(sim.run_episodes(12 - done), result.returns[0, done:])
    assert np.array_equal(sim.q, result.q[0]) and np.array_equal(sim.v, result.v[0])


def test_switching_between_any_two_algorithms_in_mid_episode():
    for first, second in itertools.permutations(ACTING, 2):
        sim = tuiplay.Simulation("cliff", first, **declared(first, epsilon=0.5))
        last = [sim.step() for _ in range(9)][-1]
        before, agent = sim.q, sim.learner.run.agent
        held = agent.window.length if sim.setup.algorithm.has("window") else 0
        waiting = {(agent.window.S[k], agent.window.A[k]) for k in range(held)}
        if built_in(first).table == "H":  # A gradient moves every preference of a state.
            waiting = {(state, action) for state, _ in waiting for action in range(4)}
        sim.change(algo=second)
        assert set(map(tuple, np.argwhere(sim.q != before).tolist())) <= waiting
        if not built_in(first).predicts:
            assert all(sim.q[pair] != 0 for pair in waiting)
        elif built_in(second).predicts:
            assert all(sim.v[state] != 0 for state, _ in waiting)
        state = everything(sim)
        assert state.get("agent.window.length", 0) == state.get("agent.traces.length", 0) == 0
        following = sim.step()
        assert following.state == last.next_state
        assert last.next_action in (None, following.action)
        sim.run_steps(20)
        assert np.isfinite(sim.q).all()


def test_leaving_an_n_step_rule_updates_what_waits_as_if_truncated():
    sim = tuiplay.Simulation(chain(-1, -1, -1, -1), "n-step-sarsa", alpha=1, initial_q=10)
    sim.run_steps(2)
    sim.change(algo="double-q")
    assert sim.q[:3, 0].tolist() == [8, 9, 10]
    assert np.array_equal(sim.learner.run.agent.Q1, sim.q)


def test_a_smaller_n_catches_up():
    sim = tuiplay.Simulation(chain(*[-1] * 9), "n-step-sarsa", alpha=1, n=8)
    sim.run_steps(3)
    sim.change(n=1)
    sim.step()
    assert sim.q[:5, 0].tolist() == [-4, -3, -2, -1, 0]


def test_a_change_keeps_what_was_learned_and_is_recorded():
    sim = tuiplay.Simulation()
    sim.run_episodes(20)
    q = sim.q
    sim.change(epsilon=0.0, algo="q-learning")
    assert np.array_equal(sim.q, q)
    assert sim.history() == [(sim.steps, 20, {"algo": "q-learning", "epsilon": 0.0})]
    assert not any(sim.step().exploratory for _ in range(300))
    for bad in ({"alpha": 2}, {"n": 3}, {"seed": 1}, {"world": "windy-king"}, {"algo": "x"}):
        with pytest.raises(ValueError):
            sim.change(**bad)
    assert len(sim.history()) == 1


@pytest.mark.parametrize("algo", ACTING)
def test_driving_gives_the_updates_of_taking_those_actions_freely(algo):
    """Every rule but those that draw at random learns the same from the same actions."""
    free, driven = (tuiplay.Simulation("cliff", algo, **declared(algo, epsilon=0.3)) for _ in "ab")
    while not (step := free.step()).terminated and free.steps < 150:
        assert driven.step(step.action).next_state == step.next_state
    driven.step(step.action)
    assert np.array_equal(driven.visits, free.visits)
    if algo not in ("double-q", "dyna-q", "dyna-q-plus"):
        following = free.step()
        if driven.learner.waiting:
            late = driven.step(following.action).learned[0]
            free.rewind(1)
            assert late.next_action == following.action
        else:
            free.rewind(1)
        assert np.array_equal(driven.q, free.q) and np.array_equal(driven.v, free.v)


def test_sarsa_waits_for_the_driver_and_q_learning_does_not():
    table = np.arange(192.0).reshape(48, 4)
    sarsa, q_learning = (tuiplay.Simulation("cliff", a, alpha=1) for a in ("sarsa", "q-learning"))
    sarsa.q = q_learning.q = table
    sarsa.step(0), q_learning.step(0)
    assert (sarsa.q[36, 0], q_learning.q[36, 0]) == (table[36, 0], table[24, 3] - 1)
    assert sarsa.step(1).exploratory
    assert sarsa.q[36, 0] == table[24, 1] - 1


def test_taking_the_wheel_remakes_an_update_whose_action_is_not_taken():
    sim = tuiplay.Simulation(alpha=1, epsilon=0)
    table = -np.arange(192.0).reshape(48, 4)
    sim.q = table
    assert (sim.step().next_action, sim.q[36, 0]) == (0, table[24, 0] - 1)
    assert sim.step(1).action == 1
    assert sim.q[36, 0] == table[24, 1] - 1


@pytest.mark.parametrize("action", [-1, 4, 1.5, "up"])
def test_bad_actions(action):
    with pytest.raises(ValueError, match="action must be a whole number from 0 to 3"):
        tuiplay.Simulation().step(action)


def test_stop_on_conditions():
    def twin():
        sim = tuiplay.Simulation("cliff", "sarsa")
        sim.run_episodes(60)
        return sim

    route = twin().route()
    happened = {
        "fall": lambda sim: sim.step().fell,
        "exploration": lambda sim: sim.step().exploratory,
        "route": lambda sim: sim.step() and sim.route() != route,
    }
    for event, has in happened.items():
        fast, slow = twin(), twin()
        assert fast.run_until(event)
        while not has(slow):
            pass
        assert fast.steps == slow.steps
    assert not tuiplay.Simulation("windy").run_until("fall", steps=100)


@pytest.mark.parametrize("algo", ["q-learning", "double-q", "dyna-q", "n-step-sarsa", "q-lambda"])
def test_an_edited_world_keeps_values_by_place(algo):
    sim = tuiplay.Simulation(grid_world("S...", "...G"), algo)
    sim.run_episodes(30)
    q = sim.q.reshape(2, 4, 4)
    sim.change(world=grid_world("S....", ".....", "....G"))
    assert np.array_equal(sim.q.reshape(3, 5, 4)[:2, :4], q)
    sim.run_episodes(300)
    assert sim.route().end == "arrives"
    sim.seek(5)
    assert sim.q.shape == (8, 4)


def test_an_agent_under_a_new_wall_starts_again():
    sim = tuiplay.Simulation(grid_world("S..", "..G"))
    sim.step(1)
    sim.change(world=grid_world("S#.", "..G"))
    assert (sim.state, sim.episodes, sim.truncated_episodes) == (0, 1, 0)


def test_the_curve_stays_small_and_loses_nothing():
    sim = tuiplay.Simulation("max-bias")
    returns = sim.run_episodes(5000)
    x, y = sim.curve.series("returns")
    assert (sim.curve.stride, x[-1]) == (8, 5000)
    assert y == approx(returns.reshape(-1, 8).mean(axis=1))
    assert sim.curve.recent_mean("returns") == approx(returns[-100:].mean())


def test_honesty_of_an_on_policy_and_an_off_policy_learner():
    for algo, predicts, worth in (("q-learning", -13, -50.8), ("expected-sarsa", -20.7, -20.7)):
        sim = tuiplay.Simulation("cliff", algo)
        sim.q = tuiplay.solve("cliff", epsilon=0.1 * (algo != "q-learning")).q.round(9)
        frame = Frame.of(sim)
        truth = find_truth(frame)
        assert (frame.prediction, truth.worth) == approx((predicts, worth), abs=0.05)
        assert frame.on_policy == (algo != "q-learning")
        errors = truth.errors(frame)
        assert errors[~np.isnan(errors)] == approx([0] * 37, abs=1e-6)
        assert truth.exploration_cost == approx(7.707677)


def test_on_policy_follows_the_settings_of_the_moment():
    def on_policy(algo, **settings):
        return Frame.of(tuiplay.Simulation("cliff", algo, **settings)).on_policy

    assert on_policy("q-learning", epsilon=0) and on_policy("expected-sarsa", target_epsilon=0.1)
    assert on_policy("expected-sarsa", exploration="softmax")
    assert not on_policy("expected-sarsa", target_epsilon=0.05)
    assert not on_policy("q-learning", exploration="softmax")
