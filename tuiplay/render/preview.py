"""A world before anything has been learned in it, for a menu or a lesson."""

import numpy as np

from tuiplay.engine.world import MAX_LIVE_STATES, World
from tuiplay.render.canvas import Canvas, first_that_fits
from tuiplay.render.grid.cells import Cells
from tuiplay.render.grid.terrain import draw_world
from tuiplay.render.layer import Layer
from tuiplay.render.pictures import draw_picture, room_for
from tuiplay.render.subject import Still, Subject
from tuiplay.render.table import draw_table
from tuiplay.render.views import exact_layer
from tuiplay.rules.setup import Setup
from tuiplay.simulation.answers import exact_for
from tuiplay.worlds.loading import load_world


def is_blank(world: World) -> bool:
    """Whether its picture is only axes until it has values, and those can be had."""
    charted = room_for(world) and not (world.grid or world.bandit or world.stepped)
    return bool(charted) and world.mdp.states <= MAX_LIVE_STATES


def answer_to(world: World) -> Layer | None:
    """What its usual algorithm heads for. That may take a while: call it off the UI's thread."""
    setup = Setup.of(world)
    answer = exact_for(setup, world.mdp, setup.settings.gamma)
    if isinstance(answer, str):
        return None
    return exact_layer(answer, world.mdp.reachable, "exact V", "best")


def draw_preview(canvas: Canvas, source: World | str, answer: Layer | None = None) -> None:
    world, palette = load_world(source), canvas.palette
    canvas.spans(0, 0, [(world.title, palette.strong)])
    top = canvas.paragraph(1, world.about, palette.dim) + 1
    rest = canvas.part(0, top, canvas.width, canvas.height - top)
    nothing = np.zeros(world.mdp.available.shape)
    blank = Layer(np.full(len(nothing), np.nan), "", nothing, nothing)
    above = rest.part(0, 0, rest.width, rest.height - 1)
    if drawn := draw_picture(above, Subject(world, Still(world.phases[0]), answer or blank)):
        if answer:
            canvas.write(0, top - 1, "The exact answer:", palette.accent)
            rest.spans(0, above.height, first_that_fits(drawn.legends, rest.width))
    elif world.grid:
        draw_world(rest, Cells.fitted(world.grid, rest, 0))
    elif rest.height:
        draw_table(rest, world, blank)
