"""Updates small enough to check by hand, and mistakes that other RL code has shipped."""

from itertools import pairwise

import numpy as np
import pytest
from pytest import approx

import tuiplay
from tests.helpers import ACTING, ON_GRIDS, assert_mean, chain, declared, table_world
from tuiplay.engine.core.algorithm import built_in
from tuiplay.engine.parts.model import observe, recall
from tuiplay.engine.storage import array
from tuiplay.engine.toolkit import choose, expected_q

LOOK_AHEAD = ["sarsa", "n-step-sarsa", "monte-carlo", "sarsa-lambda"]


def simulation(world, algo, **settings):
    """With no planning, so that a step makes one update."""
    quiet = {"planning_steps": 0} if algo.startswith("dyna") else {}
    return tuiplay.Simulation(world, algo, **declared(algo, **quiet | settings))


def agent_with(values, **settings):
    """An agent whose state 1 has these values."""
    rows = [("b", f"{k}", None, 0) for k in range(len(values))]
    sim = tuiplay.Simulation(table_world(("a", "go", "b", -1), *rows), **settings)
    q = np.zeros(sim.q.shape)
    q[1] = values
    sim.q = q
    return sim, sim.learner.run.agent


def learned_target(sim, state=0):
    """With α = 1, the value is the target; Double Q moves one of its two tables."""
    start = sim.settings.initial_q
    value = sim.v[state] if sim.setup.algorithm.has("V") else sim.q[state, 0]
    return start + 2 * (value - start) if sim.setup.algorithm.name == "double-q" else value


def test_one_step_targets():
    values = [4.0, 8.0, 0.0, 0.0]
    for algo, target in (("q-learning", 3), ("expected-sarsa", -1 + 0.5 * (0.8 * 8 + 0.2 * 3))):
        sim, _ = agent_with(values, algo=algo, gamma=0.5, epsilon=0.2)
        assert sim.step().next_action is None
        assert sim.q[0, 0] == approx(0.5 * target)
    sim, _ = agent_with(values, algo="sarsa", gamma=0.5, epsilon=1)
    step = sim.step()
    assert sim.q[0, 0] == 0.5 * (-1 + 0.5 * values[step.next_action])


@pytest.mark.parametrize("algo", LOOK_AHEAD)
def test_the_action_in_the_update_is_the_one_taken(algo):
    sim = tuiplay.Simulation("cliff", algo, epsilon=1, max_steps=50)
    steps = [sim.step() for _ in range(300)]
    pairs = [(a, b) for a, b in pairwise(steps) if not (a.terminated or a.truncated)]
    assert len(pairs) > 250
    assert all(a.next_action == b.action for a, b in pairs)


def test_ties_break_at_random_and_negative_rows_work():
    _, agent = agent_with([0, 0, 0, 0], epsilon=0)
    choices = np.array([choose(agent, 1) for _ in range(8000)])
    for action in range(4):
        assert_mean(choices == action, 0.25)
    _, agent = agent_with([-1, -2, -3], epsilon=0)
    assert {choose(agent, 1) for _ in range(200)} == {0}


def test_exploration_includes_the_greedy_action():
    _, agent = agent_with([0, 1, 0, 0])
    choices = np.array([choose(agent, 1) for _ in range(40_000)])
    for action, chance in enumerate([0.025, 0.925, 0.025, 0.025]):
        assert_mean(choices == action, chance)
    assert expected_q(agent_with([1, 1, 0, 0])[1], 1) == approx(0.95)


def test_softmax():
    values = np.array([1000.0, 1002.0, 998.0])  # Large, so that a careless exp would overflow.
    _, agent = agent_with(values, exploration="softmax", temperature=2)
    chances = np.exp([0, 1, -1]) / np.exp([0, 1, -1]).sum()
    choices = np.array([choose(agent, 1) for _ in range(10_000)])
    for action in range(3):
        assert_mean(choices == action, chances[action])
    assert expected_q(agent, 1) == approx(chances @ values)


