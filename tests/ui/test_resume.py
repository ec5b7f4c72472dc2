"""Quitting, however it happens, leaves something to go on from."""

import os
import select
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

import tuiplay
from tests.helpers import everything
from tests.ui.driving import playground, trained
from tuiplay.rules.starter import write_starter
from tuiplay.ui.state import shelf
from tuiplay.ui.state.session import Session
from tuiplay.ui.state.shelf import Shelf

FOR_EVER = """
import os

def learn(agent, S, A, R, S2, terminated, truncated):
    agent.Q[S, A] -= 1
    while os.path.exists("hang"):
        pass
"""


def visit(source, act=lambda session: None):
    """Start, do something, and quit. Gives the line that is printed."""
    session, keeper = source if isinstance(source, Session) else Session(source, False), Shelf()
    keeper.watch(session)
    act(session)
    keeper.put_away().join()
    return keeper.report


async def test_every_screen_is_as_it_was_left():
    keeper = Shelf()
    async with playground(trained(20, epsilon=0.2), shelf=keeper) as user:
        await user.press("2", "e")
        await user.until("paused")
        await user.press("3")
        await user.set("values", "0.3 0.4")
        await user.press("4", "space", "a", "4", "right", "space")
        old = user.session
        old.finished_lessons.add("decay")
        await user.press("q")
    keeper.put_away().join()
    async with playground(Shelf().resume(), shelf=Shelf()) as user:
        new = user.session
        for a, b in zip(*([s.player.simulation, *s.race.lanes] for s in (old, new)), strict=True):
            a.run_steps(50), b.run_steps(50)
            assert everything(a) == everything(b)
        assert user.app.current_mode == "edit" and "not saved" in user.screen
        assert new.editor.draft.grid.rows[0][:3] == "##." and new.finished_lessons == {"decay"}
        assert (new.bench.values, new.bench.base.settings.epsilon) == ("0.3 0.4", 0.2)


def test_a_glance_does_not_bury_the_last_session_and_undo_reaches_earlier_ones():
    visit(hour := trained(50))
    assert "the session before" in visit(trained(1))
    assert everything(Shelf().resume().player.simulation) == everything(hour)
    for _ in range(shelf.NEWEST_KEPT + 2):
        visit(trained(1), lambda session: session.change("epsilon", 0.3))
    session = Shelf().resume()
    assert session.player.setup.settings.epsilon == 0.3
    assert len(session.history.earlier) == shelf.NEWEST_KEPT
    while session.history.can_undo:
        session.undo()
    assert everything(session.player.simulation) == everything(hour)


def test_neither_a_reset_nor_a_rewind_just_before_quitting_is_final():
    visit(hour := trained(50), lambda session: session.restart(session.player))
    session = Shelf().resume()
    assert session.player.frame.steps == 0
    session.undo()
    assert everything(session.player.simulation) == everything(hour)
    visit(session, lambda session: session.player.pause(lambda sim: sim.seek(10)))
    resumed = Shelf().resume().player.simulation
    assert resumed.steps == 10 and resumed.ghost.episodes == 50


def test_steps_taken_since_the_last_frame_are_not_mistaken_for_a_rewind():
    visit(ahead := trained(5), lambda session: ahead.run_steps(100))
    resumed = Shelf().resume().player.simulation
    assert resumed.steps == ahead.steps and not resumed.in_the_past


def test_resuming_runs_no_code_that_was_not_named(cli):
    write_starter("mine.py", "q-learning")
    Path("mine.py").write_text(Path("mine.py").read_text() + "\nopen('ran', 'w').close()\n")
    visit(mine := trained(3, "cliff", "mine.py"))
    Path("ran").unlink()
    status, _, said = cli("--resume")
    assert status == 2 and "--resume --algo mine.py" in said and not Path("ran").exists()
    assert everything(Shelf().resume("mine.py").player.simulation) == everything(mine)


