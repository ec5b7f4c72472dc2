"""Unchanged training scripts get the verdict that is true of them."""

import re
import sys
from pathlib import Path

import pytest

import tuiplay
from tests.checker.forking import forking
from tests.checker.mistakes import AT_FAULT, CHOICE, NOT_KNOWN, STILL_RIGHT, WRONG
from tuiplay.checker.scripts.minima import minima
from tuiplay.checker.scripts.reading import stays_at_one
from tuiplay.checker.scripts.source import Source

SCRIPTS = Path(__file__).parent / "scripts"
RIGHT = [
    ("bare_cliff", "q-learning", 0.5, 0.9, 0.1),
    ("battery_robot", "q-learning", 1, 0.85, 0.2),
    ("blackjack", "monte-carlo", 1, 1, 0.15),
    ("blackjack_agent", "q-learning", 0.01, 0.95, 1),
    ("blackjack_returns", "monte-carlo", 1, 0.9, 0.1),
    ("book_n_step", "n-step-sarsa", 0.3, 0.97, 0.1),
    ("both_rules", "sarsa", 0.5, 1, 0.1),
    ("cliff_homework", "sarsa", 0.5, 1, 0.1),
    ("corridor_backward", "monte-carlo", 0.05, 0.95, 0.3),
    ("counted_steps", "q-learning", 1, 0.95, 0.2),
    ("data_frame", "q-learning", 0.1, 0.9, 0.1),
    ("expected_lists", "expected-sarsa", 0.4, 0.9, 1),
    ("glue_agent", "sarsa", 0.5, 0.8, 0.1),
    ("lake_expected", "expected-sarsa", 0.4, 0.9, 0.3),
    ("lake_notebook", "q-learning", 0.7, 0.95, 1),
    ("masked_taxi", "q-learning", 0.2, 0.95, None),
    ("mountain_bins", "q-learning", 0.1, 0.95, 0.5),
    ("mountain_car", "q-learning", 0.2, 0.98, 0.3),
    ("pole_penalty", "q-learning", 1, 0.98, 1),
    ("river_crossing", "q-learning", 0.3, 0.9, 0.4),
    ("softmax_walk", "sarsa", 0.3, 0.9, None),
    ("stacked_double", "double-q", 0.1, 0.99, 0.3),
    ("two_tables", "double-q", 0.25, 0.9, 0.2),
    ("watkins", "q-lambda", 0.3, 0.9, 0.15),
    ("windy", "n-step-sarsa", 0.25, 0.97, 0.1),
    ("windy_traces", "sarsa-lambda", 0.2, 0.99, 0.1),
]


@pytest.fixture(scope="module")
def check(tmp_path_factory):
    """For the tests that are only about a verdict. It is only on Linux that forking is safe."""
    if sys.platform == "linux":
        with forking(tmp_path_factory.mktemp("forks")) as forked:
            yield forked
    else:
        yield tuiplay.check


def edited(folder, name, *edits):
    text = (SCRIPTS / f"{name}.py").read_text("utf-8")
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    (path := folder / f"{name}.py").write_text(text, "utf-8")
    return path


@pytest.mark.parametrize(("name", "algorithm", "alpha", "gamma", "epsilon"), RIGHT)
def test_right_scripts_pass_with_their_settings(name, algorithm, alpha, gamma, epsilon):
    v = tuiplay.check(SCRIPTS / f"{name}.py")
    assert (v.passed, v.algorithm) == (True, algorithm), v.lines()
    assert (v.alpha, v.gamma, v.epsilon) == pytest.approx((alpha, gamma, epsilon))
    assert "at random" not in str(v.notes)
    if name in (
        "bare_cliff",
        "blackjack_agent",
    ):  # The second's ε hardly falls while it is watched.
        assert ("not tested" in str(v.notes)) == (epsilon == 1)


@pytest.mark.parametrize("row", STILL_RIGHT, ids=lambda row: row[0])
def test_sound_variations_pass(check, tmp_path, row):
    v = check(edited(tmp_path, row[0], *row[2:]))
    assert (v.passed, v.algorithm) == (True, row[1]), v.lines()


