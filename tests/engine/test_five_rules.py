"""Off-policy n-step SARSA, Q(σ), prioritized sweeping, UCB and actor-critic: each on paper,
against the simpler rule that it reduces to, and against the solver."""

import math
import warnings

import numpy as np
import pytest
from pytest import approx

import tuiplay
from tests.helpers import assert_mean, chain, grid_world, routes, table_world
from tuiplay.engine.algorithms import prioritized_sweeping as sweeping
from tuiplay.engine.compile.kernels import Notice
from tuiplay.render.equation import explanation
from tuiplay.rules.starter import write_starter
from tuiplay.simulation.frame import Frame

OFF_POLICY, SWEEPING = "off-policy-n-step-sarsa", "prioritized-sweeping"
FIELD = grid_world("S..", ".CG")
SLIPPERY = grid_world("S..", ".HG", slip=0.3, tiles={"H": {"reward": -3}})
FORK = table_world(
    ("a", "go", "b", 1),
    *(("b", name, "c", 2) for name in "xy"),
    *(("c", name, None, 4) for name in "xy"),
)


def driven(sim, *actions):
    for action in actions:
        sim.step(action)
    return sim


def fork(algo, *actions, **settings):
    sim = tuiplay.Simulation(FORK, algo, **{"n": 2, "gamma": 0.5} | settings)
    sim.q = [[0, 0], [2, 1], [8, 6], [0, 0]]
    return driven(sim, *actions)


def shown(sim):
    return "\n".join(explanation(Frame.of(sim)))


def assert_learns_alike(leader, follower, steps=400):
    """From the same actions."""
    while leader.steps < steps or not (leader.explain().terminated or leader.explain().truncated):
        follower.step(leader.step().action)
    assert follower.q == approx(leader.q) and leader.q.any()


@pytest.mark.parametrize(
    ("settings", "b1", "b2"),
    [
        ({"epsilon": 0.4}, 0.8, 0.8),
        ({"epsilon": 0.4, "epsilon_schedule": "visits"}, 0.8, 0.8),  # Not yet ε/2.
        ({"exploration": "softmax"}, 1 / (1 + math.exp(-1)), 1 / (1 + math.exp(-2))),
    ],
)
def test_off_policy_sarsa_on_paper(settings, b1, b2):
    sim = fork(OFF_POLICY, 0, 0, 0, **settings)
    assert sim.q[0, 0] == approx(0.5 / b1 / b2 * (1 + 0.5 * 2 + 0.25 * 8))
    assert sim.q[1, 0] == approx(2 + 0.5 / b2 * (2 + 0.5 * 4 - 2))
    assert sim.q[2, 0] == 8 + 0.5 * (4 - 8)


def test_a_ratio_is_that_of_the_moment_of_choice():
    sim = fork(OFF_POLICY, 0, 0, epsilon=0.4)
    sim.change(epsilon=1)
    assert driven(sim, 0).q[0, 0] == approx(0.5 / 0.8 / 0.5 * 4)


@pytest.mark.parametrize("epsilon", [0.4, 0])
def test_a_non_greedy_action_stops_the_updates_before_it_even_if_b_is_zero(epsilon):
    assert fork(OFF_POLICY, 0, 0, 1, epsilon=epsilon).q[:3].tolist() == [
        [0, -math.inf],
        [2, 1],
        [8, 5],
    ]


@pytest.mark.parametrize("sigma", [0, 0.25, 1])
def test_q_sigma_on_paper(sigma):
    weight, later = sigma / 0.8 + (1 - sigma), 2 + 0.5 * 8
    greedy, other = (fork("q-sigma", 0, A, 1, epsilon=0.4, sigma=sigma) for A in (0, 1))
    assert greedy.q[0, 0] == approx(0.5 * (1 + 0.5 * (2 + weight * (later - 2))))
    assert other.q[0, 0] == 0.5 * (1 + 0.5 * 2)


def test_with_no_exploration_off_policy_sarsa_is_n_step_sarsa():
    off, on = (
        tuiplay.run("cliff", algo, epsilon=0, episodes=20, max_steps=60)
        for algo in (OFF_POLICY, "n-step-sarsa")
    )
    assert np.array_equal(off.q, on.q)


@pytest.mark.parametrize(
    ("algo", "settings", "simpler", "its_settings"),
    [
        ("q-sigma", {"sigma": 0}, "tree-backup", {}),
        ("q-sigma", {"n": 1}, "q-learning", {}),
        ("ucb", {}, "q-learning", {"alpha": 1, "alpha_schedule": "visits", "alpha_power": 1}),
    ],
)
def test_reductions(algo, settings, simpler, its_settings):
    common = {"gamma": 0.9, "max_steps": 12}
    assert_learns_alike(
        tuiplay.Simulation(FIELD, algo, **common, **settings),
        tuiplay.Simulation(FIELD, simpler, **common, **its_settings),
    )


@pytest.mark.parametrize(
    ("algo", "settings"),
    [
        (OFF_POLICY, {"n": 2, "alpha": 0.02, "epsilon": 0.5}),
        ("q-sigma", {"n": 3, "alpha": 0.02, "epsilon": 0.5}),
        (SWEEPING, {"alpha": 1, "epsilon": 0.5}),
        ("ucb", {}),
    ],
)
def test_they_find_the_optimal_value_in_a_stochastic_world(algo, settings):
    result = tuiplay.run(SLIPPERY, algo, gamma=0.5, episodes=1500, runs=8, **settings)
    exact = tuiplay.solve(SLIPPERY, gamma=0.5).start_value
    # The max of noisy estimates is a little high, and sample averages forget their start slowly.
    assert result.v[:, 0].mean() == approx(exact, rel=0.02)


