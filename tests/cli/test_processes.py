"""The real program, in the conditions that it meets."""

import json
import os
import select
import signal
import subprocess
import sys
import time
import zipfile
from importlib.util import find_spec
from pathlib import Path

import pytest

import tuiplay
from tests.helpers import ROOT

TUIPLAY = [sys.executable, "-m", "tuiplay"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and pseudo-terminals")


def python(code, **variables):
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, env=os.environ | variables
    )
    assert done.returncode == 0, done.stderr
    return done


def test_small_jobs_load_nothing_heavy():
    code = """
import sys
from tuiplay.cli import execute
execute(['--help'])
assert not {'numpy', 'rich', 'tuiplay.engine.core.algorithm'} & set(sys.modules)
assert sum(name.startswith('tuiplay') for name in sys.modules) <= 30
execute(['run', '--episodes', '20'])
assert 'tuiplay.engine.algorithms.dyna_q' not in sys.modules
assert not {'numba', 'scipy', 'textual', 'matplotlib'} & set(sys.modules)
import tuiplay.ui.app, tuiplay.ui.screens.play
assert not {'numba', 'scipy'} & set(sys.modules)
"""
    assert "mean return" in python(code).stdout


def test_the_first_frame_waits_for_little():
    code = """
import os, sys
import tuiplay.cli
from tuiplay.ui.app import Playground
from tuiplay.ui.widgets.picture import Picture

def first_frame(*_):
    print(*sys.modules, file=sys.__stdout__, flush=True)
    os._exit(0)

Picture.render_line = first_frame
Playground().run(headless=True)
"""
    loaded = python(code).stdout.split()
    ours = {name.removeprefix("tuiplay.") for name in loaded if name.startswith("tuiplay.")}
    assert not {"numba", "scipy", "matplotlib", "gymnasium", "numpy.random"} & set(loaded)
    assert not ours & {
        *("checker", "lessons", "watching", "experiments.api", "simulation.saving"),
        *("rules.program", "worlds.sketches", "worlds.drafts", "ui.screens.dialogs"),
        *("engine.envs.outside", "engine.envs.physics", "engine.features.encoders"),
        *("engine.parts.advanced", "engine.compile.cache", "cli.run"),
    }
    assert "ui.screens.play" in ours
    assert len(ours) <= 150  # Each costs half a millisecond.


def test_without_numba_everything_still_works():
    code = """
import sys; sys.modules['numba'] = sys.modules['llvmlite'] = None
import tuiplay
print(tuiplay.run(episodes=20, runs=2, compiled=True).returns.sum())
"""
    done = python(code)
    assert float(done.stdout) == tuiplay.run(episodes=20, runs=2).returns.sum()
    assert done.stderr.count("Numba is not installed") == 1 and '".[fast]"' in done.stderr


def test_numba_switched_off():
    pytest.importorskip("numba")
    code = "import tuiplay; print(tuiplay.run(episodes=20, runs=2, compiled=True).returns.sum())"
    done = python(code, NUMBA_DISABLE_JIT="1")
    assert float(done.stdout) == tuiplay.run(episodes=20, runs=2).returns.sum()
    assert done.stderr.count("NUMBA_DISABLE_JIT is set") == 1


@pytest.mark.parametrize(
    ("command", "shown"),
    [("run --runs 2 --episodes 9", b"+-"), ("run --help", b"e/k"), ("run --n 0", b"whole number")],
)
def test_a_locale_without_unicode(command, shown):
    environment = os.environ | {"PYTHONIOENCODING": "latin-1"}
    done = subprocess.run([*TUIPLAY, *command.split()], capture_output=True, env=environment)
    assert shown in done.stdout + done.stderr and b"Traceback" not in done.stderr


@posix
def test_a_closed_pipe_is_silent():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [*TUIPLAY, "run", "--episodes", "5"], stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_gets_one_line():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(
            [*TUIPLAY, "run", "--episodes", "5", "--json"], stdout=full, stderr=subprocess.PIPE
        )
    assert (
        done.returncode == 1 and done.stderr.count(b"\n") == 1 and b"No space left" in done.stderr
    )


def read_until(screen, text):
    seen, deadline = b"", time.monotonic() + 60
    while text not in seen:
        assert select.select([screen], [], [], max(0, deadline - time.monotonic()))[0], seen[-500:]
        seen += os.read(screen, 2**16)
    return seen


@posix
def test_progress_goes_to_a_terminal_and_ctrl_c_leaves_the_old_file():
    Path("out.csv").write_text("precious")
    screen, device = os.openpty()
    command = [*TUIPLAY, "run", "--runs", "100000000", "--out", "out.csv"]
    with subprocess.Popen(
        command, stderr=device, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as job:
        read_until(screen, b"....]")
        job.send_signal(signal.SIGINT)
        assert b"Traceback" not in read_until(screen, b"interrupted")
    assert job.returncode == 130
    assert [path.read_text() for path in Path().iterdir()] == ["precious"]


@posix
@pytest.mark.parametrize("stop", ["q", "ctrl-c", "signal"])
def test_the_playground_restores_the_terminal(stop):
    import termios

    screen, device = os.openpty()
    termios.tcsetwinsize(device, (24, 80))
    before = termios.tcgetattr(device)
    with subprocess.Popen(TUIPLAY, stdin=device, stdout=device, stderr=device) as app:
        read_until(screen, b"Settings")
        os.write(screen, {"q": b"fq", "ctrl-c": b"f\x03", "signal": b"f"}[stop])
        if stop == "signal":
            app.terminate()
        assert b"Traceback" not in read_until(screen, b"\x1b[?1049l")
    assert app.returncode == 0 and termios.tcgetattr(device) == before


def test_a_wheel_runs_outside_the_checkout_with_two_first_runs_at_once():
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", Path.cwd()],
        cwd=ROOT,
        check=True,
        capture_output=True,
    )
    with zipfile.ZipFile(next(Path().glob("*.whl"))) as wheel:
        wheel.extractall("site")
        data = [
            p
            for p in (ROOT / "tuiplay").rglob("*")
            if p.suffix in (".toml", ".tcss", ".html", ".typed", ".py")
        ]
        assert {p.relative_to(ROOT).as_posix() for p in data} <= set(wheel.namelist())
    environment = os.environ | {"PYTHONPATH": "site", "NUMBA_CACHE_DIR": "cache"}
    assert "site" in python("import tuiplay; print(tuiplay.__file__)", PYTHONPATH="site").stdout
    command = [*TUIPLAY, "run", "--runs", "100", "--json"]
    jobs = [subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) for _ in range(2)]
    steps = {json.loads(job.communicate()[0])["results"][0]["steps"] for job in jobs}
    assert steps == {tuiplay.run(runs=100).steps}
    assert list(Path("cache").rglob("*.nbc")) or not find_spec("numba")