@pytest.mark.parametrize("row", WRONG, ids=lambda row: f"{row[0]}-{row[1]}")
def test_mistakes_are_named(check, tmp_path, row):
    v = check(edited(tmp_path, row[0], *row[2:]))
    assert (v.passed, v.cause) == (False, row[1]), v.lines()
    assert v.line or v.cause == "never-updates"
    assert AT_FAULT.get(row[:2], "") in "".join(v.code[-1:])
    if v.difference:
        found = v.difference
        assert found["expected"] != pytest.approx(found["got"], rel=1e-9)
        working = re.sub(",.*", "", found["working"]).replace("×", "*")
        assert eval(working) == pytest.approx(found["expected"], rel=1e-4, abs=1e-5)


@pytest.mark.parametrize("row", NOT_KNOWN, ids=lambda row: row[1])
def test_it_says_why_it_cannot_tell(check, tmp_path, row):
    v = check(edited(tmp_path, row[0], *row[2:]))
    assert (v.passed, v.cause) == (None, None), v.lines()
    assert row[1] in v.explanation


@pytest.mark.parametrize(
    ("name", "right", "wrong", "algorithm", "gamma"),
    [
        ("both_rules", "Q[s2, a2]", "Q[s2, a2] * done", "sarsa", 1),
        ("expected_lists", "(not terminated)", "terminated", "expected-sarsa", 0.9),
        ("stacked_double", "r if terminated", "r if not terminated", "double-q", 0.99),
    ],
)
def test_an_inverted_end_names_the_rule_meant(
    check, tmp_path, name, right, wrong, algorithm, gamma
):
    v = check(edited(tmp_path, name, right, wrong))
    assert (v.cause, v.algorithm, v.gamma) == ("inverted-end", algorithm, gamma)
    assert wrong in v.code[-1]


def test_double_q_may_pick_the_table_that_has_nothing_to_learn(check, tmp_path):
    edits = "CliffWalking", "FrozenLake", "(400)", "(4000)", "< self.epsilon", "< 0.999**episode"
    v = check(edited(tmp_path, "two_tables", *edits, "for _ in", "for episode in"))
    assert (v.passed, v.epsilon_estimated) == (True, True), v.lines()


@pytest.mark.parametrize("name", ["epsilon", "chance"])
def test_an_epsilon_that_goes_up_and_down_has_no_value(check, tmp_path, name):
    cycle = f"for k in range(500):\n    {name} = 0.05 if k % 10 else 1"
    edits = "for _ in range(500):", cycle, "< epsilon", f"< {name}"
    v = check(
        edited(
            tmp_path,
            "bare_cliff",
            *edits,
            "while not done:",
            "for t in range(40):\n        if done: break",
        )
    )
    assert (v.passed, v.epsilon, len(v.notes)) == (True, None, 1), v.lines()


def test_a_draw_with_no_weights_is_a_note_if_the_probabilities_have_another_use(check, tmp_path):
    v = check(edited(tmp_path, "lake_expected", ", action_probabilities(q[s], epsilon))", ")"))
    assert v.passed and "line 21 draws each action with no probabilities" in v.notes[0]


def test_a_warm_up_is_no_other_training(check, tmp_path):
    choice = "action = np.random.randint(4)\n        if k > 30 and np.random.rand() > epsilon:\n"
    edits = f"action = {CHOICE}", f"{choice}            action = np.argmax(Q[state])"
    edits += (
        "for _ in",
        "for k in",
        "while not done:",
        "for t in range(500):\n        if done: break",
    )
    v = check(edited(tmp_path, "bare_cliff", *edits))
    assert v.notes == ["At another time it has α = 0.5, γ = 0.9, ε = 0.1."]


def test_a_mistaken_return_is_shown_with_the_scripts_own_gamma(check, tmp_path):
    edits = "GAMMA = 0.9", "", "GAMMA *", "0.9 *", "is_slippery=False", "is_slippery=True"
    edits += (
        '= statistics.fmean(Returns[item["s"], item["a"]])',
        '+= (G - Q[item["s"]][item["a"]]) / 20',
    )
    edits += (
        '"SFF", "FHF", "FFG"',
        '"SFFF", "FHFH", "FFFH", "HFFG"',
        "range(9)",
        "range(16)",
        "EPS = 0.25",
        "EPS = 1",
    )
    v = check(edited(tmp_path, "lake_returns", *edits))
    assert (v.cause, v.gamma) == ("wrong-return", 0.9)
    assert 0 < float(re.search(r"× \((\S+)", v.difference["working"])[1]) < 1


