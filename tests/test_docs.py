"""The commands and code in the manual run, with fewer runs, and its tables are complete."""

import re
import shlex
from pathlib import Path

import pytest

import tuiplay
from tests.helpers import ROOT
from tools import manual
from tuiplay import experiments, worlds
from tuiplay.checker.causes import ADVICE
from tuiplay.engine import toolkit
from tuiplay.engine.compile import kernels
from tuiplay.experiments import planning

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MOST = {"runs": 2, "episodes": 20, "steps": 1000}
BLOCK = re.compile(r"(?:`([\w.]+)`:\n\n)?```(\w+)\n(.*?)```", re.DOTALL)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if "```sh" in p.read_text("utf-8")], ids=lambda p: p.name
)
def test_examples_run(page, cli, monkeypatch):
    monkeypatch.setattr(kernels, "if_worthwhile", lambda *_: None)
    count = planning.count
    monkeypatch.setattr(
        planning,
        "count",
        lambda name, *rest: min(count(name, *rest), MOST.get(name, 10**9)),
    )
    scope = {}
    for name, language, text in BLOCK.findall(page.read_text("utf-8")):
        if name:
            Path(name).write_text(text, "utf-8")
        elif language == "python":
            exec(text, scope)
        elif language == "sh":
            for line in text.splitlines():
                program, *words = shlex.split(line, comments=True)
                status, _, err = cli(shlex.join(words))
                assert program == "tuiplay" and (status == 0 or "needs a terminal" in err), err
    if page.name == "worlds.md":
        assert tuiplay.solve(scope["forest"]).v == pytest.approx([26.244, 29.484, 33.484])
    if page.name == "recipes.md":
        assert tuiplay.solve("windy,moves=king-and-stay").start_value == pytest.approx(-7)
        assert len(scope["race"].plot().axes[-1].collections) == 2  # A band for each rule.
        assert scope["fitted"].w[0].size == 4
        assert scope["fitted"].returns[:, -5:].mean() > 5  # Drifting earns 1.5.
        assert scope["curves"].groupby(["n", "alpha"]).ngroups == 16


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / (file or page.name)
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("worlds", worlds.NAMES),
        ("figures", experiments.FIGURES),
        ("checking", ADVICE),
        ("your-own-algorithm", [name for name in dir(toolkit) if name[0] != "_"]),
    ],
)
def test_nothing_is_left_out(page, names):
    text = (ROOT / "docs" / f"{page}.md").read_text("utf-8")
    assert [name for name in names if f"`{name}" not in text] == []


def test_the_tables_follow_from_the_declarations():
    page = "".join(each.read_text("utf-8") for each in manual.PAGES)
    assert all(manual.table(name) in page for name in manual.TABLES), "run make docs"
    assert manual.filled(page.replace("| `sarsa` |", "| stale |")) == page
