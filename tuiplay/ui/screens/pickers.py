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
from tuiplay.render.table import draw_table
from tuiplay.ui.screens.dialogs import Menu, Prompt
from tuiplay.ui.shell import Shell
from tuiplay.ui.widgets.controls import MIXED, Control
from tuiplay.worlds.loading import load_world

FROM_FILE = "from a file…"
Take = Callable[[Any], None]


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
    own = [current.name] * (current.name not in worlds.NAMES)
    names = [*own, *worlds.NAMES, *[FROM_FILE] * (not app.session.served)]
    about = "A .txt or .csv map, a .toml world, gym:ID, or options: cliff,slip=0.1"

    def load(typed: str) -> World:
        app.session.require_files()
        return load_world(typed)

    def chosen(index: int) -> None:
        if names[index] == FROM_FILE:
            app.push_screen(Prompt("Open a world", about, "", take, load))
        elif names[index] != current.name:
            take(names[index])

    def preview(canvas: Canvas, index: int) -> None:
        if names[index] == FROM_FILE:
            canvas.paragraph(0, about, canvas.palette.dim)
        else:
            draw_preview(canvas, current if names[index] == current.name else names[index])

    start = names.index(current.name)
    app.push_screen(Menu("World", names, chosen, start, (app.palette, preview)))


def draw_preview(canvas: Canvas, source: World | str) -> None:
    world = load_world(source)
    canvas.spans(0, 0, [(world.title, canvas.palette.strong)])
    top = canvas.paragraph(1, world.about, canvas.palette.dim) + 1
    rest = canvas.part(0, top, canvas.width, canvas.height - top)
    if world.grid:
        draw_world(rest, Cells.fitted(world.grid, rest, 0))
    elif rest.height:
        nothing = np.zeros(world.mdp.available.shape)
        draw_table(rest, world, Layer(np.full(len(nothing), np.nan), "", nothing, nothing))


def pick_algorithm(
    app: Shell, current: Algorithm, take: Take, ticked: list[Algorithm] | None = None
) -> None:
    known = app.session.algorithms
    names = [("" if ticked is None else "● " if a in ticked else "  ") + a.title for a in known]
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

    names += [FROM_FILE] * (not app.session.served)
    start = known.index(current) if current in known else 0
    title = "Algorithm" if ticked is None else "Add or remove an algorithm"
    app.push_screen(Menu(title, names, chosen, start, (app.palette, preview)))
