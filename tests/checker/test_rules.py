"""Each file in rules/ starts with its built-in and its verdict, and says `# here` at a fault."""

import inspect
import json
import re
from pathlib import Path

import pytest

from tuiplay.checker.rules.judging import check_rule
from tuiplay.engine.algorithms import NAMES
from tuiplay.engine.core.algorithm import built_in
from tuiplay.rules.starter import write_starter

pytestmark = pytest.mark.filterwarnings("ignore:.*random numbers of its own")
FILES = sorted(Path(__file__).with_name("rules").glob("*.py"))
WRONG = [
    ("sarsa", "agent.Q[S2, A2])", "agent.Q[S2].max())", "max-for-next-action"),
    ("sarsa", "return A2", "return None", "other-action"),
    ("sarsa", "return A2", "return choose(agent, S2)", "other-action"),
    ("sarsa", "if terminated:", "if False:", "past-the-end"),
    ("sarsa", "if terminated:", "if terminated or truncated:", "time-out-as-end"),
    ("sarsa", "if terminated:", "if not terminated:", "inverted-end"),
    ("double-q", "if terminated", "if not (terminated or truncated)", "inverted-end"),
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
    ("q-lambda", "cut(agent)", "pass", "traces-not-cut"),
    ("double-q", "judge[S2", "picker[S2", "one-table"),
    ("dyna-q", "range(agent.planning_steps)", "range(0)", "one-step-only"),
    ("ucb", "math.sqrt(log_t / N)", "log_t / N", "other-policy"),
    ("ucb", "R + agent.gamma * ", "R + ", "missing-gamma"),
    ("actor-critic", "0.0 if terminated else V[S2]", "V[S2]", "past-the-end"),
    ("actor-critic", "agent.discount *= agent.gamma", "pass", "missing-gamma"),
    ("off-policy-n-step-sarsa", "rho *= window.rho[k]", "pass", "other-rule"),
    ("q-sigma", "sigma * rho", "sigma", "unknown"),
    ("prioritized-sweeping", "consider(agent, agent.source[k])", "pass", "one-step-only"),
]  # fmt: skip


@pytest.mark.parametrize("name", NAMES)
def test_a_copy_of_a_built_in_is_known_for_it_with_nothing_to_remark(name):
    write_starter("mine.py", name)
    verdict = check_rule("mine.py")
    assert (verdict.passed, verdict.algorithm, verdict.notes) == (True, name, [])


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_rules_in_other_styles(file):
    lines = file.read_text("utf-8").splitlines()
    name, due, alone = re.fullmatch(r"# (\S+): (.+?)(?:, alone (.+))?", lines[0]).groups()
    verdict = check_rule(file, name if alone else None)
    assert (verdict.cause or verdict.word) == due, verdict.lines()
    assert check_rule(file).word == alone if alone else verdict.algorithm == name
    for number, line in enumerate(lines, 1):
        if line.endswith("# here"):
            assert verdict.line == number and verdict.code[-1].startswith(f"line {number}: ")


@pytest.mark.parametrize(("against", "right", "wrong", "cause"), WRONG)
def test_wrong_rules_get_their_cause(against, right, wrong, cause):
    source = inspect.getsource(built_in(against).module)
    assert right in source
    Path("mine.py").write_text(source.replace(right, wrong), "utf-8")
    verdict = check_rule("mine.py", against)
    assert (verdict.passed, verdict.cause) == (False, cause)


def test_an_annotation_hides_no_constant():
    source = FILES[0].with_name("own_epsilon.py").read_text("utf-8")
    Path("mine.py").write_text(source.replace("EPSILON =", "EPSILON: float ="), "utf-8")
    verdict = check_rule("mine.py")
    assert (verdict.cause, verdict.line) == ("own-constants", 4)


def test_gamma_in_place_of_its_power():
    source = FILES[0].with_name("book_indices.py").read_text("utf-8")
    Path("mine.py").write_text(source.replace("gamma ** (end - tau)", "gamma"), "utf-8")
    assert check_rule("mine.py", "n-step-sarsa").cause == "missing-gamma"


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
