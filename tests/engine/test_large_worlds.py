import signal
import threading
import time

import numpy as np
import pytest
from pytest import approx

import tuiplay
from tests.helpers import grid_world, table_world
from tuiplay.engine.solver import chains, linear


def random_rows(states, rewards, ending=0.0):
    """Two actions of three outcomes each, leading anywhere."""
    rng = np.random.default_rng(0)
    following = np.where(
        rng.random(6 * states) < ending, None, rng.integers(states, size=6 * states)
    )
    rows = [
        (k // 6, k // 3 % 2, state, float(rewards(rng, state is None)), (0.6, 0.3, 0.1)[k % 3])
        for k, state in enumerate(following)
    ]
    return rows


def costs(rng, ends):
    return -rng.random()


def prizes(rng, ends):
    return ends * rng.integers(2)


@pytest.mark.parametrize(
    ("rewards", "ending", "gamma", "epsilon"),
    [(costs, 0, 0.999, 0), (costs, 0.01, 1, 0.1), (prizes, 0.01, 1, 0), (prizes, 0.003, 0.01, 0)],
)
def test_iterating_gives_what_factorizing_does(monkeypatch, rewards, ending, gamma, epsilon):
    world = table_world(*random_rows(500, rewards, ending), start=0, continuing=True)
    with monkeypatch.context() as patch:
        patch.delattr(chains, "factorize")
        iterated = tuiplay.solve(world, gamma=gamma, epsilon=epsilon)
    vars(world.mdp)["tangled"] = False
    factorized = tuiplay.solve(world, gamma=gamma, epsilon=epsilon)
    assert iterated.v == approx(factorized.v, rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("size", "ending", "gamma", "epsilon"),
    [(1, 0, 0.95, 0), (1, 0, 0.95, 0.2), (1, 0.2, 0.9, 0), (1e4, 0, 0.9, 0), (1, 0, 0, 0)],
)
def test_bounds_that_meet_hold_the_exact_values(monkeypatch, size, ending, gamma, epsilon):
    rng = np.random.default_rng(0)

    def outcome():
        return 1 / 3, rng.integers(500), size * (1 + rng.random()), rng.random() < ending

    world = tuiplay.from_table([[[outcome() for _ in "123"] for _ in "12"] for _ in range(500)])
    with monkeypatch.context() as patch:
        patch.delattr(chains.Chain, "totals")
        bounded = tuiplay.solve(world, gamma=gamma, epsilon=epsilon)
    vars(world.mdp)["tangled"] = False
    exact = tuiplay.solve(world, gamma=gamma, epsilon=epsilon)
    assert abs(bounded.v - exact.v).max() < min(5e-7, 2e-9 * exact.v.min())
    assert np.array_equal(bounded.policy, exact.policy)


def test_a_corridor_too_long_to_iterate_through_is_still_solved():
    corridor = [(k, "on", k + 1 if k < 2499 else None, -1) for k in range(500, 2500)]
    rows = [
        (s, a, 500 if s2 is None else s2, 0, p) for s, a, s2, _, p in random_rows(500, costs, 0.1)
    ]
    world = table_world(*rows, *corridor, start=0)
    assert world.mdp.tangled
    assert tuiplay.solve(world, epsilon=0.1).start_value == approx(-2000)


def test_grids_are_no_tangle():
    rows = ["S" * 40, *["." * 40] * 37, "C" * 39 + ".", "." * 39 + "G"]
    assert not grid_world(*rows, moves="king", slip=0.2).mdp.tangled


def test_ctrl_c_does_not_wait_for_a_factorization(monkeypatch, request):
    released = threading.Event()
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # Background jobs ignore it.
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))

    def factorize(matrix):
        signal.raise_signal(signal.SIGINT)
        released.wait(5)

    monkeypatch.setattr(linear, "splu", factorize)
    world, begun = grid_world("S" + "." * 39, *["." * 40] * 38, "." * 39 + "G"), time.monotonic()
    with pytest.raises(KeyboardInterrupt) as caught:
        tuiplay.solve(world)
    released.set()
    assert time.monotonic() - begun < 4 and "factorize" not in caught.traceback[-1].name
