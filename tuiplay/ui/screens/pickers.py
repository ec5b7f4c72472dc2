"""Opening a control: type its value, or choose from a list with previews."""

from collections.abc import Callable
from typing import Any

from tuiplay import worlds
from tuiplay.engine.core.algorithm import Algorithm
from tuiplay.engine.world import World
from tuiplay.render.canvas import Canvas
from tuiplay.render.layer import Layer
from tuiplay.render.preview import answer_to, draw_preview, is_blank
from tuiplay.ui.aside import aside
from tuiplay.ui.screens.catalogue import Catalogue, Entry
from tuiplay.ui.screens.dialogs import Menu, Prompt
from tuiplay.ui.shell import Shell
from tuiplay.ui.widgets.controls import MIXED, Control
from tuiplay.worlds.loading import load_world, spec_of

FROM_FILE = Entry("from a file…", "", "open load own")
CHAPTERS = {
    2: "Bandits",
    3: "Decision processes",
    4: "Dynamic programming",
    5: "Monte Carlo",
    6: "Temporal differences",
    7: "n-step methods",
    8: "Planning and learning",
    9: "Prediction with features",
    10: "Control with features",
    11: "Off-policy with features",
    12: "Eligibility traces",
    13: "Policy gradients",
}
Take = Callable[[Any], None]


def heading_of(chapter: int) -> str:
    return f"{chapter} {CHAPTERS.get(chapter, '')}".strip() if chapter else "Beyond the book"


def open_control(app: Shell, control: Control, take: Take) -> None:
    if control.name == "world":
        pick_world(app, take)
    elif isinstance(control.value, Algorithm):
        pick_algorithm(app, control.value, take)
    elif parse := control.parse:
        text = control.text if control.value is None or control.text == "max" else control.value
        text = "" if control.text == MIXED else str(text)
        app.push_screen(Prompt(control.label, control.help, text, lambda typed: take(parse(typed))))
    elif stops := list(control.stops):
        start = stops.index(control.value) if control.value in stops else 0
        names = [str(stop).lower() for stop in stops]
        app.push_screen(Menu(control.label, names, lambda k: take(stops[k]), start))


def pick_world(app: Shell, take: Take) -> None:
    current = app.session.setup.world
    specs = sorted(((k, spec_of(k)) for k in worlds.NAMES), key=lambda e: e[1].get("chapter", 99))
    entries = [
        Entry(name, heading_of(spec.get("chapter", 0)), f"{spec['title']} {spec['about']}")
        for name, spec in specs
    ]
    if current.name not in worlds.NAMES:
        entries.insert(0, Entry(current.name, "In use", current.title))
    names, answers = [each.text for each in entries], dict[World, Layer | None]()
    entries += [FROM_FILE] * (not app.session.served)
    about = "A .txt or .csv map, a .toml world, gym:ID, or options: cliff,slip=0.1"

    def load(typed: str) -> World:
        app.session.require_files()
        return load_world(typed)

    def chosen(index: int) -> None:
        if index == len(names):
            app.push_screen(Prompt("Open a world", about, "", take, load))
        elif names[index] != current.name:
            take(names[index])

    def preview(canvas: Canvas, index: int) -> None:
        if index == len(names):
            canvas.paragraph(0, about, canvas.palette.dim)
            return
        world = current if names[index] == current.name else load_world(names[index])

        def solved(answer: Callable[[], Layer | None]) -> None:
            answers[world] = answer()
            menu.on_option_list_option_highlighted()

        if world not in answers and is_blank(world):
            answers[world] = None
            aside(menu, lambda: answer_to(world), solved)
        draw_preview(canvas, world, answers.get(world))

    menu = Catalogue("World", entries, chosen, names.index(current.name), (app.palette, preview))
    app.push_screen(menu)


def pick_algorithm(
    app: Shell, current: Algorithm, take: Take, ticked: list[Algorithm] | None = None
) -> None:
    known = app.session.algorithms
    known += [each for each in dict.fromkeys(ticked or [current]) if each not in known]

    def entry(rule: Algorithm) -> Entry:
        tick = "" if ticked is None else "● " if rule in ticked else "  "
        heading = "Your own" if rule.source else heading_of(rule.section[0])
        return Entry(tick + rule.title, heading, f"{rule.name} {rule.summary}")

    about = "A .py file of your own. `tuiplay new mine.py` writes one to start from."

    def from_file(typed: str) -> Callable[[], None]:
        algorithm = app.session.load_own(typed)
        return lambda: take(algorithm)

    def chosen(index: int) -> None:
        if index < len(known):
            take(known[index])
        else:
            app.push_screen(Prompt("Open an algorithm", about, "", from_file))

    def preview(canvas: Canvas, index: int) -> None:
        palette = canvas.palette
        if index == len(known):
            canvas.paragraph(0, about, palette.dim)
            return
        canvas.spans(0, 0, [(known[index].title, palette.strong)])
        y = canvas.paragraph(1, known[index].summary, palette.text)
        for line in known[index].formulas:
            y = canvas.paragraph(y + 1, line, palette.accent)

    entries = [*map(entry, known), *[FROM_FILE] * (not app.session.served)]
    title = "Algorithm" if ticked is None else "Add or remove an algorithm"
    app.push_screen(Catalogue(title, entries, chosen, known.index(current), (app.palette, preview)))
