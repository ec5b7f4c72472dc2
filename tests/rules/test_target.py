"""A file that does not say whose values it learns is held to the right ones."""

import re
from contextlib import nullcontext
from pathlib import Path

import pytest

import tuiplay
from tests.ui.driving import playground
from tuiplay.engine.core.algorithm import built_in, built_ins
from tuiplay.rules.loading import load_algorithm
from tuiplay.rules.starter import write_starter
from tuiplay.rules.target import learns_greedy_values
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.truth import find_truth

OF_Q = [r.name for r in built_ins() if not (r.only_v or r.own_policy or r.differential)]


def undeclared(name):
    write_starter("mine.py", name)
    text = Path("mine.py").read_text("utf-8")
    Path("mine.py").write_text(re.sub("TARGET_POLICY = .*", "", text), "utf-8")
    return "mine.py"


@pytest.mark.parametrize("name", OF_Q)
def test_a_trial_finds_what_each_built_in_declares(name):
    """One whose ratios follow the declaration has none without it."""
    greedy = built_in(name).greedy_target and name != "off-policy-n-step-sarsa"
    assert learns_greedy_values(load_algorithm(undeclared(name))) == greedy


@pytest.mark.parametrize("epsilon", [0, 0.01, 0.1])
@pytest.mark.parametrize("alpha", [0.01, 0.5])
def test_sarsa_with_settings_of_its_own_is_not_taken_for_off_policy(epsilon, alpha):
    text, own = Path(undeclared("sarsa")).read_text("utf-8"), "    if terminated:"
    assert own in text
    fixed = f"    agent.epsilon, agent.alpha = {epsilon:.2f}, {alpha}\n{own}"
    Path("mine.py").write_text(text.replace(own, fixed), "utf-8")
    assert not learns_greedy_values(load_algorithm("mine.py"))


@pytest.mark.parametrize("name", ["q-learning", "sarsa"])
def test_its_errors_are_the_built_ins(name):
    measures = ["error", "weighted_error", "projected_error", "start_value"]
    job = tuiplay.sweep("gridworld", [undeclared(name), name], episodes=3, measures=measures)
    for measure in measures:
        assert job[0].measure(measure).mean.tolist() == job[1].measure(measure).mean.tolist()
    seen = []
    for rule in ("mine.py", name):
        (sim := tuiplay.Simulation("gridworld", rule)).run_steps(300)
        truth, frame = find_truth(Frame.of(sim)), Frame.of(sim)
        seen.append((frame.on_policy, frame.prediction, truth.rms_error(frame)))
    assert seen[0] == seen[1]


@pytest.mark.parametrize("name", ["sarsa", "q-learning"])
def test_a_rule_that_changes_epsilon_has_an_error_only_if_that_does_not_matter(name):
    text, own = Path(undeclared(name)).read_text("utf-8"), "    if terminated:"
    Path("mine.py").write_text(text.replace(own, f"    agent.epsilon *= 0.9999\n{own}"), "utf-8")
    refusal = pytest.raises(ValueError, match="changes γ or ε itself")
    with refusal if name == "sarsa" else nullcontext():
        result = tuiplay.run("cliff", "mine.py", episodes=2, measures=["error"])
        assert result.estimate("error").mean > 0


async def test_a_paused_playground_shows_it_as_off_policy():
    async with playground(tuiplay.Simulation("cliff", undeclared("q-learning"))) as user:
        await user.until("Off-policy")
        assert "on-policy" not in user.screen
