"""Compiled code is the same source, and gives the same bits."""

import numpy as np
import pytest

import tuiplay
from tests.helpers import ON_GRIDS, declared, everything, grid_world
from tuiplay.engine.compile import kernels
from tuiplay.engine.core.algorithm import built_in
from tuiplay.engine.core.loop import advance

pytest.importorskip("numba")

ROWS = ("S..$.", ".#C..", "S.H.G")
BUSY = grid_world(
    *ROWS,
    slip=0.2,
    wind=[0, 0, 1, 0, 0],
    gusts=0.5,
    tiles={"$": {"reward": -2, "noise": 1}},
    changes=[{"step": 100, "slip": 0.4}],
)
SCHEDULES = {"epsilon": 0.9, "epsilon_schedule": "visits", "alpha_schedule": "visits"}


def assert_same(world, algo, **settings):
    settings |= {"episodes": 15, "runs": 32, "max_steps": 30}
    settings |= {} if algo == "differential-sarsa" else {"gamma": 0.95}
    settings["evaluate_every"] = every = 0 if built_in(algo).predicts else 5
    fast, slow = (tuiplay.run(world, algo, compiled=mode, **settings) for mode in (True, False))
    for name in ("q", "v", "returns", "lengths", *["greedy_returns"] * bool(every)):
        assert getattr(fast, name).tobytes() == getattr(slow, name).tobytes()
    assert any(
        key[1] is fast.setup.algorithm and kernel for key, kernel in kernels._kernels.items()
    )


@pytest.mark.parametrize("algo", ON_GRIDS)
def test_every_algorithm_with_every_feature_of_a_world(algo):
    assert_same(BUSY, algo, **declared(algo, **SCHEDULES))


@pytest.mark.parametrize("schedule", ["constant", "linear", "exponential", "inverse"])
def test_the_plain_cliff(schedule):
    assert_same("cliff", "sarsa", epsilon_schedule=schedule)


def test_softmax_where_states_offer_different_actions():
    assert_same("trader", "expected-sarsa", exploration="softmax")


def test_a_live_learner():
    slow, fast = tuiplay.Simulation(), tuiplay.Simulation()
    for _ in range(3000):
        slow.step()
    assert kernels.compiled(advance, fast.learner.run, fast.setup.algorithm)
    fast.run_steps(3000)
    assert fast.learner.was_compiled
    assert everything(fast) == everything(slow)


def test_a_step_back_after_millions_of_steps_in_bounded_memory():
    sim = tuiplay.Simulation()
    kernels.compiled(advance, sim.learner.run, sim.learner.rule)
    sim.run_steps(20_000_000)
    q = sim.q
    sim.run_steps(20_000_000)
    sim.rewind(20_000_000)
    assert np.array_equal(sim.q, q)
    timeline = sim.learner.timeline
    assert max(len(timeline.checkpoints), len(timeline.tables)) <= 128
    assert sim.curve.sums.shape[1] == 1024 and sim.curve.total("steps") <= sim.steps
