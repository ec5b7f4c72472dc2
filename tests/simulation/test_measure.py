"""`Simulation.measure`: the same as a job's, whatever has been done to the learner."""

import random
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import tuiplay
from tuiplay.engine.probes.measures import NAMES
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.gauge import Gauge
from tuiplay.simulation.truth import find_truth


@pytest.mark.parametrize("name", ["return", "length", *NAMES])
def test_it_is_run_0_of_a_job(name):
    options = {"max_steps": 6, "gamma": 0.9, "seed": 4}
    sim = tuiplay.Simulation("frozen-lake", "expected-sarsa", **options)
    for episodes in (0, 7, 1100):  # More than a curve has bins.
        sim.run_episodes(episodes)
        x, values = sim.measure(name)
    job = tuiplay.run(sim.world, "expected-sarsa", episodes=1107, measures=[name], **options)
    assert np.array_equal(x, job.measure(name).x)
    assert np.array_equal(values, job.measure(name).mean)


@pytest.mark.parametrize("seed", range(4))
def test_following_rewinds_branches_and_driving_equals_replaying_afresh(seed, monkeypatch):
    monkeypatch.setattr("tuiplay.simulation.learner.CHECKPOINT_SECONDS", 0)
    chance, sim, returns = random.Random(seed), tuiplay.Simulation(max_steps=9, gamma=0.9), None
    deeds = [
        lambda: sim.run_steps(chance.randrange(60)),
        lambda: sim.rewind(min(sim.steps, chance.randrange(30))),
        lambda: sim.step(chance.randrange(4)),
        lambda: sim.change(epsilon=chance.choice([0.1, 0.5])),
        lambda: sim.change(algo=chance.choice(["sarsa", "n-step-sarsa", "q-learning"])),
    ]
    for _ in range(40):
        for deed in chance.choices(deeds, [3, 1, 2, 1, 1], k=2):
            deed()
        returns = sim.measure("return").values
        assert np.array_equal(returns, sim.curve.series("returns")[1])
        fresh = Gauge(sim.learner.timeline, "error", keep=True)
        fresh.follow(sim.learner.timeline, sim.steps)
        assert np.array_equal(sim.measure("error").values, fresh.values)
    assert len(returns) > 20


def test_it_starts_at_an_assigned_table_and_skips_what_has_no_answer():
    sim = tuiplay.Simulation(max_steps=20)
    sim.run_episodes(3)
    sim.measure("error")
    sim.q = tuiplay.solve("cliff", epsilon=0.1).q
    sim.change(alpha=1e-12)
    sim.run_episodes(2)
    x, values = sim.measure("error")
    assert x.tolist() == [4, 5] and values == pytest.approx([0, 0], abs=1e-6)
    sim.change(exploration="softmax")
    sim.run_episodes(2)
    with pytest.raises(ValueError, match="no one fixed point"):
        sim.measure("error")
    sim.change(exploration="epsilon-greedy")
    sim.run_episodes(1)
    assert np.isnan(sim.measure("error").values).tolist() == [0, 0, 1, 1, 0]
    with pytest.raises(ValueError, match="did you mean regret"):
        sim.measure("regrets")


def test_a_rule_with_random_numbers_of_its_own_is_not_replayed():
    Path("dice.py").write_text(
        "import random\ndef learn(agent, S, A, R, S2, t, u): random.random()"
    )
    with pytest.warns(UserWarning, match="random numbers"):
        sim = tuiplay.Simulation(algo="dice.py")
    with pytest.raises(ValueError, match="cannot be replayed"):
        sim.measure("reward")


def test_the_error_on_screen_is_the_measure_even_where_its_square_overflows():
    sim = tuiplay.Simulation("random-walk", "td")
    sim.run_episodes(3)
    frame = Frame.of(sim)
    assert find_truth(frame).rms_error(frame) == approx(sim.measure("error").values[-1])
    np.asarray(sim.learner.run.agent.V)[:] = 1e200
    frame = Frame.of(sim)
    assert find_truth(frame).rms_error(frame) == approx(1e200)
