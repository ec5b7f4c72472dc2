"""`tuiplay watch`: what it shows is true of the script, which runs as it would alone."""

import json
import re
import subprocess
import sys

import numpy as np
import psutil
import pytest

from tests.checker.mistakes import OWN_WRAPPER
from tests.helpers import ROOT
from tests.ui.driving import User, playground
from tests.watching.samples import CARDS, CLIFF, LISTS, POLE, ROOM, finish, step, wait, watched
from tuiplay.ui.watcher import Watcher
from tuiplay.watching.answers import find_answers
from tuiplay.watching.script import Script


def test_the_cliff_step_by_step_and_beside_its_exact_answer(tmp_path):
    with watched(tmp_path, CLIFF) as script:
        sight = step(script)
        assert sight.steps == 2 and sight.path == (36, 24, 12)
        assert sight.last.move == "(2,0) up → (1,0)"
        assert sight.last.lines == ("Q[24, 0] ← 0.00 + 0.7 × [ −1 + γ × 0.00 − 0.00 ] = −0.700",)
        script.finish_episode()
        wait(script, lambda: script.idle)
        assert script.sight.curve.episodes == 1 and script.sight.last.ending == "ended"
        script.speed = float("inf")  # A step is one step at any speed.
        assert script.sight.steps + 1 == step(script).steps
        sight = finish(script)
    assert sight.q.tolist() == json.loads(script.output)
    assert sight.settings["γ"] == (0.95, "observed")  # Not the variable that it never uses.
    assert sight.visits.sum() == sight.steps == sight.curve.total("steps")
    answers = find_answers(sight)
    assert answers.optimal.start_value == pytest.approx(-(1 - 0.95**13) / 0.05)
    assert (answers.best_return, sight.route.words) == (-13, "13 steps")


def test_an_own_world_is_a_grid_and_the_results_are_those_of_the_script_alone(tmp_path):
    with watched(tmp_path, LISTS) as script:
        sight = finish(script)
    alone = subprocess.run([sys.executable, tmp_path / "train.py"], capture_output=True, check=True)
    assert script.output == alone.stdout
    assert sight.world.grid.rows == ("...T", "....", "S...")
    assert sight.world.grid.moves == ((0, 1), (-1, 0), (1, 0), (0, -1))  # e, n, s, w
    assert sight.q[:, [1, 2, 3, 0]].tolist() == json.loads(alone.stdout)
    assert (sight.table, sight.route.words) == ("scores", "5 steps")
    assert find_answers(sight).optimal is None


def test_bins_are_rows_of_the_table_and_every_sum_comes_out(tmp_path):
    with watched(tmp_path, POLE) as script:
        lines = [step(script).last.lines[0] for _ in range(15)]
        sight = finish(script)
    for line in lines[-5:]:
        worked, result = line.partition("←")[2].split("=")
        sum_ = worked.translate(str.maketrans("×−[]γ", "*-()0"))
        assert eval(sum_) == pytest.approx(float(result), abs=0.02)
    table = np.array(json.loads(script.output))
    assert sight.q.tolist() == [table[eval(name)].tolist() for name in sight.world.state_names]
    assert sight.visits is None and sight.world.grid is None


def test_two_tables_are_shown_as_their_mean_unless_one_is_named(tmp_path):
    with watched(tmp_path, CARDS) as script:
        for _ in range(20):
            step(script)
        assert finish(script).table == "mean of player.q1 and player.q2"
        assert script.sight.world.action_names == (("stick", "hit"),)
    with watched(tmp_path, CARDS, table="q2") as script:
        assert finish(script).table == "player.q2"


@pytest.mark.parametrize(
    ("name", "label", "shape"),
    [
        ("battery_robot", "theta", (4, 3)),  # Its rows are end to end.
        ("glue_agent", "agent.q", (20, 4)),  # Its actions are an Enum.
        ("river_crossing", "memory", (6, 3)),  # Its keys are "state|action".
        ("stacked_double", "mean of Q[0] and Q[1]", (16, 4)),
        ("two_tables", "mean of agent.qa and agent.qb", (48, 4)),
    ],
)
def test_tables_of_other_forms(tmp_path, name, label, shape):
    with watched(
        tmp_path, (ROOT / f"tests/checker/scripts/{name}.py").read_text("utf-8")
    ) as script:
        script.speed = 5000
        script.play(True)
        wait(script, lambda: script.sight.steps > 1500)
        sight = script.sight
    assert (sight.table, sight.q.shape, sight.marks) == (label, shape, ())
    assert sight.visits.sum() == sight.steps


def test_a_log_is_no_table_and_settings_are_those_at_the_end(tmp_path):
    text = """
import gymnasium as gym, numpy as np
env, scores, epsilon = gym.make("Taxi-v4"), np.zeros(60), 1.0
for k in range(60):
    env.reset(seed=k)
    scores[k] = sum(env.step(a)[1] for a in range(6)) / 7
    epsilon = 1 / (k + 2)
"""
    with watched(tmp_path, text) as script:
        sight = finish(script)
    assert (sight.table, sight.settings["ε"]) == ("", (1 / 61, "from epsilon"))


