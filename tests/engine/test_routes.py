"""A route is drawn only where it was learned, and only where the policy goes."""

import numpy as np
import pytest

import tuiplay
from tests.helpers import grid_world
from tuiplay import worlds
from tuiplay.engine.routes import find_route
from tuiplay.simulation.frame import Frame


@pytest.mark.parametrize("world", ["frozen-lake", "maze"])
def test_trying_everything_without_a_reward_decides_nothing(world):
    sim = tuiplay.Simulation(world, max_steps=5)
    sim.run_steps(3000)
    assert sim.visits[sim.world.mdp.usual_start].all() and not sim.q.any()
    assert (sim.route().end, sim.route().actions) == ("undecided", ())


def test_a_tie_is_passed_only_if_both_ways_end_alike():
    mdp = grid_world("S.", ".G").mdp
    q = np.array([[-9, -2, -2, -9], [-9, -9, -1, -9], [-9, -1, -9, -9], [0, 0, 0, 0.0]])
    assert find_route(mdp, q, 0.0).words == "2 steps"
    q[2, 3] = -0.5  # One of the two ways now walks into the edge for ever.
    assert find_route(mdp, q, 0.0).end == "undecided"
    q[0, 1] = -3
    assert find_route(mdp, q, 0.0).end == "loops"


def test_on_ice_it_is_where_the_policy_can_come_and_no_line():
    route = tuiplay.solve("frozen-lake", gamma=0.99).route
    assert (route.end, route.actions) == ("varies", ())
    assert route.region == (0, 1, 2, 3, 4, 6, 8, 9, 10, 13, 14)
    assert tuiplay.solve(grid_world("S..G", slip=0.1)).route.words == "3 steps with luck"


@pytest.mark.parametrize("world", worlds.NAMES)
def test_it_follows_the_arrows_and_is_the_same_from_a_run_and_a_simulation(world):
    sim = tuiplay.Simulation(world, "q-learning", max_steps=100)
    if sim.world.box:
        with pytest.raises(ValueError, match=r"a route needs a table.*continuous"):
            sim.route()
        return
    for episodes in (1, 10, 60):
        sim.run_episodes(episodes - sim.episodes)
        route, mdp = sim.route(), sim.phase.mdp
        assert route == tuiplay.run(world, "q-learning", episodes=episodes, max_steps=100).route
        for S, A, S2 in zip(route.states, route.actions, route.states[1:], strict=False):
            outcomes = list(mdp.outcomes(S, A))
            assert sim.q[S, A] == sim.q[S].max()
            assert mdp.probability[outcomes][mdp.next_state[outcomes] == S2].sum() > 0.5


def test_a_value_that_is_truly_zero_counts_as_learned():
    sim = tuiplay.Simulation("max-bias", "double-q")
    sim.run_episodes(2000)
    assert sim.q[0, 0] < sim.q[0, 1] == 0
    assert sim.route().words == "1 step"


def test_a_policy_that_draws_its_way_has_no_one_route():
    for algo in ("td", "policy-iteration"):
        assert tuiplay.Simulation("cliff", algo).route().end == "varies"
        assert tuiplay.Simulation("cliff", algo, policy="optimal").route().words == "13 steps"
    for horizon in (None, 50):
        assert tuiplay.solve("cliff", policy="random", horizon=horizon).route.end == "varies"
    assert tuiplay.solve("cliff", policy="optimal", epsilon=0.1).route.words == "13 steps"


@pytest.mark.parametrize("sweeps", [5, 40])
def test_the_route_of_policy_iteration_is_that_of_its_policy(sweeps):
    given = {"world": grid_world("S.G"), "algo": "policy-iteration", "policy": [0, 0, 0]}
    sim = tuiplay.Simulation(**given, evaluation_sweeps=6)
    sim.run_episodes(sweeps)
    rightward = (sim.policy[:2, 1] == 1).all()
    assert rightward == (sweeps == 40) and sim.route().words == (
        "2 steps" if rightward else "loops"
    )
    result = tuiplay.run(**given, evaluation_sweeps=6, episodes=sweeps)
    assert sim.route() == Frame.of(sim).route == result.route


def test_policy_iteration_stops_when_its_own_route_changes():
    fast, slow = (tuiplay.Simulation("cliff", "policy-iteration") for _ in range(2))
    while fast.route().words != "13 steps":
        assert fast.run_until("route", steps=20_000)
        if fast.route().end != "varies" and fast.route() != slow.route():
            slow.run_steps(fast.steps - 1 - slow.steps)
            assert slow.route() != fast.route()
            slow.step()
    assert fast.steps == slow.steps
