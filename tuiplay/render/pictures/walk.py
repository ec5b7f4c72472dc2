"""The random walk: each state's estimate against the line of true values, over the track itself."""

import numpy as np

from tuiplay.engine.storage import Array
from tuiplay.engine.world import World
from tuiplay.render import words
from tuiplay.render.canvas import Canvas
from tuiplay.render.profile import (
    MARGIN,
    draw_estimates,
    draw_track,
    in_a_row,
    numbers_of,
    spread,
)
from tuiplay.render.subject import Drawn, Room, Subject, nowhere

ABOUT = (
    "The states lie along the track, and ■ is an end. Above each is its estimate, beside the "
    "dotted line of exact values."
)


def fits(world: World) -> bool:
    """One action, and the two ends first and last."""
    mdp = world.mdp
    if world.stepped or world.grid or mdp.actions > 1 or mdp.states < 3:
        return False
    return not mdp.reachable[[0, -1]].any()


def room(world: World) -> Room:
    return Room(116, 20)


def draw(canvas: Canvas, subject: Subject) -> Drawn | None:
    if canvas.width < 2 * MARGIN + 4 or canvas.height < 3:
        return None
    palette, x = canvas.palette, spread(subject.mdp.states, canvas.width)
    rows = [({"visits": "N", "error": "error"}.get(subject.shows, "V"), numbers_of(subject))]
    rows += [("exact", subject.exact.heat)] if subject.exact else []
    step = int(x[1] - x[0]) // 2
    rows = rows[: (canvas.height - 4) // 4] if step >= 5 and np.isfinite(rows[0][1]).any() else []
    top = canvas.height - 1 - len(rows)
    # The ends' rewards bound the values, so the axis can stand still while they move.
    keys = draw_estimates(canvas.part(0, 0, canvas.width, top), subject, x, _paid(subject))
    places = nowhere(canvas)
    draw_track(canvas.part(0, 0, canvas.width, top + 1), subject, x, places)
    for y, (name, values) in enumerate(rows, top + 1):
        known = np.flatnonzero(np.isfinite(values))
        texts = [subject.layer.text(value, min(6, step - 1)) for value in values[known].tolist()]
        inks = np.full(len(known), palette.text if name == "exact" else palette.colour(0))
        canvas.write(0, y, name.rjust(MARGIN - 1), palette.dim)
        canvas.write_all(MARGIN + x[known] // 2, known * 0 + y, texts, inks)
    low, high = (words.plain(each) for each in _paid(subject))
    ends = (f"  ■ ends pay {low} and {high}", palette.dim)
    legends = [[*keys, ends, *subject.marks("@", palette)], [*keys, ends], keys]
    return Drawn(places, in_a_row(subject), legends)


def _paid(subject: Subject) -> Array:
    """For coming to each end from beside it."""
    mdp, last = subject.mdp, subject.mdp.states - 1
    beside = ((mdp.outcomes(1, 0), 0), (mdp.outcomes(last - 1, 0), last))
    return np.array(
        [
            next((mdp.reward[k] for k in each if mdp.next_state[k] == end), np.nan)
            for each, end in beside
        ]
    )
