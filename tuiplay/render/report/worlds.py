"""A world with what has been learned or solved in it, as the command line prints it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from rich.console import Console

from tuiplay.engine.envs.stepped_world import listing
from tuiplay.engine.features.linear import weights_of
from tuiplay.engine.given import TIE
from tuiplay.engine.storage import array
from tuiplay.engine.world import MAX_LIVE_STATES, World
from tuiplay.experiments.result_charts import MAX_MAPS, label_of, route_title
from tuiplay.experiments.results import Result
from tuiplay.render.canvas import Canvas
from tuiplay.render.grid.cells import Cells
from tuiplay.render.grid.terrain import draw_world
from tuiplay.render.layer import Layer
from tuiplay.render.legend import draw_legend
from tuiplay.render.palette import TERMINAL
from tuiplay.render.pictures import draw_picture, room_for
from tuiplay.render.subject import Still, Subject
from tuiplay.render.table import draw_table
from tuiplay.render.views import exact_layer, given_layer, layer_of
from tuiplay.rules.rivals import varied
from tuiplay.simulation.answers import approximation_for, exact_for, given_answer
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.simulation import Simulation

MAX_WIDTH = 120
MAX_LINES = 42


def world_picture(world: World, layer: Layer, title: str, width: int, phase: int = -1) -> Canvas:
    grid, width = world.phases[phase].grid, min(width, MAX_WIDTH)
    note = [(layer.note, TERMINAL.dim)] * bool(layer.note)
    if own := _own_picture(Subject(world, Still(world.phases[phase]), layer), title, width):
        return own
    if grid is None:
        canvas = Canvas.blank(width, MAX_LINES, TERMINAL)
        rows = draw_table(canvas.part(1, 1, width - 2, MAX_LINES - 2), world, layer)
        canvas = canvas.part(0, 0, width, len(rows.states) + 2)
        canvas.frame(title, [("the first states only", TERMINAL.dim)] if rows.below else note)
        return canvas
    numbered = layer.numbers is not None
    across = max(1, min(6 if numbered else 3, (width - 2) // grid.width))
    tall = 2 if across > 3 and 2 * grid.height <= MAX_LINES else 1
    width = min(width, max(across * grid.width + 2, len(title) + 4))
    canvas = Canvas.blank(width, min(tall * grid.height + 2, MAX_LINES), TERMINAL)
    cropped = grid.height + 2 > MAX_LINES or grid.width + 2 > width
    inside = canvas.frame(title, [("near the start only", TERMINAL.dim)] * cropped or note)
    draw_world(inside, Cells.fitted(grid, inside, world.mdp.usual_start), layer)
    return canvas


def _own_picture(subject: Subject, title: str, width: int) -> Canvas | None:
    """Without the rows that it leaves empty."""
    if not (room := room_for(subject.world)):
        return None
    width = min(width, MAX_WIDTH)
    height = max(room.height, room.printed_height * (width - 2 < room.width))
    inside = Canvas.blank(min(width - 2, room.width), height, TERMINAL)
    blank = inside.cells.copy()
    if not (drawn := draw_picture(inside, subject)):
        return None
    used = np.flatnonzero((inside.cells != blank).any(axis=(1, 2)))
    kept = inside.cells[used[0] : used[-1] + 1]
    canvas = Canvas.blank(inside.width + 2, len(kept) + 2, TERMINAL)
    canvas.frame(title).cells[:] = kept
    draw_legend(canvas, drawn.legends, ())
    return canvas


def routes(results: Sequence[Result], width: int) -> Iterator[Canvas]:
    """The greedy policy of each result's first run, side by side where they fit."""
    names = varied([each.setup for each in results])
    shown = [each for each in results if not each.overflowed_runs] * (len(results) <= MAX_MAPS)
    pictures = [picture for each in shown for picture in _pictures_of(each, names, width)]
    while pictures:
        row = [pictures.pop(0)]
        while (
            pictures
            and pictures[0].height == row[0].height
            and sum(p.width for p in (*row, pictures[0])) <= width
        ):
            row.append(pictures.pop(0))
        yield Canvas(np.concatenate([picture.cells for picture in row], axis=1), TERMINAL)


