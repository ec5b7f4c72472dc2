"""The framed picture of a learner in its world, with its title and legend."""

from collections.abc import Sequence
from dataclasses import replace

from tuiplay.render import words
from tuiplay.render.canvas import Canvas, Span, first_that_fits, width_of
from tuiplay.render.grid.cells import Cells
from tuiplay.render.grid.terrain import slip_mark
from tuiplay.render.layer import Layer
from tuiplay.render.legend import route_words
from tuiplay.render.palette import Palette
from tuiplay.render.stage import draw_layer
from tuiplay.render.subject import Drawn, Subject
from tuiplay.render.table import Rows
from tuiplay.render.views import VIEWS, exact_beside, layer_of
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.truth import Truth


def draw_board(
    canvas: Canvas,
    frame: Frame,
    truth: Truth | None,
    view: str,
    title: list[Span],
    cursor: int | None = None,
    border: int | None = None,
    steady: bool = False,
    footing: Sequence[Span] = (),
) -> Cells | Rows | Drawn:
    """Returns what lies where, counted from inside the border. `footing` goes before the legend."""
    layer, palette = layer_of(view, frame, truth), canvas.palette
    inside = canvas.frame(title, ink=border)
    notes = [each for each in (isinstance(layer, Layer) and layer.note, _weather(frame)) if each]
    choices = ([(f" {' · '.join(notes[:k])} ", palette.accent)] for k in range(len(notes), 0, -1))
    noted = first_that_fits(choices, canvas.width - width_of(title) - 4)
    canvas.right(0, noted, margin=1)
    if (jumps := _jumps(frame)) and not any(jumps in text for text, _ in noted):
        # The values make no sense without them, so they go below.
        fuller = [*footing, (f"{jumps}  ", palette.accent)]
        footing = first_that_fits([fuller], canvas.width - 4) or footing
    if isinstance(layer, str):
        inside.inset().paragraph(max(0, inside.height // 2 - 1), layer, palette.text)
        return Rows(())
    layer = replace(layer, swept=True) if frame.setup.algorithm.plans else layer
    route = _route(layer, frame, truth, palette)
    exact = exact_beside(view, frame, truth) if frame.setup.world.drawn else None
    world = frame.setup.world
    subject = Subject(world, frame, layer, exact, cursor, route, steady, frame)
    if frame.tells_behaviour and view in VIEWS[:4] and not frame.setup.algorithm.plans:
        subject = replace(subject, behaviour=frame.agent.behaviour)
    return draw_layer(canvas, subject, footing)


def _jumps(frame: Frame) -> str:
    if not (grid := frame.phase.grid):
        return ""
    said = (
        f"{k}→{grid.label(t.jump)} {t.reward:+g}".removesuffix(" +nan")
        for k, t in grid.tiles.items()
        if t.jump and any(k in row for row in grid.rows)
    )
    return " ".join(said).replace(" -", " −")


def _weather(frame: Frame) -> str:
    grid, notes = frame.phase.grid, []
    if grid and grid.wind:
        notes.append("▵ gusts" if grid.gusts else "▵ wind")
    if grid and grid.slip:
        notes.append(f"{slip_mark(grid)} slip {words.percent(grid.slip)}".lstrip())
    if jumps := _jumps(frame):
        notes.append(jumps)
    later = [phase.step for phase in frame.setup.world.phases if phase.step > frame.steps]
    if later:
        notes.append(f"changes in {words.tally(later[0] - frame.steps, 6)}")
    elif frame.phase.step:
        notes.append("changed")
    return " · ".join(notes)


def _route(layer: Layer, frame: Frame, truth: Truth | None, palette: Palette) -> list[Span]:
    success = truth.greedy_success if truth and layer.route is frame.route else None
    world, mdp = frame.setup.world, frame.phase.mdp
    if world.stepped or world.bandit:
        return []
    by_chance = layer.route and (layer.route.lucky or mdp.start.max() < 1)
    if by_chance and (mdp.always_arrives or not mdp.has_endings):  # Arriving then says nothing.
        return []
    return route_words(layer, frame, success, palette)
