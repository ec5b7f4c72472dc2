"""Machine code from the disk is the code that would have been compiled."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

import pytest

from tuiplay.engine.compile import cache
from tuiplay.engine.compile.fingerprint import fingerprint
from tuiplay.engine.compile.layout import Order, layout_of
from tuiplay.engine.core.algorithm import built_in

RULE = """
import numpy as np
from collections import namedtuple
RATE, TABLE, UNUSED = 0.5, np.zeros(5000), 1
Pair = namedtuple("Pair", "left right")
def scaled(by):
    return lambda x: x * by
double = scaled(2)
def deep(x, floor=0, *, top=9):
    return [RATE * TABLE[k] for k in x if k in {"a", "b"}] or deep(x)
def through(module):
    return module.SHIFT
def learn(x):
    return deep(x) + double(x) + beside.helper(x) + through(beside) + np.sin(Pair(1, 3).left)
# beside
SHIFT, POWER = 4, 7
def helper(x):
    return x ** POWER
"""


def digest(text):
    rule, beside = ModuleType("rule"), ModuleType("beside")
    rule.beside = beside
    for module, source in zip((rule, beside), text.split("# beside"), strict=True):
        exec(source, vars(module))
    return fingerprint(rule.learn)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("deep(x) +", "deep(x) -"),
        ("0.5", "0.25"),
        ("np.zeros(5000)", "np.eye(5000, 1, -2500).ravel()"),
        ("scaled(2)", "scaled(2.0)"),
        ("floor=0", "floor=False"),
        ("top=9", "top=8"),
        ('"b"', '"c"'),
        ("left right", "right left"),
        ("np.sin", "np.cos"),
        ("4, 7", "5, 7"),
        ("4, 7", "4, 8"),
        ("x ** POWER", "x * POWER"),
    ],
)
def test_whatever_is_reached_changes_the_key(old, new):
    assert digest(RULE.replace(old, new)) != digest(RULE)


def test_nothing_else_does():
    assert digest("\n# A comment\n" + RULE.replace("), 1\n", "), 2\n")) == digest(RULE)


def test_the_key_is_the_same_in_every_process():
    code = f"from {fingerprint.__module__} import *; import tuiplay.engine.algorithms.sarsa as s"
    code += "; print(fingerprint(s.learn, lambda x: x in {'a', 'b', 'c', 'd'}))"
    keys = {
        subprocess.check_output(
            [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    }
    assert len(keys) == 1


@dataclass
class Box:
    number: int = 0
    other: int = 0


def imported(number):
    """A task from an engine file, which is then overwritten, as by an editor."""
    Path("task.py").write_text(f"N = {number}\ndef task(box, learn): box.number = N")
    scope = {"__name__": "task"}
    exec(compile(Path("task.py").read_text(), "task.py", "exec"), scope)
    return scope["task"]


@pytest.fixture
def compute(monkeypatch):
    """Compiles and runs a task: (its result, whether it had to be compiled afresh)."""
    native = pytest.importorskip("tuiplay.engine.compile.native")
    monkeypatch.setenv("NUMBA_CACHE_DIR", "cache")
    saves, save = [], cache.save
    monkeypatch.setattr(cache, "save", lambda *entry: saves.append(save(*entry)))

    def run(task):
        box = Box()
        saves.clear()
        native.compile_order(Order(task, built_in("sarsa").learn, layout_of(box), False))(box)
        return box.number, bool(saves)

    return run


def test_an_edit_while_a_process_runs(compute):
    old, new = imported(1), imported(2)
    assert [compute(old), compute(new)] == [(1, True), (2, True)]
    assert [compute(imported(1)), compute(imported(2))] == [(1, False), (2, False)]
    old.__globals__["N"] = 3
    assert [compute(old), compute(imported(3))] == [(3, True), (3, False)]


@pytest.mark.parametrize(
    "damage", [lambda _: b"", lambda b: b[:-99], lambda b: b[:999] + bytes([b[999] ^ 1]) + b[1000:]]
)
def test_a_damaged_entry_is_replaced(compute, damage):
    compute(imported(1))
    [entry] = cache.folder().iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert [compute(imported(1)), compute(imported(1))] == [(1, True), (1, False)]


def test_a_cache_that_cannot_be_written(compute):
    Path("cache").write_text("in the way")
    assert compute(imported(1)) == (1, True)


def test_the_entries_unused_for_longest_make_room(monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", "cache")
    monkeypatch.setattr(cache, "KEPT", 3)
    for age, key in enumerate("abc"):
        cache.save(key, b"code")
        os.utime(cache.folder() / f"{key}.nbc", (age, age))
    assert cache.load("a") == b"code"
    cache.save("d", b"code")
    assert sorted(path.stem for path in cache.folder().iterdir()) == ["a", "c", "d"]
