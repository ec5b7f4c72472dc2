"""The short corridor, over the exact return of going right with one chance p in every cell."""

from functools import lru_cache

import numpy as np

from tuiplay.engine.mdp import MDP
from tuiplay.engine.solver.blind import best_chance, blind_values
from tuiplay.engine.storage import Array
from tuiplay.engine.world import World
from tuiplay.experiments.chart_data import Chart, Series
from tuiplay.render import words
from tuiplay.render.canvas import Canvas, Span, first_that_fits
from tuiplay.render.glyphs import BRAILLE
from tuiplay.render.palette import BOLD, blend
from tuiplay.render.plot import plot
from tuiplay.render.profile import numbers_of
from tuiplay.render.subject import Drawn, Room, Subject, nowhere

ABOUT = (
    "Each box is a cell of the corridor. In the second, left and right are swapped. The chart is "
    "the exact return of going right with one chance p in every cell."
)
CELLS, ROWS, LEAST_CHART = 3, 3, 5
RIGHT = 1
EDGE = 0.04
"""Nearer than this to 0 or 1, the return is so low that it would flatten the rest."""


def fits(world: World) -> bool:
    mdp = world.mdp
    if world.stepped or mdp.action_counts.tolist() != [2] * CELLS + [1] or mdp.branching:
        return False
    named = all(names == ("left", "right") for names in world.action_names[:CELLS])
    return named and mdp.next_state.tolist()[:-1] == [0, 1, 2, 0, 1, 3] and mdp.has_endings


def room(world: World) -> Room:
    return Room(76, 18, ROWS + LEAST_CHART + 2)


def draw(canvas: Canvas, subject: Subject) -> Drawn | None:
    palette, wide = canvas.palette, min(16, canvas.width // (CELLS + 1))
    if wide < 7 or canvas.height < ROWS:
        return None
    right = subject.behaviour()[:CELLS, RIGHT] if subject.behaviour else None
    left, places = (canvas.width - wide * (CELLS + 1) + 1) // 2, nowhere(canvas)
    for S in range(CELLS + 1):
        x = left + S * wide
        _draw_cell(canvas.part(x, 0, wide - 1, ROWS), subject, S, right)
        places[:ROWS, x : x + wide - 1] = S if S < CELLS else -1
    p = None if right is None or np.ptp(right) > 1e-12 else float(right[0])
    keys: list[Span] = [("⇄ left and right are swapped", palette.dim)]
    if charted := canvas.height >= ROWS + LEAST_CHART:
        _draw_returns(canvas.part(0, ROWS, canvas.width, canvas.height - ROWS), subject.mdp, p)
    own = [(f"● now {_words(subject.mdp, p)}  ", palette.text)] if p is not None else []
    own += [("┊ best p  ", palette.dim)] * charted
    brief = [*own, ("⇄ swapped", palette.dim)]
    legends = [[*own, *keys, *subject.marks("@", palette)[:1]], [*own, *keys], brief, own[:1]]
    return Drawn(places, np.arange(CELLS)[None], legends)


def _draw_cell(cell: Canvas, subject: Subject, S: int, right: Array | None) -> None:
    palette, here = cell.palette, subject.scene.path[-1:] == (S,)
    glow = subject.scene.credit.get(S, 0.0) * (not subject.steady)
    cell.paper[:] = blend(palette.surface, palette.glow_paper, round(glow, 1))
    name = subject.world.state_name(S) + " ⇄" * (S == 1)
    ink = palette.accent | BOLD if subject.cursor == S else palette.dim
    cell.centre(0, [("@ " * here, palette.strong), (name, palette.good if S == CELLS else ink)])
    if S == CELLS:
        return
    value, layer = numbers_of(subject)[S], subject.layer
    if right is not None and np.isfinite(right[S]):
        forms = ([(f"{word}{right[S]:.0%}", palette.strong)] for word in ("right ", "R "))
        cell.centre(1, first_that_fits(forms, cell.width))
    elif np.isfinite(value) and not layer.given:
        cell.centre(1, [(subject.world.action_name(S, int(layer.q[S].argmax())), palette.strong)])
    if np.isfinite(value):
        name = {"visits": "N ", "error": "error " * (cell.width > 11)}.get(subject.shows, "V ")
        cell.centre(2, [(name, palette.dim), (layer.text(value, 5), palette.text)])


def _draw_returns(canvas: Canvas, mdp: MDP, p: float | None) -> None:
    best, curve = best_chance(mdp), _curve(mdp)
    title = "Exact return, one p in all cells"
    marked = ((f"best {_words(mdp, best)}", best),)
    own = None if p is None else (p, float(blind_values(mdp, p)[0]))
    plot(canvas, Chart(title, "p(right)", "", (curve,), x_range=(0, 1), marks=marked), cursor=own)
    # As a faint line it has no markers, which could be taken for the learner.
    canvas.ink[canvas.glyph >> 8 == BRAILLE >> 8] = canvas.palette.colour(0)


@lru_cache(maxsize=4)
def _curve(mdp: MDP) -> Series:
    chances = np.linspace(EDGE, 1 - EDGE, 47)
    return Series("", chances, blind_values(mdp, chances), faint=True)


@lru_cache(maxsize=4)
def _words(mdp: MDP, p: float) -> str:
    value = float(blind_values(mdp, p)[0])
    shown = words.number(value, 2, 7) if value > -1e4 else "under −10,000"
    return f"{shown} at p {p:.3f}"
