"""A setting that a user's rule would never feel is refused, and no other is."""

import sys
from pathlib import Path

import numpy as np
import pytest

import tuiplay
from tuiplay.engine.core.algorithm import built_ins
from tuiplay.rules.loading import load_algorithm
from tuiplay.rules.setup import Setup
from tuiplay.rules.starter import write_starter

TARGET = "R + agent.gamma * max_q(agent, S2) * (not terminated)"
UPDATE = f"update(agent, S, A, {TARGET})"
BY_HAND = f"agent.Q[S, A] += agent.alpha * ({TARGET} - agent.Q[S, A])"
OWN_ACT = "def act(self, S): return below(self.chance, 4) if uniform(self.chance) < {} else 0"
OWN_SOFTMAX = "def behaviour(self, S, chances): softmax(self, S, self.temperature, chances)"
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
        ([BY_HAND], "alpha_schedule", "visits", r"step_size\(agent, S, A\)"),
        ([BY_HAND.replace("agent.alpha", "0.1")], "alpha", 0.5, "never reads"),
        ([UPDATE, "def step_size(self, S, A): return 0.1"], "alpha", 0.3, "never reads"),
        ([UPDATE.replace("agent.gamma", "0.9")], "gamma", 0.5, "never reads"),
        ([], "lam", 0.9, "never reads"),
        ([], "target_epsilon", 0, "never reads"),
        ([UPDATE, "bonus = setting(1.0)"], "bonus", 2, "never reads"),
        ([UPDATE, OWN_ACT.format(0.1)], "epsilon", 0.2, "never reads"),
        ([UPDATE, OWN_ACT.format(0.1)], "epsilon_schedule", "inverse", "never reads"),
        ([UPDATE, OWN_ACT.format("self.epsilon")], "epsilon_schedule", "visits", "itself"),
        ([UPDATE, OWN_ACT.format("self.epsilon")], "exploration", "softmax", "itself"),
        ([UPDATE, OWN_START + "pass"], "epsilon_schedule", "linear", "super"),
        ([UPDATE, OWN_START + "self.epsilon = 1 / (finished + 1)"], "epsilon", 0.3, "sets"),
        ([f"agent.alpha = 1 / agent.visits[S, A]; {BY_HAND}"], "alpha", 0.3, "sets"),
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
        ([BY_HAND.replace("agent.alpha", "scheduled_alpha(agent, 2)")], "alpha_power", 1),
        ([BY_HAND.replace("agent.alpha", "getattr(agent, 'la' + 'm')")], "lam", 0.2),
        ([f"STEPS[0](agent, S, A, {TARGET})", "pass", "STEPS = [update]"], "alpha", 0.2),
        (["q.learn(agent, S, A, R, S2, 0, 0)", "pass", "import q_of_mine as q"], "alpha", 0.2),
        (["library.step(agent, S, A)", "pass", "import library"], "kappa", 0.2),
        ([f"import library; library.step(agent, S, A); {UPDATE}"], "kappa", 0.2),
        ([UPDATE, "def act(self, S): return super().act(S)"], "exploration", "softmax"),
        ([UPDATE, "def act(self, S): return BaseAgent.act(self, S)"], "epsilon", 0.9),
        ([UPDATE, OWN_ACT.format("self.epsilon * 9")], "epsilon_schedule", "inverse"),
        ([UPDATE, OWN_SOFTMAX], "temperature", 50),
        ([f"agent.alpha *= agent.epsilon_decay; {UPDATE}"], "epsilon_decay", 0.5),
        ([f"if agent.steps > 9: agent.alpha = 0.1\n    {UPDATE}"], "alpha", 0.2),
    ],
)
def test_one_that_is_felt_is_taken(parts, name, value, monkeypatch):
    Path("q_of_mine.py").write_text("from tuiplay.engine.algorithms.q_learning import learn")
    library = type(sys)("library")
    exec("def step(agent, S, A): agent.Q[S, A] -= agent.kappa", vars(library))
    monkeypatch.setitem(sys.modules, "library", library)
    assert (q_of(rule(*parts), **{name: value}) != q_of("mine.py")).any()


def test_a_copy_of_a_built_in_heeds_what_that_does():
    for each in built_ins():
        write_starter(path := f"my-{each.name}.py", each.name)
        assert not any(load_algorithm(path).unheeded[:3]), each.name


def test_a_rival_or_a_world_does_not_hide_it():
    with pytest.raises(ValueError, match="would ignore alpha_schedule"):
        tuiplay.sweep("cliff", [rule(BY_HAND), "sarsa"], alpha_schedule=["constant", "visits"])
    world = {"map": "S.G", "settings": {"alpha_schedule": "visits"}}
    with pytest.raises(ValueError, match="would ignore alpha_schedule"):
        tuiplay.run(world, "mine.py")
    tuiplay.run(world, "mine.py", episodes=1, alpha_schedule="constant")
    assert not Setup.of("cliff", "sarsa", alpha_schedule="visits").suited("mine.py").given


def test_a_sweep_multiplies_only_rules_that_feel_it_and_results_can_be_repeated():
    job = tuiplay.sweep(
        "frozen-lake", [rule("agent.Q[S, A] = R"), "q-lambda"], lam=[0, 1], episodes=1
    )
    assert [each.settings.get("lam") for each in job] == [None, 0, 1]
    assert tuiplay.run(**job[0].settings, episodes=1).settings == job[0].settings


def test_a_function_with_no_text_is_read_too():
    exec(f"def mine(agent, S, A, R, S2, terminated, truncated): {BY_HAND}", scope := {})
    exec("from tuiplay.engine.toolkit import max_q, update", scope)
    with pytest.raises(ValueError, match="would ignore alpha_schedule"):
        tuiplay.run("cliff", scope["mine"], alpha_schedule="visits")


PICKS = "A2 = below(agent.chance, action_count(agent, S2) or 1)\n    {}\n    return {}"
SARSA = "update(agent, S, A, R + (0 if terminated else agent.gamma * agent.Q[S2, A2]))"


def test_epsilon_is_refused_only_if_learn_always_picks_the_next_action():
    with pytest.raises(ValueError, match="would ignore epsilon: it returns each next action"):
        q_of(rule(PICKS.format(SARSA, "A2")), epsilon=0.3)
    for sometimes in ("A2 if A2 else None", "A2 if agent.steps < 5000 else None"):
        q_of(rule(PICKS.format(SARSA, sometimes)), epsilon=0.3)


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


def test_a_schedule_with_nowhere_to_fall_is_refused():
    for world, floor in (("mountain-car", 0), ("cliff", 0.1)):
        given = {"epsilon_schedule": "linear", "epsilon_floor": floor}
        with pytest.raises(ValueError, match=f"epsilon starts at {floor}, so has nowhere"):
            tuiplay.Simulation(world, **given)
        tuiplay.Simulation(world, epsilon=1, **given)
    tuiplay.Simulation("cliff", epsilon_schedule="inverse")


def test_no_value_rests_on_an_epsilon_that_the_rule_does_not_have():
    sarsa = rule(f"A2 = choose(agent, S2); {SARSA}", OWN_ACT.format(0.5))
    assert np.isnan(tuiplay.Simulation("cliff", sarsa).v).all()
    assert np.isnan(tuiplay.run("cliff", sarsa, steps=5).v).all()
    with pytest.raises(ValueError, match="has no value of a state"):
        q_of(sarsa, measures=["start_value"])
    assert np.isfinite(
        tuiplay.Simulation("cliff", rule(UPDATE, OWN_ACT.format("self.epsilon"))).v
    ).all()
