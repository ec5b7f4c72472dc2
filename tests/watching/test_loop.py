"""`tuiplay.watch`: the loop is drawn, and is otherwise as it was."""

import copy
import os
import pickle
import random
import signal
import subprocess
import sys

import gymnasium
import numpy as np
import pytest

import tuiplay
from tests.watching.samples import LISTS, ROOM
from tuiplay.engine.envs import copies
from tuiplay.watching import loop
from tuiplay.watching.displays import Display


class Kept(Display):
    def __init__(self):
        self.pictures = []

    def at_end(self, finish):
        self.finish = finish

    def show(self, canvas, last=False):
        self.pictures.append(str(canvas))


@pytest.fixture
def display(monkeypatch):
    monkeypatch.setattr(loop, "find_display", lambda kept=Kept(): kept)  # noqa: B008
    monkeypatch.setattr(loop, "FRAME_SECONDS", 0)
    monkeypatch.setattr(loop, "SHARE", 0.9)
    return loop.find_display()


def train(env, episodes=300):
    Q, seen = np.zeros((16, 4)), [env.reset(seed=1)]
    random.seed(1), np.random.seed(1), env.action_space.seed(1)
    for _ in range(episodes):
        s, done = env.reset()[0], False
        while not done:
            a = env.action_space.sample()
            seen.append(result := env.step(a))
            s2, r, terminated, truncated, _ = result
            Q[s, a] += 0.5 * (r + 0.9 * Q[s2].max() - Q[s, a])
            s, done = s2, terminated or truncated
    return Q.tolist(), seen, random.random(), np.random.random(), env.np_random.random()


def test_results_and_generators_are_untouched(display):
    env = tuiplay.watch(gymnasium.make("FrozenLake-v1"), gamma=0.9)
    with copies._turn:  # An earlier test's app may still be sampling a world, with `random`.
        results = train(env)
        assert results == train(gymnasium.make("FrozenLake-v1"))
    env.close()
    picture = display.pictures[-1]
    assert len(display.pictures) > 2 and "300 episodes" in picture
    assert f"{len(results[1]) - 1:,}" in picture
    assert "optimal policy" in picture and "0.069" in picture and "0.744" in picture


def test_it_is_still_the_same_world_and_copies_are_not_watched(display):
    env = tuiplay.watch(gymnasium.make("FrozenLake-v1"))
    assert isinstance(env, gymnasium.Env) and env.spec.id == "FrozenLake-v1"
    env.reset(seed=0)
    for twin in (copy.deepcopy(env), pickle.loads(pickle.dumps(env))):
        assert type(twin) is gymnasium.wrappers.TimeLimit
        twin.step(1)
    env.step(action=0)
    env.close()
    assert env._elapsed_steps == 1 and "1 episode " in display.pictures[-1]


def test_an_own_world_with_a_state_that_is_changed_in_place(display):
    exec(LISTS.replace("train(Room()", "train(watch(Room())"), {"watch": tuiplay.watch})
    display.finish()
    assert "scores · arrows · 150 episodes" in display.pictures[-1]
    assert "greedy: 5 steps" in display.pictures[-1]


def test_a_world_that_cannot_be_followed_goes_on_with_a_warning(display):
    class Odd:
        def reset(self): ...

        def step(self, action):
            return action

    env = tuiplay.watch(Odd())
    with pytest.warns(UserWarning, match="stopped drawing") as warned:
        assert [env.step(k) for k in range(3)] == [0, 1, 2]
    assert len(warned) == 1


def test_without_a_terminal_nothing_happens(capsys):
    env = gymnasium.make("FrozenLake-v1")
    assert tuiplay.watch(env) is env and type(env) is gymnasium.wrappers.TimeLimit
    train(env, 2)
    assert capsys.readouterr() == ("", "")
    with pytest.raises(ValueError, match="step and reset"):
        tuiplay.watch("cliff")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_prints_are_whole_and_the_terminal_is_given_back(stop):
    text = (
        ROOM
        + """
import signal, time, tuiplay
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
room = tuiplay.watch(Room())
room.reset()
for k in range(10_000):
    room.step(random.choice(WAYS))
    print(f"<{k}>")
    time.sleep(0.002)
"""
    )
    ours, theirs = os.openpty()
    settings = os.environ | {"TERM": "xterm", "COLUMNS": "80", "LINES": "24"}
    command, seen = [sys.executable, "-c", text], b""
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=settings) as process:
        os.close(theirs)
        while seen.count(b"\x1b[1;5r") < 2:
            seen += os.read(ours, 65536)
        process.send_signal(stop)
        try:
            while more := os.read(ours, 65536):
                seen += more
        except OSError:  # Linux says so when the other end has closed.
            pass
    os.close(ours)
    assert process.returncode == -stop
    assert seen.rindex(b"\x1b[r") > seen.rindex(b"\x1b[1;5r")
    assert all(b"<%d>\r\n" % k in seen for k in range(seen.count(b">\r\n<")))


def test_a_notebook_keeps_one_picture_for_each_cell():
    import nbformat
    from nbclient import NotebookClient

    first = "import tuiplay\n" + LISTS.replace(
        "train(Room()", "train(room := tuiplay.watch(Room())"
    )
    cells = [nbformat.v4.new_code_cell(each) for each in (first, "_ = train(room, 10)")]
    NotebookClient(book := nbformat.v4.new_notebook(cells=cells), timeout=60).execute()
    for cell, episodes in zip(book.cells, (150, 160), strict=True):
        (picture,) = (each.data for each in cell.outputs if each.output_type == "display_data")
        assert f"{episodes} episodes" in picture["text/html"]
        assert "scores" in picture["text/plain"]
