"""Fills the tables in docs/ from what algorithms, measures and the checker declare."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from tuiplay.checker.causes import ADVICE
from tuiplay.engine.core.algorithm import COMMON, built_in_settings, built_ins
from tuiplay.engine.core.settings import FOLLOW
from tuiplay.engine.probes import measures
from tuiplay.engine.probes.measure import measure_named
from tuiplay.experiments import FIGURES
from tuiplay.experiments.figures import load_figure
from tuiplay.files import write_text
from tuiplay.lessons.contents import contents
from tuiplay.lessons.facts import LearnerFacts
from tuiplay.lessons.sweep_facts import SweepFacts
from tuiplay.lessons.templates import declared
from tuiplay.ui.screens.pickers import CHAPTERS, heading_of

DOCS = Path(__file__).resolve().parent.parent / "docs"
PAGES = sorted(DOCS.glob("*.md"))
Rows = Iterator[tuple[str, ...]]


def algorithm_rows() -> Rows:
    yield "Name", "Book", "Rule", "Own settings"
    for each in built_ins():
        rule = [each.summary.partition(" (Sutton")[0] + ".", *each.formulas]
        own = ", ".join(f"`{name}`" for name in each.settings if name not in COMMON)
        yield f"`{each.name}`", ".".join(map(str, each.section)), "<br>".join(rule), own


def setting_rows() -> Rows:
    yield "Name", "Default", "Values", "Meaning"
    for name, each in built_in_settings().items():
        default = FOLLOW if each.default is None else each.default
        shown = f"{default:g}" if isinstance(default, float) else str(default).lower()
        meanings = {rule.settings[name].help: rule for rule in built_ins() if name in rule.settings}
        told = [f"As in `{rule.name}`: {words}" for words, rule in meanings.items()]
        apart = name not in COMMON and len(told) > 1
        yield f"`{name}`", shown, each.valid, "<br>".join(told) if apart else each.help


def measure_rows() -> Rows:
    yield "Name", "Meaning"
    for name in measures.NAMES:
        about = sys.modules[measure_named(name).__module__].__doc__ or ""
        yield f"`{name}`", about.partition("\n")[0]


def cause_rows() -> Rows:
    yield "Cause", "Meaning"
    for name, advice in ADVICE.items():
        yield f"`{name}`", advice[0].upper() + advice[1:] if advice[0].isascii() else advice


def figure_rows() -> Rows:
    yield "Name", "Shows"
    for figure in map(load_figure, FIGURES):
        yield f"`{figure.name}`", f"{figure.title.partition(': ')[2]}. {figure.note}".strip()


def fact_rows(facts: type) -> Rows:
    yield "Fact", "Gives"
    for name, meaning in declared(facts).items():
        yield f"`{name}`", meaning


def chapter_rows() -> Rows:
    yield "Chapter", *(sections := contents())
    for chapter in CHAPTERS:
        named = ([k.name for k in items if chapter in k.chapters] for items in sections.values())
        yield heading_of(chapter), *(", ".join(f"`{name}`" for name in each) for each in named)


TABLES = {
    "chapters": chapter_rows,
    "facts": lambda: fact_rows(LearnerFacts),
    "sweep_facts": lambda: fact_rows(SweepFacts),
    "figures": figure_rows,
    "algorithms": algorithm_rows,
    "settings": setting_rows,
    "measures": measure_rows,
    "causes": cause_rows,
}


def table(name: str) -> str:
    head, *rows = TABLES[name]()
    cells = ([re.sub(r"([|*])", r"\\\1", cell) for cell in row] for row in rows)
    return "".join(f"| {' | '.join(row)} |\n" for row in (head, ["---"] * len(head), *cells))


def filled(page: str) -> str:
    marked = r"(<!-- make docs: (\w+) -->\n).*?(?=<!-- end -->)"
    return re.sub(marked, lambda m: f"{m[1]}\n{table(m[2])}\n", page, flags=re.DOTALL)


if __name__ == "__main__":
    for page in PAGES:
        write_text(page, filled(page.read_text("utf-8")))
