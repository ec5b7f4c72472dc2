"""Systems that the tests do not run on, by their markers and by mocks."""

import runpy
import shlex
import subprocess
import sys
import tomllib
from types import SimpleNamespace

import pytest
import rich.console
from packaging.requirements import Requirement
from rich.text import Text

from tests.helpers import ROOT
from tuiplay.cli import output
from tuiplay.rules import shell
from tuiplay.rules.shell import run_command


@pytest.mark.parametrize(
    ("system", "wheel"),
    [
        ("CPython 3.11 linux x86_64", True),
        ("CPython 3.15 linux aarch64", True),
        ("CPython 3.13 darwin arm64", True),
        ("CPython 3.11 win32 AMD64", True),
        ("CPython 3.14 win32 ARM64", True),
        ("CPython 3.15 win32 ARM64", False),
        ("CPython 3.13 darwin x86_64", False),
        ("CPython 3.13 linux armv7l", False),
        ("CPython 3.13 freebsd14 amd64", False),
        ("CPython 3.16 linux x86_64", False),
        ("PyPy 3.11 linux x86_64", False),
    ],
)
def test_numba_is_required_only_where_it_has_a_wheel(system, wheel):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    [numba] = [r for r in map(Requirement, project["dependencies"]) if r.name == "numba"]
    names = "platform_python_implementation", "python_version", "sys_platform", "platform_machine"
    assert numba.marker.evaluate(dict(zip(names, system.split(), strict=True))) is wheel
    assert Requirement(*project["optional-dependencies"]["fast"]).specifier == numba.specifier


def test_make_installs_where_numba_cannot_be_had(monkeypatch):
    installed = []

    def pip(command, **_):
        fails = any(w.startswith((".", "numba")) for w in command) and "--no-deps" not in command
        installed.extend([] if fails else [word.partition(">")[0] for word in command])
        return SimpleNamespace(returncode=fails)

    monkeypatch.setattr(subprocess, "run", pip)
    assert runpy.run_path(ROOT / "tools/install.py")["install"](["dev"])
    assert {"numpy", "textual", "matplotlib", "ruff", ".[dev]"} <= set(installed)


@pytest.mark.parametrize(
    ("world", "on_windows"),
    [
        (r"C:\worlds\maze.toml", r"C:\worlds\maze.toml"),
        ("my maze.toml", '"my maze.toml"'),
        ("R&D's(1).toml", '"R&D\'s(1).toml"'),
        ('a"b c\\', '"a""b c\\\\"'),
    ],
)
def test_a_copied_command_is_quoted_for_the_platform(monkeypatch, world, on_windows):
    monkeypatch.setattr(shell, "sys", SimpleNamespace(platform="linux"))
    assert shlex.split(run_command(world, [], []))[3] == world
    shell.sys.platform = "win32"
    assert run_command(world, [], []) == f"tuiplay run --world {on_windows}"


def test_an_old_windows_console_gets_no_escape_codes(monkeypatch, capsys):
    styled = []

    def console_api(console):
        styled.extend(segment.text for segment in console._buffer if segment.style)
        print(*(segment.text for segment in console._buffer), sep="", end="")
        console._buffer.clear()

    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(rich.console, "detect_legacy_windows", lambda: True)
    monkeypatch.setattr(rich.console.Console, "_write_buffer", console_api)
    output.show(lambda _: [Text.assemble(("best", "bold red"), " [-13]"), "", "end"])
    assert (capsys.readouterr().out, styled) == ("best [-13]\n\nend\n", ["best"])


def test_progress_needs_no_escape_codes_and_wipes_itself(monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr(output, "time", SimpleNamespace(monotonic=iter([0, 2, 3]).__next__))
    with output.progress() as report:
        report(0)
        report(0.5)
    _, first, second, wipe, rest = capsys.readouterr().err.split("\r")
    assert "compiling" in first and "50%" in second and (first + second).isprintable()
    assert len(first) == len(second) == len(wipe) and wipe.isspace() and not rest