def _pictures_of(result: Result, names: Sequence[str], width: int) -> list[Canvas]:
    """One, or none where there is nothing to show."""
    world, rule, label = result.setup.world, result.setup.algorithm, label_of(result.setup, names)
    if world.box:
        return _continuous(result, f"{label}, run 0", width)
    if rule.follows:
        return _predicted(result, f"{label}, run 0: V", width)
    if rule.plans:
        return [_planned(result, label, width)]
    if world.stepped:
        return _seen_rows(result, f"{label}, run 0", width)
    layer = _learned_layer(result)
    if room_for(world) and not world.grid:  # No one route is the story there.
        exact = None if world.bandit else _optimum(result)
        subject = Subject(world, Still(result.phase), layer, exact)
        if "behaviour" in result.arrays:
            subject = replace(subject, behaviour=partial(result.first, "behaviour"))
        if (own := _own_picture(subject, f"{label}, run 0", width)) or world.bandit:
            return [own] if own else []
    title, phase = route_title(result, names), world.phases.index(result.phase)
    return [world_picture(world, layer, title, width, phase)]


def _learned_layer(result: Result) -> Layer:
    q, mdp, route = result.first("q"), result.setup.world.mdp, result.route
    tried = (q != result.setup.settings.initial_q) & mdp.available
    tried[list(route.states[:-1]), list(route.actions)] = True
    by_v = (table := result.setup.algorithm.table) != "Q"
    heat = np.where(tried.any(axis=1), result.first("v") if by_v else q.max(axis=1), np.nan)
    note = "· not yet learned" * bool((mdp.reachable & mdp.available.any(1) & ~tried.any(1)).any())
    return Layer(heat, "", q, tried, route=route, headings=("V", table), by_state=by_v, note=note)


def _continuous(result: Result, title: str, width: int) -> list[Canvas]:
    """The playground's picture, of a learner that has the final weights and is about to start."""
    if (console := Console()).no_color or not console.color_system:  # It is nothing but tints.
        return []
    simulation = Simulation.of(result.setup)
    weights, w = weights_of(simulation.learner.run.agent), result.first("w")
    if weights is None or result.setup.algorithm.table not in ("Q", "V"):  # No V is kept beside w.
        return []
    array(weights.w)[: len(w)] = w.reshape(len(w), -1)
    layer = layer_of("arrows", frame := Frame.of(simulation), None)
    if isinstance(layer, str):
        return []
    subject = Subject(result.setup.world, frame, layer, frame=frame)
    own = _own_picture(subject, f"{title}: final values, at a start", width)
    return [own] if own else []


def _planned(result: Result, label: str, width: int) -> Canvas:
    world, v = result.setup.world, np.where(result.phase.mdp.reachable, result.first("v"), np.nan)
    layer = Layer(v, "V", result.first("q"), None, v, tolerance=TIE, by_state=True)
    title, phase = f"{label}: V and greedy actions", world.phases.index(result.phase)
    return world_picture(world, layer, title, width, phase)


def _optimum(result: Result) -> Layer | None:
    mdp = result.phase.mdp
    if mdp.states > MAX_LIVE_STATES:
        return None
    if isinstance(best := exact_for(result.setup, mdp, result.setup.settings.gamma), str):
        return None
    return replace(exact_layer(best, mdp.reachable, "", "best"), note="optimum")


def _predicted(result: Result, title: str, width: int) -> list[Canvas]:
    world, settings, v = result.setup.world, result.setup.settings, result.first("v")
    if world.stepped:
        if not (rows := np.flatnonzero((v != settings.initial_q) & (v != 0)).tolist()):
            return []
        listed = listing(world, [result.observations[row] for row in rows])
        layer = given_layer(v[rows], result.setup.given_policy[rows])
        return [world_picture(listed, layer, title, width)]
    mdp, exact = result.phase.mdp, None
    layer = given_layer(np.where(mdp.reachable, v, np.nan), result.setup.given_policy)
    if world.drawn and mdp.states <= MAX_LIVE_STATES:
        true = given_answer(mdp, world, settings.policy, settings.gamma, settings.gamma)
        if not isinstance(true, str):
            exact = given_layer(np.where(mdp.reachable, true.v, np.nan), layer.q, "true V")
            if fitted := approximation_for(result.setup, mdp):
                exact = replace(exact, fits=fitted.fits)
    if own := _own_picture(Subject(world, Still(result.phase), layer, exact), title, width):
        return [own]
    return [world_picture(world, layer, title, width, int(result.arrays["phases"][0]))]


def _seen_rows(result: Result, title: str, width: int) -> list[Canvas]:
    """The rows of a stepped world in which something was learned."""
    q, table = result.first("q"), result.setup.algorithm.table
    tried = q != result.setup.settings.initial_q
    if not (rows := np.flatnonzero(tried.any(axis=1)).tolist()):
        return []
    world = listing(result.setup.world, [result.observations[row] for row in rows])
    heat = result.first("v")[rows] if table != "Q" else q[rows].max(axis=1)
    layer = Layer(heat, "", q[rows], tried[rows], headings=("V", table), by_state=table != "Q")
    return [world_picture(world, layer, title, width)]
