import gc
import os
import tempfile
from pathlib import Path

gc.set_threshold(50_000)  # As the command does: Numba and Textual make many objects.

# Textual reads these when it is imported, and they would change every snapshot.
for name in ("NO_COLOR", "TEXTUAL_THEME", "FORCE_COLOR", "COLUMNS", "LINES"):
    os.environ.pop(name, None)
os.environ["TEXTUAL_ANIMATIONS"] = "none"
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest  # noqa: E402
from hypothesis import HealthCheck, settings  # noqa: E402

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def tmp_path(tmp_path_factory):
    """To number a new folder, pytest's own lists those of all earlier tests."""
    return Path(tempfile.mkdtemp(dir=tmp_path_factory.getbasetemp()))


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    state = tempfile.mkdtemp(dir=tmp_path.parent)
    for name in ("XDG_STATE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):  # Subprocesses inherit them.
        monkeypatch.setenv(name, state)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli(capsys):
    """Runs a command in this process: (status, standard output, standard error)."""
    import shlex

    from tuiplay.cli import execute

    def run(command):
        return execute(shlex.split(command)), *capsys.readouterr()

    return run


def pytest_sessionfinish():
    """At its end pytest looks for garbage five times more, among Numba's millions of objects."""
    gc.collect()
    gc.freeze()
