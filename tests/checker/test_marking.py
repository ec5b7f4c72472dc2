import ast
import csv
import io
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import tuiplay
from tests.helpers import ROOT
from tuiplay.checker import marking, sheets
from tuiplay.checker.kinds import is_rule_file
from tuiplay.checker.verdict import Verdict

LEARN = "def learn(agent, S, A, R, S2, terminated, truncated):\n"
RIGHT = LEARN + (
    "    target = R + (0 if terminated else agent.gamma * agent.Q[S2].max())\n"
    "    agent.Q[S, A] += agent.alpha * (target - agent.Q[S, A])\n"
)
WRONG = RIGHT.replace("if terminated", "if terminated or truncated")
LINGER = """
import os, subprocess, sys
sleep = [sys.executable, "-c", "import time; time.sleep(60)"]
pids = [os.getpid(), *(subprocess.Popen(sleep, start_new_session=k).pid for k in (False, True))]
open("pids.tmp", "w").write(" ".join(map(str, pids)))
os.rename("pids.tmp", "pids")
"""


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, "utf-8")


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def all_gone():
    for pid in Path("pids").read_text().split():
        try:
            if psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE:
                return False
        except psutil.NoSuchProcess:
            pass
    return True


def test_a_file_that_misbehaves_costs_only_its_own_row(cli, monkeypatch):
    monkeypatch.setattr(marking, "MEMORY", 300 * 2**20)
    write(
        {
            "w/a/main.py": "from helper import learn",
            "w/a/helper.py": RIGHT,
            "w/b/main.py": "import numbers_of_mine\n" + WRONG,
            "w/b/numbers_of_mine.py": "ALPHA = 0.1",
            "w/crash.py": "import ctypes; ctypes.string_at(0)\n" + RIGHT,
            "w/exit.py": "import os; os._exit(0)\n" + RIGHT,
            "w/hog.py": "kept = []\nwhile True: kept.append(b'x' * 2**20)\n" + RIGHT,
            "w/input.py": "input()\n" + RIGHT,
            "w/loud.py": LINGER + "print('{' * 10**7); os.write(1, b'}' * 10**7)\n" + RIGHT,
            "w/syntax.py": "def learn(:",
            "w/.hidden/x.py": "",
            "w/venv/pyvenv.cfg": "",
            "w/venv/lib/x.py": "",
        }
    )
    status, out, err = cli("check w --against q-learning --json --out marks.csv")
    found = {Path(r["file"]).relative_to("w").as_posix(): r for r in json.loads(out)["results"]}
    assert (status, err) == (1, "")
    assert [(name, each["verdict"]) for name, each in found.items()] == [
        ("a/helper.py", "right"),
        ("a/main.py", "right"),
        ("b/main.py", "wrong"),
        *((f"{name}.py", "error") for name in ("crash", "exit", "hog", "input")),
        ("loud.py", "right"),
        ("syntax.py", "error"),
    ]
    assert "memory" in found["hog.py"]["explanation"]
    assert "line 1" in found["syntax.py"]["explanation"]
    rows = list(csv.DictReader(io.StringIO(Path("marks.csv").read_text("utf-8"))))
    assert [row["cause"] for row in rows] == [each["cause"] or "" for each in found.values()]
    until(all_gone)


def test_a_hang_is_stopped_though_it_never_lets_go_of_the_interpreter():
    write({"hang.py": "sum(range(10**15))\n" + RIGHT})
    verdict = tuiplay.check("hang.py", timeout=0.5)
    assert (verdict.word, verdict.passed) == ("timeout", None)