def test_sweeping_on_paper():
    sim = tuiplay.Simulation(chain(0, 0, 0, 8), SWEEPING, gamma=0.5, planning_steps=3)
    sim.run_steps(3)
    assert [(u.state, u.after) for u in sim.step().updates] == [(3, 4), (2, 1), (1, 0.25)]
    assert "priority 8.00; 3 updated, 1 left" in shown(sim)
    sim = tuiplay.Simulation(chain(0, 0, 0, 8), SWEEPING, gamma=0.5, theta=0.5)
    sim.run_steps(4)
    assert sim.q[:4, 0].tolist() == [0, 0, 1, 4]  # An error of 0.5 does not exceed θ.


def test_sweeping_makes_expected_updates():
    bet = table_world(("a", "go", None, 1, 0.3), ("a", "go", None, 0, 0.7))
    sim = tuiplay.Simulation(bet, SWEEPING, alpha=1, theta=0)
    assert sim.run_episodes(50).mean() == approx(sim.q[0, 0])


def test_sweeping_with_nothing_to_pass_back_is_q_learning():
    arms = table_world(*(("a", f"{k}", None, k - 3) for k in range(3)))
    assert_learns_alike(
        tuiplay.Simulation(arms, SWEEPING, alpha=0.1, theta=0),
        tuiplay.Simulation(arms, "q-learning", alpha=0.1),
        steps=30,
    )


def test_sweeping_takes_over_dynas_model_and_notices_a_changed_world():
    def assert_solved():
        sim.run_steps(1500)
        states = sim.world.deciding
        assert sim.q[states] == approx(tuiplay.solve(sim.world, gamma=0.9).q[states], abs=1e-3)

    sim = tuiplay.Simulation(FIELD, "dyna-q", alpha=1, epsilon=1, gamma=0.9)
    sim.run_steps(1500)
    sim.q = np.zeros(sim.q.shape)
    sim.change(algo=SWEEPING, planning_steps=1000)
    assert len({update[:2] for update in sim.step().updates}) > 4
    assert_solved()
    for rows in (("S.C", "..G"), ("S..", ".#G"), ("S...", ".C.G")):
        sim.change(world=grid_world(*rows))
        assert_solved()


def test_the_queue_gives_each_pair_once_by_its_highest_priority():
    agent, best = tuiplay.Simulation("cliff", SWEEPING).learner.run.agent, {}
    chance = np.random.default_rng(0)
    for _ in range(3000):
        if best and chance.random() < 0.3:
            assert best.pop(sweeping.pop(agent)) >= max(best.values(), default=0)
        else:
            pair, priority = int(chance.integers(192)), float(chance.integers(50))
            sweeping.push(agent, pair, priority)
            best[pair] = max(priority, best.get(pair, 0))
        assert agent.queued == len(best)


def test_ucb_on_paper():
    sim = tuiplay.Simulation(table_world(("a", "x", None, 1), ("a", "y", None, 0)), "ucb")
    assert {sim.step().action for _ in range(2)} == {0, 1}
    # At t = 5: 1 + 2 √(ln 5 / 3) = 2.46, against 0 + 2 √(ln 5 / 1) = 2.54.
    assert [sim.step().action for _ in range(3)] == [0, 0, 1]
    assert "2 × √(ln 5 / 1) = 2.54" in shown(sim) and sim.explain().exploratory


def test_actor_critic_on_paper():
    world = table_world(("a", "go", "b", 2), ("b", "x", None, 4), ("b", "y", None, 0))
    sim = tuiplay.Simulation(world, "actor-critic", gamma=0.5, policy_alpha=0.25)
    driven(sim, 0, 0)
    assert sim.v[:2].tolist() == [1, 2]
    assert sim.q[1].tolist() == [0.25, -0.25]  # 0.25 × γ¹ × 4 × (1 − ½)
    driven(sim, 0, 1)
    change = 0.25 * 0.5 * (0 - 2) / (1 + math.exp(-0.5))
    assert sim.q[1] == approx([0.25 - change, -0.25 + change])
    assert sim.v[:2].tolist() == [1 + 0.5 * (2 + 0.5 * 2 - 1), 1]


def test_with_one_action_the_critic_is_td():
    world = chain(1, -2, 3)
    critic, td = (tuiplay.run(world, a, gamma=0.9, episodes=5) for a in ("actor-critic", "sarsa"))
    assert critic.v[0, :3] == approx(td.q[0, :3, 0])


def test_an_actor_that_stands_still_has_the_random_policy_valued():
    settings = {"policy_alpha": 0, "alpha": 0.1, "episodes": 300, "runs": 30}
    result = tuiplay.run(SLIPPERY, "actor-critic", gamma=0.5, **settings)
    assert_mean(result.v[:, 0], tuiplay.solve(SLIPPERY, gamma=0.5, epsilon=1).start_value)


@pytest.mark.parametrize("algo", [OFF_POLICY, "q-sigma", SWEEPING, "ucb", "actor-critic"])
def test_the_defaults_learn_the_cliff_and_a_copy_compiles(algo):
    write_starter("mine.py", algo)
    with warnings.catch_warnings(action="error", category=Notice):
        own = tuiplay.run("cliff", "mine.py", runs=2, compiled=True)
    assert np.array_equal(own.q[0], tuiplay.run("cliff", algo, compiled=False).q[0])
    assert all(words.endswith(" steps") for words in routes(own))
    assert own.returns[:, -100:].mean() > -70