def discounting(names):
    """To a differential rule, an ending leads back to the start: see test_gradients.py."""
    return [name for name in names if name != "differential-sarsa"]


@pytest.mark.parametrize("algo", discounting(ACTING))
@pytest.mark.parametrize(("world", "target"), [(chain(-1, 0), 8), (chain(-1), -1)])
def test_truncation_bootstraps_and_termination_does_not(algo, world, target):
    sim = simulation(world, algo, gamma=0.9, alpha=1, initial_q=10, max_steps=1)
    sim.learner.run.state = 0  # An exploring start may be elsewhere.
    step = sim.step()
    assert (step.terminated, step.truncated) == (target == -1, target == 8)
    assert learned_target(sim) == approx(target)
    assert sim.truncated_episodes == (target == 8)


@pytest.mark.parametrize("algo", discounting(ON_GRIDS))
def test_the_end_has_no_value(algo):
    sim = simulation(chain(1), algo, alpha=1, initial_q=5)
    sim.step()
    assert learned_target(sim) == 1


@pytest.mark.parametrize("length", [1, 7])
@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"epsilon_schedule": "exponential", "epsilon_decay": 0.99}, 0.366032),
        ({"epsilon_schedule": "exponential", "epsilon_decay": 0.9, "epsilon_floor": 0.05}, 0.05),
        ({"epsilon_schedule": "inverse"}, 1 / 101),
        ({"epsilon_schedule": "linear", "epsilon_episodes": 400, "epsilon_floor": 0.2}, 0.8),
        ({"epsilon_schedule": "linear", "epsilon_episodes": 50, "epsilon_floor": 0.2}, 0.2),
    ],
)
def test_epsilon_falls_by_episode_and_stops_at_its_floor(length, settings, expected):
    sim = tuiplay.Simulation(chain(*[0] * length), epsilon=1, **settings)
    sim.run_episodes(100)
    assert sim.epsilon == approx(expected, abs=1e-6)


def test_schedules_by_visits():
    _, agent = agent_with([1, 0], epsilon=1, epsilon_schedule="visits")
    agent.visits[1, 0], agent.visits[1, 1] = 2, 1
    assert expected_q(agent, 1) == approx(1 - 0.25 / 2)
    bet = table_world(("a", "go", None, 1, 0.5), ("a", "go", None, 0, 0.5))
    sim = tuiplay.Simulation(bet, alpha=1, alpha_schedule="visits", alpha_power=1)
    assert sim.run_episodes(40).mean() == approx(sim.q[0, 0])


@pytest.mark.parametrize(
    ("algo", "n"),
    [("n-step-sarsa", 5), ("n-step-sarsa", 3), ("tree-backup", 5), ("monte-carlo", None)],
)
@pytest.mark.parametrize("alpha", [1, 0.5])
def test_the_tail_is_updated_exactly_once(algo, n, alpha):
    sim = tuiplay.Simulation(chain(-1, -1, -1), algo, alpha=alpha, **({"n": n} if n else {}))
    sim.run_episodes(1)
    assert sim.q[:3, 0].tolist() == [-3 * alpha, -2 * alpha, -1 * alpha]


def test_n_step_bootstraps_after_n_rewards():
    sim = tuiplay.Simulation(chain(1, 2, 4), "n-step-sarsa", n=2, alpha=1, gamma=0.5, initial_q=8)
    sim.run_episodes(1)
    assert sim.q[:3, 0].tolist() == [1 + 0.5 * 2 + 0.25 * 8, 2 + 0.5 * 4, 4]


def test_monte_carlo_is_every_visit():
    world = table_world(("a", "stay", "a", -1), ("a", "go", None, 0))
    sim = tuiplay.Simulation(world, "monte-carlo")
    for action in (0, 0, 1):
        sim.step(action)
    assert sim.q[0, 0] == 0.5 * -2 + 0.5 * (-1 - 0.5 * -2)


