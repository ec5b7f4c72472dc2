"""The three planners: on paper, against the solver, and beside learners."""

from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import tuiplay
from tests.helpers import everything, grid_world, table_world
from tuiplay.checker.rules.judging import check_rule
from tuiplay.render.canvas import Canvas
from tuiplay.render.equation import explanation
from tuiplay.render.palette import DARK
from tuiplay.render.readout import draw_readout
from tuiplay.render.views import layer_of
from tuiplay.rules.starter import write_starter
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.truth import find_truth

PLANNERS = "policy-evaluation", "policy-iteration", "value-iteration"
FORK = table_world(
    ("a", "stop", None, 1),
    ("a", "try", "b", 0, 0.25),
    ("a", "try", None, 4, 0.75),
    ("b", "back", "a", -2),
    settings={"gamma": 0.5},
)


@pytest.mark.parametrize(
    ("algo", "backups", "expected"),
    [
        # From V = 8: stopping is worth 1, and trying 0.25 × 0.5 × 8 + 0.75 × 4 = 4.
        ("policy-evaluation", "in-place", [2.5, -0.75]),
        ("policy-evaluation", "synchronous", [2.5, 2]),
        ("value-iteration", "in-place", [4, 0]),
        ("value-iteration", "synchronous", [4, 2]),
    ],
)
def test_one_sweep_on_paper(algo, backups, expected):
    sim = tuiplay.Simulation(FORK, algo, backups=backups, initial_q=8, max_steps=1)
    first, second = sim.step(), sim.step()
    assert (first.state, second.state, sim.episodes, sim.truncated_episodes) == (0, 1, 1, 0)
    trying = 3 + expected[1] / 8 if algo == "policy-evaluation" else 4  # Now, or at the backup.
    assert sim.v[:2].tolist() == expected and sim.q[0].tolist() == [1, trying]
    assert sim.measure("value_change").values.tolist() == [8 - expected[1]]


def test_a_backup_is_shown_as_its_sum():
    sim = tuiplay.Simulation(FORK, "policy-evaluation", initial_q=8)
    sim.step()
    assert explanation(Frame.of(sim))[0] == (
        "V ← 0.5 × 1 + 0.5 × (0.25 × (0 + 0.5 × 8.00) + 0.75 × 4) = 2.50"
    )
    sim = tuiplay.Simulation("car-rental", "value-iteration", initial_q=10)
    sim.step()  # With no cars there is nothing to rent.
    assert explanation(Frame.of(sim))[1] == (
        "move 0, 441 outcomes: Σ p r + γ Σ p V = 0.00 + 0.9 × 10.00 = 9.00"
    )


def random_arrays():
    chance = np.random.default_rng(0)
    P = chance.dirichlet(np.ones(6), (3, 6))
    return tuiplay.from_arrays(P, chance.normal(size=(6, 3)), gamma=0.8)


WORLDS = {
    "cliff": "cliff",
    "lake": "frozen-lake,gamma=0.9",
    "undiscounted lake": "frozen-lake,gamma=1",
    "noise": "trader",
    "stakes": "gambler,goal=12",
    "arrays": random_arrays(),
    "changing": grid_world("S..G", changes=[{"step": 20, "slip": 0.5}]),
}


@pytest.mark.parametrize("backups", ["in-place", "synchronous"])
@pytest.mark.parametrize("name", WORLDS)
@pytest.mark.parametrize("algo", PLANNERS)
def test_they_reach_the_solvers_values(algo, name, backups):
    given = {}
    if algo == "policy-evaluation":
        given = {"policy": "optimal" if name == "cliff" else "random"}
    sweeps = 800 if name in ("undiscounted lake", "changing") else 250
    result = tuiplay.run(
        WORLDS[name], algo, episodes=sweeps, backups=backups, compiled=False, **given
    )
    exact, deciding = tuiplay.solve(WORLDS[name], step=100, **given), result.setup.world.deciding
    assert result.v[0, deciding] == approx(exact.v[deciding], abs=1e-5)
    assert result.q[0, deciding] == approx(exact.q[deciding], abs=1e-5)


def test_taxi():
    result = tuiplay.run("gym:Taxi-v4", "value-iteration", episodes=15, compiled=False)
    assert result.setup.world.mdp.start @ result.v[0] == approx(7.93)


def test_policy_iteration_is_policy_evaluation_until_it_improves():
    both = [tuiplay.Simulation("small-grid", algo) for algo in PLANNERS[:2]]
    for sim in both:
        sim.run_episodes(20)
    assert np.array_equal(both[0].v, both[1].v)
    both[1].run_episodes(1)
    assert np.array_equal(both[0].v, both[1].v) and both[1].policy[1].tolist() == [0, 0, 0, 1]


