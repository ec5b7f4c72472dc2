import inspect
import json
from pathlib import Path

import pytest

from tuiplay.checker.rules.judging import check_rule
from tuiplay.engine.algorithms import NAMES
from tuiplay.engine.core.algorithm import built_in

HEAD = """
import numpy as np
from tuiplay.engine.toolkit import *
pending, z = [], {}
def learn(agent, S, A, R, S2, terminated, truncated):
    Q, alpha, gamma = agent.Q, agent.alpha, agent.gamma
"""
OWN_N_STEP = """
    pending.append((S, A, R))
    A2 = None if terminated else choose(agent, S2)
    tail = 0.0 if terminated else Q[S2, A2]
    while len(pending) >= agent.n or (pending and (terminated or truncated)):
        G = sum(gamma**k * r for k, (_, _, r) in enumerate(pending)) + gamma ** len(pending) * tail
        s, a, _ = pending.pop(0)
        Q[s, a] += alpha * (G - Q[s, a])
    return A2
"""
RIGHT = [
    ("sarsa", """
    if uniform(agent.chance) > 1 - agent.epsilon:
        A2 = below(agent.chance, 4)
    else:
        A2 = int(np.argmax(Q[S2]))
    Q[S, A] = (1 - alpha) * Q[S, A] + alpha * (R + gamma * Q[S2, A2] * (not terminated))
    return A2
"""),
    ("q-learning", "    Q[S, A] += alpha * (R - Q[S, A] + (0 if terminated else gamma * max(Q[S2])))\n"),
    ("expected-sarsa", """
    chances = np.full(4, agent.epsilon / 4)
    chances[Q[S2].argmax()] += 1 - agent.epsilon
    update(agent, S, A, R + (0 if terminated else gamma * chances @ Q[S2]))
"""),
    ("n-step-sarsa", OWN_N_STEP),
    ("n-step-sarsa", OWN_N_STEP.replace("len(pending) * tail", "len(pending) * (0.0 if terminated else Q[S2, A2])")),
    ("sarsa-lambda", """
    A2 = choose(agent, S2)
    delta = R + gamma * Q[S2, A2] * (not terminated) - Q[S, A]
    z[S, A] = 1.0
    for pair in z:
        Q[pair] += alpha * delta * z[pair]
        z[pair] *= gamma * agent.lam
    if terminated or truncated:
        z.clear()
    return A2
"""),
    ("double-q", """
    one, other = (agent.Q2, agent.Q1) if below(agent.chance, 6) % 2 else (agent.Q1, agent.Q2)
    one[S, A] += alpha * (R + (0 if terminated else gamma * other[S2, one[S2].argmax()]) - one[S, A])
    Q[S, A] = 0.5 * one[S, A] + 0.5 * other[S, A]
"""),
    ("dyna-q", """
    z[S, A] = R, S2, terminated
    for k in range(agent.planning_steps + 1):
        s, a = list(z)[below(agent.chance, len(z))] if k else (S, A)
        r, s2, ended = z[s, a]
        Q[s, a] += alpha * (r + (0 if ended else gamma * Q[s2].max()) - Q[s, a])
"""),
]  # fmt: skip
WRONG = [
    ("sarsa", "agent.Q[S2, A2])", "agent.Q[S2].max())", "max-for-next-action"),
    ("sarsa", "return A2", "return None", "other-action"),
    ("sarsa", "return A2", "return choose(agent, S2)", "other-action"),
    ("sarsa", "if terminated:", "if False:", "past-the-end"),
    ("sarsa", "if terminated:", "if terminated or truncated:", "time-out-as-end"),
    ("sarsa", "agent.gamma * ", "", "missing-gamma"),
    ("sarsa", "R + agent.gamma * agent.Q[S2, A2])", "R + agent.gamma * agent.Q[S2, A2] + agent.Q[S, A])", "out-of-bounds"),
    ("sarsa", "R + agent.gamma", "R + 0.01 + agent.gamma", "unknown"),
    ("sarsa", "agent.Q[S2, A2]", "agent.Q[S2, A2 + 4]", "error"),
    ("q-learning", "if terminated:", "if False:", "past-the-end"),
    ("q-learning", "if terminated:", "if terminated or truncated:", "time-out-as-end"),
    ("q-learning", "max_q(agent, S2)", "agent.Q[S2, 0]", "sample-for-max"),
    ("q-learning", "update(agent, S, A, R + agent.gamma * max_q(agent, S2))", "agent.Q[S, A] = R + agent.gamma * max_q(agent, S2)", "missing-alpha"),
    ("expected-sarsa", "expected_q(agent, S2)", "agent.Q[S2].max()", "max-for-next-action"),
    ("n-step-sarsa", "back_up(agent, window.length, 0.0)", "back_up(agent, int(window.length >= agent.n), 0.0)", "lost-tail"),
    ("n-step-sarsa", "if truncated:", "if False:", "lost-tail"),
    ("n-step-sarsa", "flush(agent, S2, A2)", "back_up(agent, window.length, 0.0)", "time-out-as-end"),
    ("monte-carlo", "if truncated:", "if False:", "lost-tail"),
    ("sarsa-lambda", "agent.gamma * ", "", "missing-gamma"),
    ("q-lambda", "cut(agent)", "pass", "unknown"),
    ("double-q", "judge[S2", "picker[S2", "unknown"),
    ("dyna-q", "range(agent.planning_steps)", "range(0)", "one-step-only"),
    ("ucb", "math.sqrt(log_t / N)", "log_t / N", "other-policy"),
    ("ucb", "R + agent.gamma * ", "R + ", "missing-gamma"),
    ("actor-critic", "0.0 if terminated else V[S2]", "V[S2]", "past-the-end"),
    ("actor-critic", "agent.discount *= agent.gamma", "pass", "missing-gamma"),
    ("off-policy-n-step-sarsa", "rho *= window.rho[k]", "pass", "unknown"),
    ("q-sigma", "sigma * rho", "sigma", "unknown"),
    ("prioritized-sweeping", "consider(agent, agent.source[k])", "pass", "one-step-only"),
]  # fmt: skip