@pytest.mark.parametrize("algo", ["sarsa-lambda", "q-lambda"])
def test_traces_decay_and_clear(algo):
    sim = tuiplay.Simulation(chain(0, 0, 1), algo, alpha=0.1, gamma=0.9, lam=0.8)
    sim.run_episodes(1)
    assert sim.q[:3, 0] == approx([0.05184, 0.072, 0.1])
    assert len(sim.step().updates) == 1


@pytest.mark.parametrize(("trace", "z"), [("replacing", 1), ("accumulating", 1.5)])
def test_a_second_visit_replaces_or_adds(trace, z):
    world = table_world(("a", "x", "a", 0), ("a", "y", "a", 0), ("a", "go", None, 1))
    sim = tuiplay.Simulation(world, "sarsa-lambda", lam=0.5, alpha=1, trace=trace)
    for action in (1, 0, 0, 2):
        sim.step(action)
    assert sim.q[0].tolist() == [z * 0.5, 0.125, 1]  # The state's other trace is left alone.


def test_faded_traces_are_dropped():
    sim = tuiplay.Simulation(chain(*[-1] * 200), "sarsa-lambda", lam=0.5)
    sim.run_steps(100)
    assert len(sim.step().updates) == 30  # 2⁻³⁰ is the first power below 1e-9.


@pytest.mark.parametrize(
    ("algo", "greedy", "first"),
    [
        ("q-lambda", True, 5),
        ("q-lambda", False, 2),
        ("tree-backup", True, 5),
        ("tree-backup", False, 2),
    ],
)
def test_off_policy_credit_stops_at_a_non_greedy_action(algo, greedy, first):
    world = table_world(("a", "go", "b", 0), ("b", "x", None, 5), ("b", "y", None, 5))
    sim = tuiplay.Simulation(world, algo, alpha=1, **({"lam": 1} if algo == "q-lambda" else {}))
    sim.q = [[0, 0], [2, 1], [0, 0]]
    sim.step(0), sim.step(0 if greedy else 1)
    assert sim.q[0, 0] == first


def test_double_q_picks_with_one_table_and_values_with_the_other():
    _, agent = agent_with([0, 0], algo="double-q", alpha=1)
    seen = set()
    for _ in range(20):
        first, second = array(agent.Q1), array(agent.Q2)
        first[:2], second[:2] = [[0, 0], [1, 2]], [[0, 0], [5, 3]]
        built_in("double-q").learn(agent, 0, 0, 0.0, 1, False, False)
        seen.add((first[0, 0], second[0, 0], agent.Q[0, 0]))
    assert seen == {(3, 0, 1.5), (0, 1, 0.5)}


def test_dyna_q_plus_keeps_its_clock_across_episodes():
    world = table_world(("a", "x", None, 0), ("a", "y", None, 0))
    sim = tuiplay.Simulation(world, "dyna-q-plus", alpha=1, kappa=0.001, planning_steps=30)
    for action in [0] + [1] * 100:
        sim.step(action)
    assert sim.q[0, 0] == approx(0.01)


def test_dyna_model_keeps_the_last_outcome_or_counts_them():
    slippery = tuiplay.Simulation("frozen-lake", "dyna-q").learner.run.agent
    steady = tuiplay.Simulation("cliff", "dyna-q").learner.run.agent
    for agent in (slippery, steady):
        for reward, following in [(0.0, 1), (0.0, 1), (5.0, 1), (0.0, 2)]:
            observe(agent, 0, 3, reward, following, False)
    assert {recall(steady) for _ in range(50)} == {(0, 3, 0, 2, False)}
    replayed = [recall(slippery)[2:4] for _ in range(4000)]
    for outcome, share in {(0, 1): 0.5, (5, 1): 0.25, (0, 2): 0.25}.items():
        assert_mean([each == outcome for each in replayed], share)


@pytest.mark.parametrize("algo", ON_GRIDS)
def test_only_offered_actions_are_taken_or_valued(algo):
    sim = tuiplay.Simulation("max-bias", algo, **declared(algo, epsilon=0.5))
    sim.run_episodes(100)
    assert np.array_equal(np.isfinite(sim.q), sim.world.mdp.available)
    assert not sim.visits[~sim.world.mdp.available].any()
