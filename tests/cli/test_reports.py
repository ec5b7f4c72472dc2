"""Where a figure would mislead by itself, the report says what it leaves out."""

from pathlib import Path

import gymnasium
import numpy as np
import pytest

import tuiplay
from tests.helpers import table_world
from tuiplay.render.readout.bandit import bandit_rows
from tuiplay.simulation.frame import Frame


@pytest.mark.parametrize(
    ("command", "said", "unsaid"),
    [
        (
            "run --world baird --algo td --gamma 0.5 --gamma 0.9 --episodes 2",
            "γ 0.9: off",
            "0.5: off",
        ),
        ("run --world baird --algo mc-prediction --episodes 2", "with an estimate", "diverges"),
        ("run --world maze --steps 1", "only by wandering", "never finished"),
        ("run --world maze --algo dyna-q --episodes 30", "steps", "only by wandering"),
        ("solve --world shortcut-maze --step 3000", "step 3,000: see also --step 0", "16 steps"),
        ("run --world cart-pole --episodes 2", "falls/ep.", "wandering"),
        ("run --world maze --episodes 2", "steps", "falls/ep."),
        ("solve --world blackjack", "value at the start", "greedy route"),
    ],
)
def test_what_is_said(cli, command, said, unsaid):
    text = " ".join(cli(command)[1].split())
    assert said in text and unsaid not in text


def test_runs_that_are_stuck_at_the_end_are_counted(cli):
    lengths = tuiplay.run("blocking-maze", "dyna-q", alpha=1, steps=2000, runs=6).lengths
    stuck = (2000 - np.nansum(lengths, 1) > np.maximum(200, 3 * np.nanmean(lengths, 1))).sum()
    out = cli("run --world blocking-maze --algo dyna-q --alpha 1 --steps 2000 --runs 6")[1]
    assert stuck and f"Dyna-Q: {stuck} of 6 runs ended far into" in out


def test_a_bandits_counts_say_when_they_began():
    sim = tuiplay.Simulation("bandit", "ucb")
    sim.run_steps(200)
    sim.change(algo="gradient-bandit")
    arms = np.array([sim.step().action for _ in range(50)])
    frame = Frame.of(sim)
    rows, true = {labels[0]: text for labels, text in bandit_rows(frame)}, frame.phase.mdp.reward
    assert rows["optimal since switch"] == f"{(arms == true.argmax()).mean():.0%}"
    regret = (true.max() - true[arms]).sum()
    assert float(rows["regret since switch"]) == pytest.approx(regret, abs=0.05)


def test_a_state_with_one_action_leaves_nothing_undecided():
    world = table_world(("a", "stay", None, 0), ("a", "go", "b", 0), ("b", "cash", None, 1))
    assert tuiplay.run(world, "actor-critic", episodes=50).route.words == "2 steps"


def test_a_tables_picture_shows_what_the_table_pays():
    lake, cliff = (tuiplay.load_world(f"gym:{k}-v1").grid for k in ("FrozenLake", "CliffWalking"))
    assert [lake.tiles[k].reward for k in "HG."] == [0, 1, 0]
    assert [cliff.tiles[k].reward for k in "CG."] == [-100, -1, -1]


def test_a_figure_per_step_is_over_all_steps():
    result = tuiplay.run("maze", "q-learning", episodes=5, measures=["reward", "optimal"])
    assert result.estimate("reward").mean == pytest.approx(5 / result.steps)
    right = result.measure("optimal").mean @ result.lengths[0]
    assert result.estimate("optimal").mean == pytest.approx(right / result.steps)


def test_a_discount_that_hides_the_goal_is_named_and_regrets_are_not_ranked(cli):
    Path("far.toml").write_text(
        'map = "S...G"\nstep_reward = 0\n[tiles.S]\nreward = 1\n[tiles.G]\nreward = 20\n'
        "[settings]\nmax_steps = 8\n"
    )
    command = "run --world far.toml --algo q-learning --gamma 0.2 --gamma 0.9 --measure regret"
    text = " ".join(cli(f"{command} --runs 2 --episodes 20")[1].split())
    assert "At γ = 0.2 the goal is too far" in text and "At γ = 0.9 the" not in text
    assert "No best regret" in text


def test_greedy_curves_have_margins():
    result = tuiplay.run(episodes=20, evaluate_every=20, runs=5)
    margin = result.to_dataframe("curves")["greedy_return_margin"].iloc[-1]
    assert margin == pytest.approx(result.estimate("greedy_return").margin)


def test_a_pole_in_bins_succeeds_by_lasting():
    pole, sides = gymnasium.make("CartPole-v1"), gymnasium.spaces.Discrete(2)
    binned = gymnasium.wrappers.TransformObservation(pole, lambda o: int(o[0] > 0), sides)
    result = tuiplay.run(binned, "q-learning", episodes=3)
    assert [result.estimate(k).mean for k in ("greedy_success", "falls")] == [0, 1]
