"""The arm in the pose that a cell stands for, beside the map of its poses."""

import numpy as np

from tuiplay.engine.storage import Array
from tuiplay.engine.world import Grid, World
from tuiplay.render.canvas import Canvas
from tuiplay.render.dots import draw_dots, joined
from tuiplay.render.grid.overlays import draw_grid
from tuiplay.render.meanings import MAP
from tuiplay.render.palette import BOLD
from tuiplay.render.subject import Drawn, Room, Subject, nowhere

ABOUT = (
    "Each cell of the map is a pose: the shoulder's angle by the elbow's. Beside the map is the "
    "arm in the present pose, and × is where its hand is at a joint's limit. "
) + MAP
SHOULDER = 140, 60
"""Degrees above the floor, in the first row and the last."""
ELBOW = 120, 10
"""Degrees of bend, in the first column and the last."""


def fits(world: World) -> bool:
    return world.grid is not None and world.mdp.states <= 400


def room(world: World) -> Room:
    return Room(116, 21)


def draw(canvas: Canvas, subject: Subject) -> Drawn | None:
    grid, layer = subject.scene.phase.grid, subject.layer
    assert grid
    least = grid.width * (3 if layer.numbers is None else 4)
    side = min(canvas.width - least, canvas.width * 2 // 5, 3 * canvas.height)
    if side < 12 or canvas.height < max(5, grid.height):
        return None
    left = canvas.width - side
    cells = draw_grid(canvas.part(0, 0, left, canvas.height), subject.scene, layer, subject.cursor)
    places = nowhere(canvas)
    cells.fill(places, cells.states)
    _draw_arm(canvas.part(left + 1, 0, side - 1, canvas.height), grid, subject)
    return Drawn(places, cells.states, subject.legends(canvas.palette))


def joints(grid: Grid) -> Array:
    """(states, 3): the shoulder, the elbow and the hand, as complex numbers. Links are 1 long."""
    shoulder = np.radians(np.linspace(*SHOULDER, grid.height)).repeat(grid.width)
    bend = np.tile(np.radians(np.linspace(*ELBOW, grid.width)), grid.height)
    return np.cumsum([0 * bend, np.exp(1j * shoulder), np.exp(1j * (shoulder - bend))], axis=0).T


def _draw_arm(canvas: Canvas, grid: Grid, subject: Subject) -> None:
    palette, poses, scene = canvas.palette, joints(grid), subject.scene
    x, y = poses.real - poses.real.min(), poses.imag.max() - poses.imag
    scale = min((2 * canvas.width - 3) / x.max(), (4 * canvas.height - 5) / y.max())
    x, y = 1 + x * scale, y * scale + (4 * canvas.height - 3 - y.max() * scale) / 2

    def mark(state: int, joint: int, glyph: str, ink: int, paper: int | None = None) -> None:
        canvas.write(round(x[state, joint]) // 2, round(y[state, joint]) // 4, glyph, ink, paper)

    if route := list(subject.layer.drawn_route):
        draw_dots(canvas, *joined(x[route, 2], y[route, 2], 1.5), palette.route)
    for state, letter in enumerate("".join(grid.rows)):
        if (tile := grid.tiles[letter]).fall:
            mark(state, 2, "×", palette.danger)
        elif tile.ends or letter == "S":
            mark(state, 2, letter, (palette.good if tile.ends else palette.dim) | BOLD)
    here = scene.path[-1] if scene.path else subject.mdp.usual_start
    here = here if subject.cursor is None else subject.cursor
    ink = (
        palette.accent if here == subject.cursor else palette.danger if scene.fall else palette.text
    )
    across, down = joined(x[here], y[here])
    thick = np.array([[0, 0], [1, 0], [0, 1], [1, 1]] if scale > 16 else [[0, 0]])
    draw_dots(canvas, across + thick[:, :1], down + thick[:, 1:], ink)
    canvas.write(max(0, round(x[0, 0]) // 2 - 1), round(y[0, 0]) // 4 + 1, "▔▔▔", palette.wall)
    for joint, name in enumerate(("shoulder", "elbow") if scale > 16 else ()):
        column, row = round(x[here, joint]) // 2, round(y[here, joint]) // 4
        # To the left, where the arm never is, or else below.
        fitting = column > len(name)
        canvas.write(max(0, column - len(name) - 1), row + (not fitting), name, palette.dim)
    mark(here, 0, "●", ink)
    mark(here, 1, "●", ink)
    mark(here, 2, "@" if scene.path and here != subject.cursor else "●", ink | BOLD)
