"""The gambler's values and stakes, by capital. Many stakes tie, and every one of those is shown."""

import numpy as np

from tuiplay.engine.given import TIE
from tuiplay.engine.routes import greedy_mask
from tuiplay.engine.storage import Array
from tuiplay.engine.world import World
from tuiplay.render.canvas import Canvas, Span
from tuiplay.render.profile import (
    MARGIN,
    Profile,
    draw_estimates,
    draw_track,
    exact_key,
    in_a_row,
    spread,
)
from tuiplay.render.subject import Drawn, Room, Subject, nowhere

ABOUT = (
    "Capital runs across. Above is its value, and below the stake: a bar is the least of the "
    "greedy stakes, and dots are all the best ones."
)


def fits(world: World) -> bool:
    """The state is the capital, and action a stakes a + 1."""
    mdp = world.mdp
    if world.stepped or world.grid or mdp.states < 3 or mdp.reachable[[0, -1]].any():
        return False
    playing = mdp.reachable[mdp.state]
    return bool((np.abs(mdp.next_state - mdp.state) == mdp.action + 1)[playing].all())


def room(world: World) -> Room:
    return Room(116, 25, 10)


def draw(canvas: Canvas, subject: Subject) -> Drawn | None:
    if canvas.width < 2 * MARGIN + 4 or canvas.height < 3:
        return None
    palette, x, rows = canvas.palette, spread(subject.mdp.states, canvas.width), canvas.height - 1
    staked = subject.shows == "policy" or (subject.shows == "values" and rows > 12)
    staked |= subject.shows == "values" and subject.layer.tried is None
    parted = int(rows > 12)
    lower = (rows - parted) // 2 if staked and rows > 5 else 0
    upper = canvas.part(0, 0, canvas.width, rows - lower - parted * bool(lower))
    keys = draw_estimates(upper, subject, x, np.array([0.0, 1.0]))
    places, legends = nowhere(canvas), [keys]
    if lower:
        upper.write(MARGIN + 1, 0, "value", palette.strong)
        stakes = _draw_stakes(canvas.part(0, rows - lower, canvas.width, lower), subject, x)
        dotted = exact_key(subject, palette) or stakes[2:]
        legends = [[*keys, ("  ", 0), *stakes], stakes[:2] + dotted, stakes[:2]]
    draw_track(canvas, subject, x, places)
    return Drawn(places, in_a_row(subject), [legends[0] + subject.marks("@", palette), *legends])


def _draw_stakes(canvas: Canvas, subject: Subject, x: Array) -> list[Span]:
    """A bar for the least greedy stake, and a dot for each that is greedy on the exact Q."""
    palette, layer, mdp = canvas.palette, subject.layer, subject.mdp
    profile, ink = Profile.on(canvas, x, np.array([0, mdp.actions])), palette.colour(1)
    best = subject.exact or (layer if layer.tried is None else None)
    if best and not best.given:
        capitals, actions = np.nonzero(greedy_mask(best.q, TIE) & mdp.reachable[:, None])
        profile.dots(capitals, actions + 1.0, palette.text)
    greedy = greedy_mask(layer.q, TIE)
    if layer.given:
        stakes, name = layer.q @ np.arange(1.0, mdp.actions + 1), "mean stake"
    else:
        stakes, name = greedy.argmax(axis=1) + 1.0, "least greedy stake"
        name = "π's least stake" if layer.route_name == "π" else name
    profile.bars(
        np.where(mdp.reachable & (layer.given | ~np.isnan(layer.heat)), stakes, np.nan), ink
    )
    canvas.write(MARGIN + 1, 0, "stake", palette.strong)
    keys = [("⡇ ", ink), (name, palette.dim)]
    dots = [("  ⠂ ", palette.text), ("all exact ties", palette.dim)]
    return keys + dots * bool(best and not best.given)
