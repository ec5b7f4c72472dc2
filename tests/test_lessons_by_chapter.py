"""Every claim in lessons 11 to 18, on the lesson's own set-up.

A claim about one run must hold on 95 of 100 seeds. One about a sweep's mean must be so many
standard errors clear that another seed's sweep would show it too.
"""

from functools import partial

import numpy as np
from pytest import approx

import tuiplay
from tests.helpers import assert_above, assert_mean, routes
from tests.test_lessons import runs_of, swept
from tuiplay.engine.routes import greedy_policy
from tuiplay.lessons.facts import LearnerFacts
from tuiplay.lessons.reading import load_lesson
from tuiplay.simulation.simulation import Simulation

MAZE_START = 18


def runs(name, part=0, **changes):
    """Interpreted, unless the job is long enough to pay for a compilation of its own."""
    return runs_of(name, part, **{"runs": 100, "compiled": False} | changes)


def lanes(name, part=0, seed=0):
    return [*map(Simulation.of, load_lesson(name).stages[part].setups(seed))]


def holds(claim):
    assert len(claim) == 100 and np.sum(claim) >= 95


def error(result, true=0.0):
    return np.sqrt(((result.v - true)[:, result.setup.world.deciding] ** 2).mean(axis=1))


def test_some_exploring_earns_most_on_a_bandit():
    some, *others = (each.mean(axis=1) for (each,) in swept("bandit", 0, [0.06, 0, 0.01, 0.3, 0.5]))
    for other in others:
        assert_above(some - other, np.zeros(1000))
    (greedy,) = runs("bandit", runs=1000, epsilon=0, compiled=True)
    assert_mean(greedy.q[:, 0].argmax(axis=1) == greedy.true_values.argmax(axis=1), 1 / 3, 0.03)


def test_optimism_tries_every_arm():
    _, early = runs("bandit", 1, episodes=10)
    holds((early.q[:, 0] < 10).all(axis=1))
    plain, hopeful = runs("bandit", 1, episodes=300)
    holds((plain.q[:, 0] != 0).sum(axis=1) == 1)
    holds((hopeful.q[:, 0] < 9).all(axis=1))


def test_sweeps_in_place_carry_news_their_own_way():
    true = tuiplay.solve("maze").v
    for sim, needed, first in zip(lanes("sweeps"), (14, 11), (1, 5), strict=True):
        sim.run_episodes(1)
        assert np.count_nonzero(sim.v[8::9]) == first
        sim.run_episodes(needed - 2)
        assert sim.v[MAZE_START] == 0
        sim.run_episodes(1)
        assert sim.v[MAZE_START] == approx(true[MAZE_START])
        sim.run_episodes(1)
        assert sim.v == approx(true)


def test_the_policy_is_optimal_long_before_the_values():
    (sim,), true = lanes("sweeps", 1), tuiplay.solve("gridworld").v
    sim.run_episodes(2)
    assert (true - sim.v > 2).all()
    for _ in range(30):
        assert tuiplay.solve("gridworld", policy=greedy_policy(sim.q)).v == approx(true)
        sim.run_episodes(1)


def test_weighted_sampling_is_exact_in_one_state():
    ordinary, weighted = (each.v[:, 0] for each in runs("importance-sampling", compiled=True))
    holds((abs(weighted - 1) < 1e-12) & (abs(ordinary - 1) > 0.01))
    assert_mean(ordinary < 1, 0.9)


def test_random_walks_teach_only_their_last_steps():
    (walks,) = runs("importance-sampling", 1, compiled=True)
    far = tuiplay.solve("maze").v < 0.95**6
    holds((walks.v[:, far] == 0).all(axis=1) & (walks.v[:, MAZE_START] == 0) & walks.v.any(axis=1))
    holds((walks.lengths.sum(axis=1) > 2000) & (walks.returns == 1).all(axis=1))