def check(source, against):
    Path("mine.py").write_text(source)
    return check_rule("mine.py", against)


@pytest.mark.parametrize("name", NAMES)
def test_every_built_in_agrees_with_itself_and_not_with_a_one_step_rule(name):
    source = inspect.getsource(built_in(name).module)
    assert check(source, name).passed
    assert not check(source, "expected-sarsa" if name == "sarsa" else "sarsa").passed


@pytest.mark.parametrize(("against", "body"), RIGHT)
def test_right_rules_written_differently_pass(against, body):
    verdict = check(HEAD + body, against)
    assert verdict.passed, verdict.lines()


@pytest.mark.parametrize(("against", "right", "wrong", "cause"), WRONG)
def test_wrong_rules_get_their_cause(against, right, wrong, cause):
    source = inspect.getsource(built_in(against).module)
    assert right in source
    verdict = check(source.replace(right, wrong), against)
    assert (verdict.passed, verdict.cause) == (False, cause)


def test_gamma_in_place_of_its_power():
    wrong = OWN_N_STEP.replace("gamma ** len(pending)", "gamma")
    assert check(HEAD + wrong, "n-step-sarsa").cause == "missing-gamma"


def test_the_command_grades_and_shows_the_numbers(cli):
    assert cli("new mine.py --from q-learning")[0] == 0
    assert cli("new mine.py")[0] == 2
    assert cli("check mine.py --against q-learning")[0] == 0
    status, out, _ = cli("check mine.py --against sarsa --json")
    found = json.loads(out)["difference"]
    alpha, gamma = found["settings"]["alpha"], found["settings"]["gamma"]
    target = found["reward"] + gamma * found["next_values"][found["next_action"]]
    assert status == 1
    assert found["expected"] == pytest.approx(found["before"] + alpha * (target - found["before"]))
    assert f"{found['got']:.6g}" in cli("check mine.py --against sarsa")[1]
    assert cli("check absent.py --against sarsa")[0] == 2