def test_a_policy_that_never_arrives_is_left_behind_and_never_called_stable():
    sim = tuiplay.Simulation("small-grid", "policy-iteration", policy=[0] * 16)
    best = tuiplay.solve("small-grid").v
    for _ in range(100):
        sim.run_episodes(1)
        stable = "stable" in sim.learner.run.agent.progress()
        assert not stable or np.array_equal(sim.v, best)
    assert stable
    trapped = table_world(("a", "on", "a", -1), continuing=True)
    sim = tuiplay.Simulation(trapped, "policy-iteration")
    sim.run_episodes(100)
    assert "stable" not in sim.learner.run.agent.progress()


def test_a_learner_takes_over_a_plan_and_hands_it_back():
    sim = tuiplay.Simulation("cliff", "value-iteration")
    sim.run_episodes(15)
    sim.run_steps(5)
    sim.change(algo="q-learning", epsilon=0)
    assert sim.run_episodes(2).tolist() == [-13, -13]
    assert sim.curve.recent_mean("returns") == -13  # The sweeps earned nothing, and not 0.
    sim.run_steps(3)
    sim.change(algo="policy-evaluation", policy="optimal")
    assert sim.v == approx(tuiplay.solve("cliff").v) and sim.step().state == 0
    before, steps = everything(sim), sim.steps
    sim.rewind(steps)
    sim.run_steps(steps)
    assert everything(sim) == before


def test_what_needs_actions_is_refused():
    with pytest.raises(ValueError, match="only plans"):
        tuiplay.Simulation("cliff", "value-iteration").step(0)
    for name in ("return", "reward", "optimal", "regret"):
        with pytest.raises(ValueError, match="only plans"):
            tuiplay.run("cliff", "value-iteration", measures=[name])
    assert np.isnan(tuiplay.run("cliff", "value-iteration", episodes=1).estimate().mean)


def test_the_best_planner_is_the_one_nearest_the_truth():
    ways = ["synchronous", "in-place"]
    both = tuiplay.sweep("small-grid", backups=ways, episodes=5, measures=["error"])
    assert both.best() is both.find(backups="in-place")


def test_the_readout_and_the_report(cli):
    sim = tuiplay.Simulation("small-grid", "policy-evaluation", backups="synchronous")
    sim.run_episodes(2)
    frame, canvas = Frame.of(sim), Canvas.blank(34, 8, DARK)
    draw_readout(canvas, frame, find_truth(frame))
    assert ["−2.00", "−22.0", "1.00"] in [row.strip("│").split() for row in str(canvas).split("\n")]
    status, out, _ = cli("run --world small-grid --algo value-iteration --episodes 9")
    assert status == 0 and "9 sweeps" in out and "mean return" not in out
    assert "Value iteration −3.00 −3.00 3 100% −3.00" in " ".join(out.split())


def test_the_checker_finds_a_planners_first_wrong_value():
    write_starter("mine.py", "value-iteration")
    path = Path("mine.py")
    path.write_text(path.read_text("utf-8").replace("max_q(agent, S))", "agent.Q[S, 0])"), "utf-8")
    verdict = check_rule(path)
    assert (verdict.passed, verdict.algorithm) == (False, "value-iteration")
    assert "should become" in verdict.explanation
    assert check_rule(path, "sarsa").passed is False


@pytest.mark.parametrize("algo", PLANNERS[:2])
@pytest.mark.parametrize("backups", ["in-place", "synchronous"])
def test_while_a_policy_is_evaluated_greedy_means_on_the_values_shown(algo, backups):
    """Figure 4.1: three sweeps are enough."""
    sim = tuiplay.Simulation("small-grid", algo, backups=backups)
    sim.run_episodes(3)
    result = tuiplay.run("small-grid", algo, backups=backups, episodes=3)
    frame = Frame.of(sim)
    assert sim.q[12].tolist() == (sim.v[[8, 13, 12, 12]] - 1).tolist()
    assert np.array_equal(sim.q, frame.q) and np.array_equal(sim.q, result.q[0])
    assert result.estimate("greedy_return").mean == -3
    drawn = -3 if algo == "policy-evaluation" else -22  # Policy iteration's π is still random.
    assert find_truth(frame).worth == pytest.approx(drawn)


@pytest.mark.parametrize("sweeps", [200, 201])
def test_a_policy_is_no_longer_called_stable_once_anything_changes(sweeps):
    sim = tuiplay.Simulation("small-grid", "policy-iteration")
    sim.run_episodes(sweeps)
    assert "is stable" in Frame.of(sim).agent.agent.progress()
    sim.change(gamma=0.5)
    sim.run_episodes(1)
    assert "is stable" not in Frame.of(sim).agent.agent.progress()


def test_the_visits_of_a_planner_are_its_backups():
    (sim := tuiplay.Simulation("gambler", "value-iteration")).run_episodes(3)
    counts = layer_of("visits", Frame.of(sim), None).numbers
    assert set(counts[sim.world.deciding]) == {3}