def test_td_has_less_noise_and_more_bias():
    true = np.arange(7) / 6
    carlo, at_best = (
        each.measure("error").values.mean(axis=1) for each in runs("mc-or-td", measures=["error"])
    )
    holds(at_best < carlo)
    carlo, td = runs("mc-or-td", 1)
    holds(error(carlo, true) < error(td, true))
    holds(td.v[:, 3] > td.v[:, [1, 5]].max(axis=1))
    carlo, td = runs("mc-or-td", 1, episodes=300, runs=30)
    assert_above(error(carlo, true), error(td, true))
    for alpha in 0.01, 0.02, 0.03, 0.05:
        job = {"episodes": 100, "runs": 20, "measures": ["error"], "compiled": False}
        carlo = tuiplay.run("random-walk", "mc-prediction", alpha=alpha, **job)
        assert_above(carlo.measure("error").values.mean(axis=1), at_best[:20])


def test_the_queue_carries_the_news_back():
    dyna, queued = runs("prioritized-sweeping", compiled=True)
    holds(queued.v[:, MAZE_START] > 0)
    assert (dyna.v[:, MAZE_START] > 0).mean() < 0.25
    fine, coarse = runs("prioritized-sweeping", 1, compiled=True)
    holds((fine.v[:, MAZE_START] > 0) & (routes(coarse) == "undecided"))
    holds((coarse.v[:, MAZE_START] == 0) & coarse.v.any(axis=1))
    assert coarse.v[coarse.v > 0].min() == approx(0.63, abs=0.005) and 0.59 < 0.95**10 < 0.6


def test_tiles_share_an_update():
    for table, tiles in zip(
        *(each.v[:, 1:-1] for each in runs("tiles", compiled=True)), strict=True
    ):
        assert np.count_nonzero(table) == 1 and 100 < np.count_nonzero(tiles) < 400
        assert set(np.round(8 * tiles / table.sum(), 9)) == set(range(9))
    true = tuiplay.solve("long-walk", policy="random").v
    table, tiles = runs("tiles", 1, compiled=True)
    holds(error(tiles, true) < error(table, true))
    assert set(np.diff(np.flatnonzero(np.diff(tiles.v[0, 1:-1])))) == {25}


def test_the_triad():
    (td,), (slower,) = runs("baird"), runs("baird", alpha=0.01)
    assert [*lanes("baird")[0].v] == [3] * 6 + [12] and td.setup.diverges
    holds((error(td) > 200) & (error(slower) > 15) & (error(slower) < error(td)))
    long = partial(runs, "baird", compiled=True)
    for early, late in zip(long(1, episodes=1), long(1), strict=True):
        holds((late.v[:, 6] > 0) & (late.v[:, 6] < early.v[:, 6]) & (abs(late.v) < 12).all(axis=1))
    (tdc,), (later,) = long(2), long(2, episodes=400)
    holds((abs(tdc.v - 2) < 0.2).all(axis=1))
    holds(error(later) > 1.8)
    assert_above(error(tdc), error(later))


def test_a_baseline_allows_a_larger_step():
    (small,), (large,) = swept("baseline", 0, [0.0001, 0.002])
    assert_above(small.mean(axis=1), large.mean(axis=1) + 300)
    assert_above(large[:, -1] == -1000, np.full(200, 0.5))
    _, steady = runs("baseline", 1, compiled=True)
    right = 1 / (1 + np.exp(steady.q[:, 0, 0] - steady.q[:, 0, 1]))
    worth = 2 * (right - 2) / (right * (1 - right))
    holds(worth > -15)


def test_the_facts_are_those_of_the_run():
    def facts(name, part):
        return [*map(LearnerFacts, load_lesson(name).stages[part].outcome)]

    assert [each.tried for each in facts("bandit", 1)] == ["1 of 10", "10 of 10"]
    assert facts("sweeps", 0)[0].episodes == "11 sweeps"
    table, tiles = facts("tiles", 0)
    assert (table.changed, table.best_fit, table.largest_weight) == ("1 value", "–", "–")
    exact = tuiplay.solve("long-walk", policy="random", features="tiles", tilings=8, tiles=5)
    assert float(tiles.best_fit) == approx(exact.best_fit.error, abs=5e-4)
    (td,), (result,) = facts("baird", 0), runs("baird", runs=1)
    assert float(td.error) == approx(error(result)[0], abs=0.05)
    assert float(td.largest_weight) == approx(abs(result.w).max(), abs=0.05)