@pytest.mark.parametrize("victim", ["index.json", "player-0.tuiplay"])
@pytest.mark.parametrize("content", ["", "[]", '{"code": {}}'])
def test_no_state_or_damaged_state_gets_one_line(cli, victim, content):
    assert "nothing to resume" in cli("--resume")[2]
    visit(trained(1))
    next(Shelf().folder.glob(f"*/{victim}")).write_text(content)
    status, _, said = cli("--resume")
    assert (status, said.count("\n")) == (2, 1) and "damaged" in said


def test_damaged_progress_is_told_once_and_an_unwritable_folder_gets_one_line(monkeypatch):
    visit(trained(1))
    (Shelf().folder / "lessons.json").write_text("[1")
    for told in (True, False):
        visit(session := Session(tuiplay.Simulation(), False))
        assert ("damaged" in session.news) == told
    Path("file").touch()
    for name in ("XDG_STATE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(Path("file").resolve()))
    assert "could not be kept" in visit(trained(1))


@contextmanager
def terminal(*arguments):
    import fcntl
    import termios

    screen, device = os.openpty()
    termios.tcsetwinsize(device, (24, 80))
    app = subprocess.Popen(
        [sys.executable, "-m", "tuiplay", *arguments],
        **dict.fromkeys(("stdin", "stdout", "stderr"), device),
        start_new_session=True,
        preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
    )
    os.close(device)
    try:
        yield app, screen
    finally:
        app.kill()
        app.wait()


def read_until(screen, text):
    seen, deadline = b"", time.monotonic() + 30
    while text not in seen:
        assert select.select([screen], [], [], max(0, deadline - time.monotonic()))[0], seen[-500:]
        seen += os.read(screen, 2**16)


@pytest.mark.skipif(os.name != "posix", reason="needs signals and pseudo-terminals")
@pytest.mark.parametrize("stop", ["ctrl-c in a dialog", "SIGTERM", "closing the terminal"])
def test_a_step_that_never_ends_holds_up_neither_keys_nor_quitting(stop):
    Path("loop.py").write_text(FOR_EVER)
    with terminal("--algo", "loop.py") as (app, screen):
        read_until(screen, b"reward")
        os.write(screen, b"\x1b[B\x1b[C")  # Raise ε.
        read_until(screen, b"0.12")
        Path("hang").touch()
        read_until(screen, b"working")
        os.write(screen, b"S")
        read_until(screen, b"Save this learner")
        if stop == "closing the terminal":
            os.close(screen)
        else:
            app.send_signal(signal.SIGTERM) if stop == "SIGTERM" else os.write(screen, b"\x03")
            read_until(screen, b"--resume goes on")
        app.wait(10)
    resumed = Shelf().resume("sarsa").player.simulation
    assert resumed.visits.sum() == resumed.steps == -resumed.q.sum()
    assert resumed.settings.epsilon == 0.12


async def test_an_edited_world_that_was_replaced_outlasts_a_quit():
    keeper = Shelf()
    async with playground(shelf=keeper) as user:
        await user.press("4", "m", "1")
        edited = user.session.setup.world.spec
        user.session.change("world", "windy")
        await user.press("q")
    keeper.put_away().join()
    session, worlds = Shelf().resume(), []
    while session.history.can_undo:
        session.undo()
        worlds.append(session.setup.world.spec)
    assert edited in worlds and edited != tuiplay.load_world("cliff").spec


@pytest.mark.parametrize("keys", [("a",), ("down", "right"), ("d", "left", "left", "d")])
async def test_undo_brings_back_the_steps_that_a_branch_cut_off(keys):
    async with playground(trained(30)) as user:
        before = user.sim.steps, user.sim.q.tolist(), user.sim.setup.in_effect
        await user.press(*",,,,,,", *keys)
        assert user.sim.steps < before[0] and not user.sim.in_the_past
        await user.press("Z")
        assert (user.sim.steps, user.sim.q.tolist(), user.sim.setup.in_effect) == before


async def test_arrows_drive_the_way_that_actions_are_named():
    async with playground(tuiplay.Simulation("gym:Taxi-v4")) as user:
        await user.press("d")
        assert "↓ south, ↑ north, → east, ← west" in user.screen