def test_an_error_in_compiled_code_is_placed_in_the_script(check, tmp_path):
    v = check(edited(tmp_path, "bare_cliff", CHOICE, "np.random.choice(4, p=[1] * 4)"))
    assert (v.cause, v.line) == ("error", 11)


def test_an_epsilon_that_never_falls_is_a_note(check, tmp_path):
    v = check(edited(tmp_path, "blackjack_agent", "player.epsilon = max", "epsilon = max"))
    assert (v.passed, v.epsilon) == (True, 1) and "wholly at random" in v.notes[0]


@pytest.mark.parametrize(
    ("lines", "stays"),
    [
        ("eps = 1.0\nfor k in ks: act(eps)", True),
        ("eps = 1.0\ndef decay(eps): eps *= 0.9\nact(eps=eps)", True),
        ("eps = 1.0\ndef decay():\n  global eps\n  eps *= 0.9\nact(eps)", False),
        ("eps = 1.0\nif k > 9000: eps = 0.1\nact(eps)", False),
        ("act(min(1, 2 - k / 9000))", False),
        ("for eps in (1, 0.1): act(eps)", False),
        ("act(1)\nact(0.1)", False),
        ("eps: float\neps: float = 1.0\nact(eps)", True),
    ],
)
def test_an_epsilon_stays_at_one_only_if_no_line_could_change_it(tmp_path, lines, stays):
    (path := tmp_path / "a.py").write_text(f"def act(eps):\n  if random() < eps: pass\n{lines}")
    assert bool(stays_at_one(Source(str(path), []))) == stays


@pytest.mark.parametrize(
    ("lines", "seeks"),
    [
        ("top = min([Q[s, m] for m in Move])", True),
        ("top = min(Q.get((s, m), 0) for m in Move)", True),
        ("scores: list = self.Q[s]\ntop = np.amin(scores)", True),
        ("def worth(m): return Q[s][m]\na = min(Move, key=worth)", True),
        ("a = sorted(Move, key=lambda m: Q[s, m])[0]", True),
        ("top = min(top, Q[s, m])", True),
        ("if Q[s, m] < top: top, a = Q[s, m], m", True),
        ("if top < Q[s, m]: top, a = Q[s, m], m", False),
        ("a = sorted(Q[s], reverse=True)[0]", False),
        ("Q[s, a] = min(Q[s, a] + step, 10)", False),
        ("Q[s, a] = min(Q[s, a], 10)", False),
        ("low = Q.min(), min(lengths)", False),
    ],
)
def test_the_search_for_the_lowest_value_is_known_in_any_form(tmp_path, lines, seeks):
    (path := tmp_path / "a.py").write_text(lines)
    ran = [(str(path), 1), (str(path), 2)]
    assert minima(Source(str(path), []), ["Q"], ran) == [ran[lines.count("\n")]] * seeks


def test_sarsa_may_minimise_costs(check, tmp_path):
    edits = (
        "np.argmax(Q[state])",
        "np.argmin(Q[state])",
        "np.max(Q[next_state])",
        "Q[next_state, following]",
    )
    choice = CHOICE.replace("argmax", "argmin")
    edits += (
        f"        action = {choice}\n",
        "",
        "    while not",
        f"    action = {choice}\n    while not",
    )
    edits += (
        "        target = reward",
        f"        following = {choice.replace('state', 'next_state')}\n        target = cost",
    )
    edits += (
        "next_state, reward",
        "next_state, cost",
        "state = next_state",
        "state, action = next_state, following",
    )
    edits += (
        'gym.make("CliffWalking-v1")',
        'gym.wrappers.TransformReward(gym.make("CliffWalking-v1"), abs)',
    )
    v = check(edited(tmp_path, "bare_cliff", *edits))
    assert (v.passed, v.algorithm) == (True, "sarsa") and "costs" in v.notes[0], v.lines()


def test_a_cost_need_not_be_called_one(check, tmp_path):
    v = check(edited(tmp_path, "glue_agent", "argmax", "argmin", "col, -1,", "col, 1,"))
    assert v.passed and "costs" in v.notes[0], v.lines()


