"""Imports point only down this list, and each large dependency has one home."""

import ast
import graphlib
from functools import cache

from tests.helpers import ROOT

LAYERS = [
    "files",
    "extras",
    "records",
    "hints",
    "engine",
    "worlds",
    "rules",
    "simulation",
    "scripts",
    "experiments",
    "checker",
    "render",
    "watching",
    "lessons",
    "ui",
    "cli",
    "__main__",
]
HOMES = {
    "textual": ("ui/",),
    "click": ("cli/",),
    "numba": ("engine/compile/",),
    "llvmlite": ("engine/compile/",),
    "scipy": ("engine/solver/", "engine/features/sets.py", "experiments/statistics.py"),
    "rich": ("render/", "watching/", "ui/", "cli/"),
}


@cache
def imports():
    return list(read_imports())


def read_imports():
    for path in (ROOT / "tuiplay").rglob("*.py"):
        name = path.relative_to(ROOT / "tuiplay").as_posix()
        for node in ast.walk(ast.parse(path.read_text("utf-8"))) if name != "__init__.py" else ():
            if isinstance(node, ast.Import):
                yield from ((name, each.name.split(".")) for each in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((name, [*node.module.split("."), each.name]) for each in node.names)


def test_layers():
    ours = [
        (name, parts[1])
        for name, parts in imports()
        if parts[0] == "tuiplay" and parts[1] != "__version__"
    ]
    assert len(ours) > 100
    assert [
        (name, used)
        for name, used in ours
        if LAYERS.index(used) > LAYERS.index(name.split("/")[0].removesuffix(".py"))
    ] == []


def test_dependencies_stay_at_home():
    assert [
        (name, p[0]) for name, p in imports() if p[0] in HOMES and not name.startswith(HOMES[p[0]])
    ] == []


def test_the_engine_does_no_io_and_screen_state_knows_no_textual():
    assert [
        n for n, p in imports() if n.startswith("engine/") and p[:2] == ["tuiplay", "files"]
    ] == []
    assert [n for n, p in imports() if n.startswith("ui/state/") and p[0] == "textual"] == []


def test_no_modules_import_each_other_in_a_circle():
    """Imports for type checking and those inside functions count too."""
    files = {name for name, _ in imports()}
    needs = {name: set() for name in files}
    for name, parts in imports():
        paths = ("/".join(parts[1:k]) + end for k in (9, -1) for end in (".py", "/__init__.py"))
        if parts[0] == "tuiplay" and (used := next((p for p in paths if p in files), name)) != name:
            needs[name].add(used)
    assert sum(map(len, needs.values())) > 500
    graphlib.TopologicalSorter(needs).prepare()
