"""A schedule that a user's rule would seem to follow, and would not, is refused."""

from pathlib import Path

import numpy as np
import pytest

import tuiplay
from tuiplay.engine.core.algorithm import built_in
from tuiplay.render.advice import advice_for
from tuiplay.rules.heeding import SHAPING
from tuiplay.rules.loading import load_algorithm
from tuiplay.rules.setup import Setup
from tuiplay.rules.starter import write_starter

TARGET = "R + agent.gamma * max_q(agent, S2) * (not terminated)"
UPDATE = f"update(agent, S, A, {TARGET})"
BY_HAND = f"agent.Q[S, A] += agent.alpha * ({TARGET} - agent.Q[S, A])"
OWN_ACT = "def act(self, S): return below(self.chance, 4) if uniform(self.chance) < {} else 0"
OWN_SOFTMAX = "def behaviour(self, S, chances): softmax(self, S, self.temperature, chances)"
BY_VISITS = "alpha_schedule", "visits", r"step_size\(agent, S, A\)"
OWN_START = "def begin_episode(self, finished): "


def rule(body=UPDATE, member="pass", head=""):
    Path("mine.py").write_text(
        f"from tuiplay.engine.toolkit import *\n{head}\nclass Mine(Agent):\n    {member}\n"
        f"def learn(agent: Mine, S, A, R, S2, terminated, truncated):\n    {body}\n"
    )
    return "mine.py"


def q_of(algo, **settings):
    return tuiplay.run("cliff", algo, episodes=3, max_steps=60, compiled=False, **settings).q


@pytest.mark.parametrize(
    ("parts", "name", "value", "words"),
    [
        ([BY_HAND], *BY_VISITS),
        ([UPDATE, OWN_ACT.format("self.epsilon")], "epsilon_schedule", "visits", "choose"),
        ([UPDATE, OWN_ACT.format("self.epsilon")], "exploration", "softmax", "choose"),
        ([f"N.append(0)\n    if len(N) > 999: {BY_HAND}", "pass", "N = []"], *BY_VISITS),
        ([UPDATE, OWN_START + "pass"], "epsilon_schedule", "linear", "super"),
    ],
)
def test_it_is_refused(parts, name, value, words):
    for start in (tuiplay.run, tuiplay.Simulation):
        with pytest.raises(ValueError, match=f"mine.py would ignore {name}.*{words}"):
            start("cliff", rule(*parts), **{name: value})


@pytest.mark.parametrize(
    ("parts", "name", "value"),
    [
        ([], "alpha_schedule", "visits"),
        ([BY_HAND], "epsilon_schedule", "visits"),
        ([UPDATE, "def act(self, S): return super().act(S)"], "exploration", "softmax"),
        ([UPDATE, OWN_ACT.format("self.epsilon * 9")], "epsilon_schedule", "inverse"),
        ([f"if agent.steps > 99: {UPDATE}"], "alpha_schedule", "visits"),
    ],
)
def test_one_that_is_felt_is_taken(parts, name, value):
    assert (q_of(rule(*parts), **{name: value}) != q_of("mine.py")).any()


def test_a_rule_that_never_goes_by_alpha_or_epsilon_takes_any():
    constant = rule(BY_HAND.replace("agent.alpha", "0.1"), OWN_ACT.format(0.3))
    ignored = {"alpha": 0.3, "alpha_schedule": "visits", "epsilon_schedule": "inverse"}
    assert np.array_equal(q_of(constant, **ignored), q_of(constant))


def test_a_copy_of_a_built_in_is_refused_no_choice_that_it_has():
    for each in map(built_in, ("sarsa", "monte-carlo", "dyna-q", "td", "actor-critic", "tdc")):
        write_starter(path := f"my-{each.name}.py", each.name)
        copy = load_algorithm(path)
        for name in SHAPING.keys() & each.settings.keys():
            assert not any(copy.objection_to(name, c) for c in each.settings[name].choices)


def test_a_rival_does_not_hide_it_and_a_switch_drops_it():
    with pytest.raises(ValueError, match="would ignore alpha_schedule"):
        tuiplay.sweep("cliff", [rule(BY_HAND), "sarsa"], alpha_schedule=["constant", "visits"])
    assert not Setup.of("cliff", "sarsa", alpha_schedule="visits").suited("mine.py").given


def test_a_file_that_was_saved_with_it_goes_on(monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(Setup, "require_heeded", lambda *_: None)
        saved = tuiplay.Simulation("cliff", rule(BY_HAND), alpha_schedule="visits")
        saved.run_steps(20)
        saved.save("old.tuiplay")
    opened = tuiplay.Simulation.load("old.tuiplay", "mine.py")
    for each in (saved, opened):
        each.change(epsilon=0.3)
        each.run_steps(20)
    assert np.array_equal(opened.q, saved.q)


def test_a_function_with_no_text_is_read_too():
    exec(f"def mine(agent, S, A, R, S2, terminated, truncated): {BY_HAND}", scope := {})
    exec("from tuiplay.engine.toolkit import max_q, update", scope)
    with pytest.raises(ValueError, match="would ignore alpha_schedule"):
        tuiplay.run("cliff", scope["mine"], alpha_schedule="visits")


PICKS = "A2 = below(agent.chance, action_count(agent, S2) or 1)\n    {}\n    return {}"
SARSA = "update(agent, S, A, R + (0 if terminated else agent.gamma * agent.Q[S2, A2]))"


def test_a_rule_that_picks_the_next_action_only_to_warm_up_goes_by_epsilon():
    warming = rule(PICKS.format(SARSA, "A2 if agent.steps < 5000 else None"))
    assert not load_algorithm(warming).explores_by_itself


@pytest.mark.parametrize(
    "parts",
    [
        [PICKS.format(SARSA, "A2")],
        [f"A2 = 0 if terminated else choose(agent, S2); {SARSA}", OWN_SOFTMAX],
        [UPDATE, "def target(self, S, chances): softmax(self, S, 1.0, chances)"],
        [f"agent.target_epsilon = 0.5; {UPDATE.replace('max_q', 'expected_q')}"],
    ],
)
def test_a_policy_of_its_own_has_no_error(parts):
    with pytest.raises(ValueError, match="its fixed point is unknown"):
        q_of(rule(*parts), measures=["error"])
    q_of(rule(UPDATE, OWN_SOFTMAX, "TARGET_POLICY = 'greedy'"), measures=["error"])


def test_no_value_rests_on_an_epsilon_that_the_rule_does_not_have():
    sarsa = rule(f"A2 = choose(agent, S2); {SARSA}", OWN_ACT.format(0.5))
    assert np.isnan(tuiplay.Simulation("cliff", sarsa).v).all()
    assert np.isnan(tuiplay.run("cliff", sarsa, steps=5).v).all()
    with pytest.raises(ValueError, match="has no value of a state"):
        q_of(sarsa, measures=["start_value"])
    assert np.isfinite(
        tuiplay.Simulation("cliff", rule(UPDATE, OWN_ACT.format("self.epsilon"))).v
    ).all()


def test_a_practised_rule_with_its_own_act_is_not_told_to_practise():
    setup = Setup.of("cliff", rule(UPDATE, OWN_ACT.format("self.epsilon")))
    assert "α 0.1" in advice_for(setup, setup.world.mdp, 10**6).brief
    assert "more episodes" in advice_for(setup, setup.world.mdp, 100).brief
