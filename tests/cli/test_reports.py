"""Where a figure would mislead by itself, the report says what it leaves out."""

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