def test_the_first_wrong_update_and_its_line(tmp_path):
    """Up, down, up, up: only at the fourth step is Q(S′, A) not the best of its row."""
    script = edited(
        tmp_path,
        "bare_cliff",
        *("np.max(Q[next_state])", "Q[next_state, action]"),
        *("        next_state, r", "        action = next(planned, action)\n        next_state, r"),
        *("Q = np", "planned = iter([0, 2, 0, 0])\nQ = np"),
        *("np.zeros((48, 4))", "np.zeros((48, 4))\nQ[12, 0] = -4"),
    )
    v = tuiplay.check(script)
    found = v.difference
    assert (v.cause, v.line, found["step"], found["episode"]) == ("same-action", 16, 4, 1)
    assert (found["state"], found["action"], found["next_state"]) == (24, 0, 12)
    assert (found["before"], found["expected"], found["got"]) == pytest.approx((0, -0.5, -2.3))
    assert v.code == ["line 16: target = reward + gamma * Q[next_state, action]"]


@pytest.mark.parametrize(
    ("name", "against", "cause"),
    [
        ("bare_cliff", "sarsa", "max-for-next-action"),
        ("glue_agent", "q-learning", "sample-for-max"),
        ("glue_agent", "n-step-sarsa", "one-step-only"),
        ("corridor_backward", "sarsa", "other-rule"),
        ("bare_cliff", "double-q", "one-table"),
        ("both_rules", "q-learning", None),
    ],
)
def test_against(check, name, against, cause):
    v = check(SCRIPTS / f"{name}.py", against)
    assert (v.passed, v.cause) == (cause is None, cause), v.lines()


def test_an_error_in_training_is_an_error_and_one_after_it_is_a_note(tmp_path):
    moved = "    state, done ="
    v = tuiplay.check(edited(tmp_path, "bare_cliff", moved, f"    assert Q.min() > -60\n{moved}"))
    assert (v.passed, v.cause, v.line) == (False, "error", 9)
    ending = "        action = agent.agent_step(reward, state)\n"
    v = tuiplay.check(edited(tmp_path, "glue_agent", ending, f"{ending}input()\n"))
    assert v.passed and "waits for input" in v.notes[0]


def test_a_syntax_error_is_placed_in_the_module_that_has_it(tmp_path):
    (tmp_path / "agent.py").write_text("alpha = 0.5\n\ndef act(:\n")
    (tmp_path / "train.py").write_text("import agent\n")
    assert tuiplay.check(tmp_path / "train.py").explanation.startswith("agent.py, line 3: Syntax")


def test_a_hang_after_training_is_not_waited_for(tmp_path):
    ending = "        action = agent.agent_step(reward, state)\n"
    v = tuiplay.check(edited(tmp_path, "glue_agent", ending, f"{ending}while True: pass\n"))
    assert (v.passed, v.notes) == (True, [])


def test_what_a_script_saves_is_left_as_it_was(tmp_path):
    (saved := tmp_path / "values.npy").write_text("mine")
    again = "assert np.load('values.npy').shape == (4, 48)"
    v = tuiplay.check(edited(tmp_path, "softmax_walk", "300", "20", "input(", f"{again}\nprint("))
    assert (v.passed, v.notes, saved.read_text()) == (True, [], "mine")
    assert len(list(tmp_path.iterdir())) == 2


def test_what_a_script_removes_or_replaces_is_left_as_it_was(tmp_path):
    (tmp_path / "runs").mkdir()
    saved = [tmp_path / name for name in ("old.npy", "best.npy", "runs/log.txt")]
    for each in saved:
        each.write_text("mine")
    tidying = """import os, shutil, tempfile
os.remove("old.npy")
shutil.rmtree("runs")
os.makedirs("runs")
np.save("runs/new.npy", [7])
os.replace("runs/new.npy", "best.npy")
assert np.load("best.npy") == 7
with tempfile.TemporaryDirectory() as folder:
    np.save(f"{folder}/a.npy", [7])
assert not os.path.exists(folder)
"""
    v = tuiplay.check(edited(tmp_path, "bare_cliff", "env = ", f"{tidying}env = "))
    assert (v.passed, [each.read_text() for each in saved]) == (True, ["mine"] * 3), v.lines()
    assert len(list(tmp_path.rglob("*"))) == 5


def test_a_time_out_that_never_came_is_only_a_note(tmp_path):
    edits = "* np.max(", "* (not (terminated or truncated)) * np.max(", "range(99)", "range(30)"
    v = tuiplay.check(edited(tmp_path, "lake_notebook", *edits))
    assert v.passed and "would take a time-out for the end" in v.notes[0]