def test_a_second_training_is_marked_and_shown(tmp_path):
    with watched(
        tmp_path,
        LISTS.replace("print(train(Room(), 150))", "train(Room(), 2); print(train(Room(), 3))"),
    ) as script:
        script.speed = 1000
        script.play(True)
        wait(script, lambda: script.status is not None)
    assert script.sight.marks == (("new table", 2),)
    assert script.sight.q[:, [1, 2, 3, 0]].tolist() == json.loads(script.output)


def test_a_world_that_pays_otherwise_than_its_table_has_no_exact_answer(tmp_path):
    doubled = """
class Dear(gym.envs.toy_text.CliffWalkingEnv):
    def step(self, a):
        s, r, *rest = super().step(a)
        return s, 2 * r, *rest
env = Dear()
Q ="""
    with watched(tmp_path, CLIFF.replace("\nQ =", doubled)) as script:
        assert step(script).doubt == "its steps do not follow its table"


def test_a_step_that_is_only_handed_on_counts_once(tmp_path):
    with watched(tmp_path, CLIFF.replace("\nQ =", OWN_WRAPPER + "\nQ =")) as script:
        for steps in range(script.sight.steps + 1, 6):
            script.step()
            wait(script, lambda: script.idle)
            assert (script.sight.title, script.sight.steps) == ("CliffWalking-v1", steps)


def test_a_table_that_is_named_after_its_world(tmp_path):
    with watched(tmp_path, LISTS.replace("scores", "q_maze")) as script:
        assert finish(script).table == "q_maze"


def test_arguments_input_and_a_crash(tmp_path):
    text = "import sys\nprint(sys.argv[1:], input('Name? '))\n1 / 0\n"
    with watched(tmp_path, text, "--n", "3") as script:
        wait(script, lambda: script.asking and b"Name?" in script.output)
        script.answer("Åsa\n")
        wait(script, lambda: script.status is not None)
    assert script.output.decode().splitlines()[-1] == "['--n', '3'] Åsa"
    assert script.trouble == "train.py, line 3: ZeroDivisionError: division by zero"


@pytest.mark.parametrize("end", [Script.close, lambda script: script._process.stdin.close()])
@pytest.mark.skipif(sys.platform == "win32", reason="process groups")
def test_no_process_is_left_by_quitting_or_by_being_killed(tmp_path, end):
    text = ROOM + "import subprocess\nsubprocess.Popen(['sleep', '99'])\nr = Room()\nr.reset()\n"
    with watched(tmp_path, text + "while True: r.step('n')") as script:
        family = [script._process, *script._process.children()]
        end(script)

        def gone(process):
            try:
                return process.status() == psutil.STATUS_ZOMBIE
            except psutil.NoSuchProcess:
                return True

        assert len(family) == 2
        wait(script, lambda: all(map(gone, family)))


class Viewer(User):
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app


async def test_the_screen(tmp_path):
    (path := tmp_path / "train.py").write_text(CLIFF + "print('[bold]done')")
    async with Watcher(lambda: Script(str(path))).run_test(size=(160, 48)) as pilot:
        user = Viewer(pilot)
        await user.until("Last update")
        await user.press("b", "f")
        assert "cannot be rewound" in user.messages
        await user.until("finished")
        await user.until("best: 13 steps")
        assert "[bold]done" in user.screen and "greedy: 13 steps" in user.screen
        for size in ((80, 24), (72, 20)):
            await pilot.resize_terminal(*size)
            titles = set()
            for _ in range(7):
                await user.press("v")
                titles.add(re.search(r"Q · ([^·─]+)", user.screen)[1])
            assert len(titles) == 7
        await user.press("s", "up", "down", "y", "?", "escape", "o")
        assert "has ended" in user.messages and "What the script has printed" in user.screen
        await user.press("escape", "r")
        await user.until("playing")
        process = pilot.app.script._process
    assert not process.is_running()


async def test_a_served_playground_runs_no_scripts(tmp_path, cli):
    (path := tmp_path / "train.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    status, _, said = cli(f"--served watch {path.as_posix()}")
    assert status == 2 and "runs no commands" in said
    async with playground(served=True) as user:
        commands = [each.title for each in user.app.get_system_commands(user.app.screen)]
        assert commands and not [each for each in commands if re.search("script|watch", each)]
        assert "watch" not in user.app.MODES
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("name", "why"), [("no.py", "No such file"), ("a.ipynb", "notebook"), ("a.py", "terminal")]
)
def test_refusals(tmp_path, cli, name, why):
    for each in ("a.ipynb", "a.py"):
        (tmp_path / each).touch()
    status, _, said = cli(f"watch {(tmp_path / name).as_posix()}")
    assert status == 2 and why in said
