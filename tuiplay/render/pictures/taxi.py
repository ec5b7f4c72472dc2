"""Gymnasium's Taxi: the 25 states of one errand, on its streets."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from tuiplay.engine.mdp import MDP
from tuiplay.engine.routes import Route, greedy_mask, likeliest_outcome
from tuiplay.engine.storage import Array
from tuiplay.engine.world import Grid, Phase, Tile, World
from tuiplay.render.canvas import Canvas, Span, first_that_fits
from tuiplay.render.grid.cells import Cells
from tuiplay.render.grid.overlays import draw_agent, draw_cursor
from tuiplay.render.grid.terrain import draw_world
from tuiplay.render.grid.values import LINES
from tuiplay.render.layer import Layer
from tuiplay.render.legend import legends
from tuiplay.render.palette import BOLD, Palette
from tuiplay.render.subject import Drawn, Room, Still, Subject, nowhere
from tuiplay.simulation.taxi import ABOARD, ERRANDS, SIDE, STANDS, is_taxi

ABOUT = (
    "The streets are those of one errand: ● is the passenger and ◆ the destination. Arrows, pick "
    "and drop are greedy actions, and the greener a cell, the higher its value. In the state "
    "“(3,1: Y to R)”, the taxi is in row 3 and column 1, and a passenger at Y is bound for R. With "
    "“taxi”, the passenger is aboard."
)
MOVES = (1, 0), (-1, 0), (0, 1), (0, -1), (0, 0), (0, 0)
SIGNS = "↓↑→←pd"
STREETS = Grid(("." * SIDE,) * SIDE, {".": Tile(-1)}, MOVES)
LEAST = 5 * SIDE + 2


def fits(world: World) -> bool:
    return is_taxi(world) and not world.stepped


def room(world: World) -> Room:
    return Room(116, 3 * SIDE + 3)


def draw(canvas: Canvas, subject: Subject) -> Drawn | None:
    """Beside a learner's errand goes the exact answer; with no taxi about, the next leg."""
    if canvas.width < LEAST or canvas.height < SIDE + 2:
        return None
    here = subject.position if subject.cursor is None else subject.cursor
    # A planner comes to another errand with every backup.
    flickers = subject.steady and subject.layer.swept and subject.cursor is None
    here = subject.mdp.usual_start if here is None or flickers else here
    maps = [("", subject.layer, here)]
    if subject.exact:
        maps.append((f"exact {subject.exact.note}".strip() + ": ", subject.exact, here))
    elif not subject.scene.path and (waiting := here % ERRANDS // 4) != ABOARD:
        stand = [*STANDS.values()][waiting]
        maps.append(("then ", subject.layer, ERRANDS * stand + 4 * ABOARD + here % 4))
    maps = maps[: max(1, canvas.width // (LEAST + 10))]
    layers = [_on_streets(layer, subject.mdp, state) for _, layer, state in maps]
    scaled = np.concatenate([layer.heat for layer in layers])
    places, width = nowhere(canvas), canvas.width // len(maps)
    for k, ((title, _, state), layer) in enumerate(zip(maps, layers, strict=True)):
        part, errand = canvas.part(k * width, 0, width, canvas.height), state % ERRANDS
        cells = _draw_errand(part, subject, replace(layer, scaled=scaled), errand, title)
        cells.fill(places[:, k * width :], cells.states * ERRANDS + errand)
    # Past the last street, the cursor comes to the next errand.
    states = np.arange(subject.mdp.states).reshape(SIDE, SIDE, ERRANDS).transpose(0, 2, 1)
    order = np.where(subject.mdp.reachable[states], states, -1).reshape(SIDE, -1)
    palette, shown = canvas.palette, replace(layers[0], scaled=scaled)
    route = [(f"━ {shown.route_name} from here  ", palette.route)] * bool(shown.drawn_route)
    return Drawn(
        places, order, legends(shown, route, palette, True)[2 * (not subject.scene.path) :]
    )


@lru_cache(maxsize=4)
def walls(mdp: MDP) -> Array:
    """The cells from which going east leads nowhere east, but for those at the edge."""
    east = (mdp.action == 2) & (mdp.next_state // ERRANDS == mdp.state // ERRANDS + 1)
    cells = np.arange(SIDE**2)
    return np.setdiff1d(cells[cells % SIDE < SIDE - 1], mdp.state[east] // ERRANDS)


def _on_streets(layer: Layer, mdp: MDP, state: int) -> Layer:
    """The layer's part for this state's errand, with the greedy route as far as that goes."""
    errand, route, actions = state % ERRANDS, [state], list[int]()
    while not np.isnan(layer.heat[route[-1]]):
        best = np.flatnonzero(greedy_mask(layer.q[route[-1]], layer.tolerance))
        after = likeliest_outcome(mdp, route[-1], best[0])[1]
        undecided = (
            len(best) > 1 and layer.tried is not None and not layer.tried[route[-1], best].all()
        )
        if undecided or after in route or after % ERRANDS != errand:
            break
        route.append(after)
        actions.append(best[0])
    rows = slice(errand, None, ERRANDS)
    return replace(
        layer,
        heat=layer.heat[rows],
        q=layer.q[rows],
        numbers=None if layer.numbers is None else layer.numbers[rows],
        route=Route(tuple(each // ERRANDS for each in route), tuple(actions), "undecided"),
    )


def _draw_errand(canvas: Canvas, subject: Subject, layer: Layer, errand: int, title: str) -> Cells:
    palette, scene = canvas.palette, subject.scene
    tall = min(max(1, (canvas.height - 3) // SIDE), max(1, (canvas.width - 2) // SIDE // 3))
    wide = min((canvas.width - 2) // SIDE, 3 * tall + 4)
    left = (canvas.width - SIDE * wide) // 2
    top = max(1, (canvas.height - SIDE * tall + 1) // 2)
    cells = Cells(STREETS, wide, tall, range(SIDE), range(SIDE), left, top)
    if layer.numbers is None and tall > 1:
        layer = replace(layer, numbers=layer.heat)
    draw_world(canvas, cells, layer)
    if tall > 1 or layer.numbers is None:
        _draw_stops(canvas, cells, layer)
    _draw_kerb(canvas, cells, subject.mdp, errand)
    canvas.centre(top - 2, _errand_words(errand, title, palette, canvas.width))
    # Only what has happened since this errand began belongs on its map.
    others = [k for k, state in enumerate(scene.path) if state % ERRANDS != errand]
    ended = bool(scene.path) and scene.path[-1] != subject.position
    since = [k for k in others if not (ended and k == len(scene.path) - 1)]
    path = tuple(state // ERRANDS for state in scene.path[max(since, default=-1) + 1 :])
    if path and not title:
        credit = {s // ERRANDS: x for s, x in scene.credit.items() if s % ERRANDS == errand}
        x, y = cells.middle(path[-1])
        if chr(canvas.glyph[y, x - 2]) not in LINES:  # The taxi is narrower than a word or number.
            canvas.write(x - 2, y, " ", palette.text)
        draw_agent(canvas, cells, Still(Phase(0, subject.mdp, STREETS), path, None, credit), False)
        if errand // 4 == ABOARD and not ended:
            canvas.write(x + 1, y, "●", palette.paper, palette.text)
    if subject.cursor is not None and subject.cursor % ERRANDS == errand:
        draw_cursor(canvas, cells, subject.cursor // ERRANDS)
    return cells


def _draw_stops(canvas: Canvas, cells: Cells, layer: Layer) -> None:
    """Picking up and dropping off have no arrows. In a tie they go by their initials."""
    greedy = greedy_mask(layer.q, layer.tolerance)
    stopping = greedy[:, 4:].any(axis=1) & (greedy.sum(axis=1) < 4) & ~np.isnan(layer.heat)
    stops = np.flatnonzero(stopping)
    tied = ["".join(SIGNS[action] for action in np.flatnonzero(greedy[cell])) for cell in stops]
    texts = [{"p": "pick", "d": "drop"}.get(each, each) for each in tied]
    canvas.write_all(
        *cells.middle(stops), texts, np.full(len(stops), canvas.palette.on_heat | BOLD)
    )


def _draw_kerb(canvas: Canvas, cells: Cells, mdp: MDP, errand: int) -> None:
    """The walls, and the stands' names outside the streets, where they hide nothing."""
    palette, width, height = canvas.palette, SIDE * cells.width, SIDE * cells.height
    for cell in walls(mdp).tolist():
        cells.of(canvas, cell).cells[:, -1] = ord("█"), palette.wall, palette.wall
    block = canvas.part(cells.left - 1, cells.top - 1, width + 2, height + 2)
    block.cells[1:-1, [0, -1]] = ord("█"), palette.wall, palette.wall
    block.cells[0, :, :2], block.cells[-1, :, :2] = (
        (ord("▄"), palette.wall),
        (ord("▀"), palette.wall),
    )
    for k, (name, cell) in enumerate(STANDS.items()):
        marks = [(" ●", palette.accent | BOLD)] * (k == errand // 4)
        marks += [(" ◆", palette.good | BOLD)] * (k == errand % 4)
        y = cells.top - 1 if cell < SIDE else cells.top + height
        label = [(" " + name, palette.strong), *marks, (" ", palette.text)]
        canvas.part(cells.corner(cell)[0], y, cells.width, 1).centre(0, label)


def _errand_words(errand: int, title: str, palette: Palette, width: int) -> list[Span]:
    names, (waiting, bound) = [*STANDS], divmod(errand, 4)

    def words(passenger: str, destination: str) -> list[Span]:
        spans = [(title + ("carry " if waiting == ABOARD else "fetch "), palette.dim)]
        spans.append((f"{passenger}●", palette.accent | BOLD))
        if waiting != ABOARD:
            spans += (" from ", palette.dim), (names[waiting], palette.strong), (",", palette.dim)
        spans.append((" to " if waiting == ABOARD else " for ", palette.dim))
        return [*spans, (f"{destination}◆ ", palette.good | BOLD), (names[bound], palette.strong)]

    forms = words("passenger ", "destination "), words("passenger ", ""), words("", "")
    return [*first_that_fits(forms, width - 2)] or forms[-1]