@pytest.mark.skipif(sys.platform == "win32", reason="signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_signal_leaves_no_children(name):
    write({"hang.py": LINGER + "import time; time.sleep(60)\n" + RIGHT, "tmp/kept": ""})
    env = os.environ | {"PYTHONPATH": str(ROOT), "TMPDIR": str(Path("tmp").absolute())}
    with subprocess.Popen(
        [sys.executable, "-m", "tuiplay", "check", "hang.py"], env=env
    ) as process:
        until(Path("pids").exists)
        process.send_signal(getattr(signal, name))
    until(all_gone)
    assert name == "SIGKILL" or [each.name for each in Path("tmp").iterdir()] == ["kept"]


def test_a_rule_that_is_checked_alone_prints_to_standard_error(capfd):
    write({"loud.py": "print('hello' * 10**6)\n" + RIGHT})
    assert tuiplay.check(Path("loud.py"), "Q_learning").passed
    out, err = capfd.readouterr()
    assert not out and err.startswith("hello") and len(err) < 30_000


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("a.py absent.py", "cannot read absent.py"),
        ("a.ipynb", "export the notebook"),
        ("empty", "holds no .py"),
        ("a.py --against sarsaa", "sarsa"),
        ("a.py --timeout 0", "above 0"),
        ("a.py --timeout nan", "above 0"),
        ("a.py --out a.py", ".csv or .json"),
        ("a.py --out absent/a.csv", "cannot write"),
        ("a.py --json --csv", "one of"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(cli, words, message):
    write({"a.py": "open('ran', 'w')\n" + RIGHT, "a.ipynb": "{}", "empty/notes.txt": ""})
    status, _, err = cli(f"check {words}")
    assert status == 2 and message in err and not Path("ran").exists()


def test_the_table_and_the_status(cli, monkeypatch):
    counted = {"epsilon": 0.1937, "epsilon_estimated": True, "notes": ["Read it."]}
    verdicts = [
        Verdict("a.py", passed=True, algorithm="sarsa", alpha=0.5, **counted),
        Verdict("[b]\x1b[2J.py", explanation="No steps."),
        Verdict("=c.py", passed=False, algorithm="sarsa", cause="missing-gamma", line=7),
    ]
    for count, status in ((1, 0), (2, 3), (3, 1)):
        monkeypatch.setattr(marking, "mark", lambda *_, count=count: verdicts[:count])
        assert cli("check .")[0] == status
    assert cli("check .")[1].splitlines() == [
        "file        verdict      rule   α    ε      cause",
        "a.py        right        sarsa  0.5  ≈0.19",
        "[b] [2J.py  cannot tell",
        "=c.py       wrong        sarsa              missing-gamma, line 7",
        "",
        "a.py: Note: Read it.",
        "[b] [2J.py: No steps.",
        "",
        "1 right, 1 cannot tell, 1 wrong.",
    ]
    assert (
        sheets.as_csv(verdicts).splitlines()[1] == "a.py,right,sarsa,0.5,,0.1937,,,,Read it.,True"
    )
    assert sheets.as_csv(verdicts).splitlines()[3].startswith("./=c.py,wrong,sarsa,")


@pytest.mark.parametrize(
    ("source", "rule"),
    [
        (RIGHT, True),
        ("class Mine:\n  def learn(self, g, s, a, r, s2, end, cut): self.step(g)", True),
        ("from base import learn", True),
        ("import base\n" + LEARN + "  base.learn(agent)", True),
        ("def learn(agent, S, A, R, S2): pass", True),
        ("from tuiplay.engine.toolkit import update\ndef lern(): pass", True),
        (RIGHT + "if __name__ == '__main__':\n  tuiplay.run('cliff', __file__)", True),
        (RIGHT + "env.step(0)", False),
        ("def learn(Q, s, a, r, s2, alpha, gamma): pass\nlearn(*move())", False),
        ("def learn(s, a, r, s2, a2, done): pass\nfrom loop import train\ntrain(learn)", False),
        ("from agent import learn\nlearn()", False),
        ("import tuiplay\nenv = tuiplay.to_gymnasium('cliff')\nenv.step(0)", False),
        ("", False),
    ],
)
def test_rule_files_are_told_from_scripts(source, rule):
    assert is_rule_file(ast.parse(source)) == rule
