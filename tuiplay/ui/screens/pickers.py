"""Opening a control: type its value, or choose from a list with previews."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tuiplay import worlds
from tuiplay.engine.core.algorithm import Algorithm
from tuiplay.engine.world import World
from tuiplay.render.canvas import Canvas
from tuiplay.render.grid.cells import Cells
from tuiplay.render.grid.terrain import draw_world
from tuiplay.render.layer import Layer
from tuiplay.render.pictures import draw_picture
from tuiplay.render.subject import Still, Subject
from tuiplay.render.table import draw_table
from tuiplay.ui.screens.catalogue import Catalogue, Entry
from tuiplay.ui.screens.dialogs import Menu, Prompt
from tuiplay.ui.shell import Shell
from tuiplay.ui.widgets.controls import MIXED, Control
from tuiplay.worlds.loading import load_world

FROM_FILE = Entry("from a file…", "", "open load own")
CHAPTERS = {
    2: "Bandits",
    3: "Decision processes",
    4: "Dynamic programming",
    5: "Monte Carlo",
    6: "Temporal differences",
    7: "n-step methods",
    8: "Planning and learning",
    12: "Eligibility traces",
    13: "Policy gradients",
}
Take = Callable[[Any], None]


def _heading(chapter: int) -> str:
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
    known = sorted(map(load_world, worlds.NAMES), key=lambda each: each.chapter or 99)
    entries = [
        Entry(each.name, _heading(each.chapter), f"{each.title} {each.about}") for each in known
    ]
    if current.name not in worlds.NAMES:
        known.insert(0, current)
        entries.insert(0, Entry(current.name, "In use", current.title))
    entries += [FROM_FILE] * (not app.session.served)
    about = "A .txt or .csv map, a .toml world, gym:ID, or options: cliff,slip=0.1"

    def load(typed: str) -> World:
        app.session.require_files()
        return load_world(typed)

    def chosen(index: int) -> None:
        if index == len(known):
            app.push_screen(Prompt("Open a world", about, "", take, load))
        elif known[index].name != current.name:
            take(known[index].name)

    def preview(canvas: Canvas, index: int) -> None:
        if index == len(known):
            canvas.paragraph(0, about, canvas.palette.dim)
        else:
            draw_preview(canvas, current if known[index].name == current.name else known[index])

    start = [each.name for each in known].index(current.name)
    app.push_screen(Catalogue("World", entries, chosen, start, (app.palette, preview)))


def draw_preview(canvas: Canvas, source: World | str) -> None:
    world = load_world(source)
    canvas.spans(0, 0, [(world.title, canvas.palette.strong)])
    top = canvas.paragraph(1, world.about, canvas.palette.dim) + 1
    rest = canvas.part(0, top, canvas.width, canvas.height - top)
    nothing = np.zeros(world.mdp.available.shape)
    blank = Layer(np.full(len(nothing), np.nan), "", nothing, nothing)
    if draw_picture(rest, Subject(world, Still(world.phases[0]), blank)):
        return
    if world.grid:
        draw_world(rest, Cells.fitted(world.grid, rest, 0))
    elif rest.height:
        draw_table(rest, world, blank)


def pick_algorithm(
    app: Shell, current: Algorithm, take: Take, ticked: list[Algorithm] | None = None
) -> None:
    known = app.session.algorithms
    known += [each for each in dict.fromkeys(ticked or [current]) if each not in known]

    def entry(rule: Algorithm) -> Entry:
        tick = "" if ticked is None else "● " if rule in ticked else "  "
        heading = "Your own" if rule.source else _heading(rule.section[0])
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
