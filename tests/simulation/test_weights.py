"""Rewinding, saving and changing a learner that has features."""

import numpy as np
import pytest

from tuiplay import Simulation
from tuiplay.engine.core.runs import new_run
from tuiplay.simulation import snapshots

WORLDS = "cliff", "mountain-car", "cart-pole", "gym:MountainCar-v0", "gym:CartPole-v1"


@pytest.mark.parametrize(
    ("world", "algo"),
    [
        *((world, "n-step-sarsa") for world in (*WORLDS, "gym:Acrobot-v1", "gym:Blackjack-v1")),
        *(("mountain-car", algo) for algo in ("sarsa", "sarsa-lambda", "q-lambda", "monte-carlo")),
        ("gym:MountainCar-v0,low=[-1,-1]", "sarsa"),
    ],
)
def test_it_rewinds_and_opens_to_the_bit(world, algo):
    sim = Simulation(world, algo, features="tiles", max_steps=600)
    sim.run_steps(550)
    sim.save("it.tuiplay")
    then = sim.w, sim.point
    sim.run_steps(100)
    now = sim.w, sim.point
    opened = Simulation.load("it.tuiplay")
    sim.rewind(100)
    for each in (sim, opened):
        assert np.array_equal(each.w, then[0]) and each.point == then[1]
        each.run_steps(100)
        assert np.array_equal(each.w, now[0]) and each.point == now[1]
    assert not np.array_equal(then[0], now[0])


@pytest.mark.parametrize("world", ["cliff", "mountain-car", "gym:MountainCar-v0"])
def test_changes_keep_the_weights_and_can_be_replayed(world):
    sim = Simulation(world, features="tiles", max_steps=700)
    sim.run_steps(600)
    w = sim.w
    sim.change(algo="sarsa-lambda")
    assert np.array_equal(sim.w, w)
    for change in ({"algo": "monte-carlo"}, {"max_steps": 1000}, {"max_steps": 30}):
        sim.run_steps(50)
        sim.change(**change)
    sim.run_steps(100)
    sim.save("it.tuiplay")
    opened = Simulation.load("it.tuiplay")
    opened.seek(500)
    opened.run_steps(350)
    assert np.array_equal(opened.w, sim.w) and opened.point == sim.point


def test_a_critic_starts_from_the_weights_of_q():
    sim = Simulation("mountain-car", features="groups", max_steps=50)
    sim.run_steps(300)
    q = sim.q
    sim.change(algo="actor-critic")
    assert np.array_equal(sim.v, q.max(axis=1)) and sim.v.any()


DAMAGE = {
    "agent.Q.w": (lambda w: w[:-1], lambda w: w[:0], lambda w: w[:, :1], lambda w: w.astype("f4")),
    "agent.path.points": (lambda p: p * np.nan, lambda p: p[:-2]),
    "agent.path.row": (lambda row: row + 1, lambda _: -1),
    "agent.path.start": (lambda _: 10**6, lambda _: -1),
    "agent.window.S": (lambda S: S + 9,),
    "world.point": (lambda p: p[:1], lambda p: p * np.nan, lambda p: p + 1e308),
    "watch.trail": (lambda trail: trail + 9,),
    "state": (lambda S: S + 1, lambda _: 0),
    "last.S2": (lambda S: S + 1,),
    "world.started": (lambda counts: counts[:0],),
}


@pytest.mark.parametrize("path", DAMAGE)
def test_a_damaged_snapshot_is_not_sound(path):
    world = "gym:MountainCar-v0" if path == "world.started" else "mountain-car"
    sim = Simulation(world, "n-step-sarsa")
    sim.run_steps(20)
    taken, context = snapshots.take(sim.learner.run), sim.learner.context
    assert snapshots.is_sound(taken, new_run(context, 0), context)
    for damage in DAMAGE[path]:
        damaged = {**taken, path: damage(taken[path])}
        assert not snapshots.is_sound(damaged, new_run(context, 0), context)
