"""Drawing a world that is not a grid: one row for each state, with a chip for each action."""

from typing import NamedTuple

import numpy as np
from rich.cells import cell_len

from tuiplay.engine.routes import greedy_mask
from tuiplay.engine.world import World
from tuiplay.render import words
from tuiplay.render.canvas import Canvas
from tuiplay.render.grid.cells import in_sight
from tuiplay.render.layer import LEVELS, Layer, Scene
from tuiplay.render.palette import BOLD, blend
from tuiplay.simulation.taxi import names_in

FIGURES = 6
"""The room for a number."""


class Rows(NamedTuple):
    states: tuple[int, ...]
    """The state on each line of the canvas; −1 for the headings."""
    above: bool = False
    below: bool = False
    """Whether there is more that way, out of sight."""

    def state_at(self, x: int, y: int) -> int | None:
        return self.states[y] if 0 <= y < len(self.states) and self.states[y] >= 0 else None


def draw_table(
    canvas: Canvas,
    world: World,
    layer: Layer,
    frame: Scene | None = None,
    cursor: int | None = None,
    steady: bool = False,
) -> Rows:
    """A `steady` table stays at the start: following a fast agent would make it unreadable."""
    palette, mdp = canvas.palette, frame.phase.mdp if frame else world.mdp
    states = np.flatnonzero(mdp.reachable)
    position = frame.path[-1] if frame and frame.path else mdp.usual_start
    if frame and not mdp.reachable[position]:
        position = frame.path[max(0, len(frame.path) - 2)]
    layer = layer if layer.heat.ndim > 1 else layer.for_table(mdp.reachable, mdp.available)
    sample = np.concatenate([states[:100], states[-100:]]).tolist()
    called = names_in(world).state_name
    name_width = min(canvas.width // 3, max(cell_len(called(s)) for s in sample))
    left = name_width + 3 + (FIGURES + 1) * (layer.numbers is not None)
    drawn = list[int]()
    if layer.numbers is not None and canvas.height > 1:
        of_state, of_action = layer.headings
        canvas.part(0, 0, left - 1, 1).right(0, [(of_state, palette.dim)])
        canvas.write(left + 1, 0, f"{of_action} by action", palette.dim)
        drawn.append(-1)
    longest = max(cell_len(name) for names in world.action_names[:200] for name in names)
    room = max(1, canvas.width - left)
    across = max(1, min(mdp.actions, room // (min(longest, 24) + FIGURES + 2)))
    chip, lines = min(room // across, longest + 24), -(-mdp.actions // across)
    figures = FIGURES - (chip < longest + FIGURES + 3)  # A digit gives way before a name does.
    followed = mdp.usual_start if steady else position
    focus = int(np.searchsorted(states, followed if cursor is None else cursor))
    first = in_sight(focus, len(states), max(1, (canvas.height - len(drawn)) // lines)).start
    if (-(-mdp.action_counts[states] // across)).sum() + len(drawn) <= canvas.height:
        first = 0
    shown, on_route = states[first : first + canvas.height].tolist(), layer.on_route
    names = words.told_apart([*map(called, shown)], name_width)
    levels, greedy = layer.levels(layer.heat[shown]), greedy_mask(layer.q[shown], layer.tolerance)
    tried = np.ones_like(greedy) if layer.tried is None else layer.tried[shown] > 0
    papers = np.array([*palette.tints(LEVELS), palette.surface])[levels]
    inks = np.where(tried, palette.on_heat | BOLD * greedy, palette.dim)
    values = layer.listing[shown]
    for row, (state, name) in enumerate(zip(shown, names, strict=True)):
        y, count = len(drawn), int(mdp.action_counts[state])
        if y >= canvas.height:
            break
        drawn += [state] * -(-count // across)
        heading = canvas.part(0, y, left - 1, 1)
        heading.write(2, 0, name, palette.route if state in on_route else palette.text)
        if layer.numbers is not None:
            heading.right(0, [(layer.text(layer.numbers[state], FIGURES), palette.strong)])
        if state == cursor:
            heading.paper[:] = blend(palette.surface, palette.accent, 0.3)
            heading.write(0, 0, "▸", palette.text)
        elif frame and (credit := frame.credit.get(state, 0)) > 0.02:
            heading.paper[:] = blend(palette.paper, palette.glow_paper, round(0.9 * credit, 1))
        if frame and frame.path and state == position:
            heading.write(0, 0, "@", palette.paper | BOLD, palette.text)
        actions = [world.action_name(state, k) for k in range(min(count, across * canvas.height))]
        for k, action in enumerate(words.told_apart(actions, chip - figures - 3)):
            ink, paper = inks.item(row, k), papers.item(row, k)
            label = ("▸" if ink & BOLD else " ") + action + " "
            text = layer.text(values.item(row, k), figures) if tried.item(row, k) else "·"
            if frame and frame.fall == (state, k):
                ink, paper, text = palette.paper | BOLD, palette.danger, "fell"
            label += text.rjust(chip - 1 - cell_len(label))
            canvas.write(left + k % across * chip, y + k // across, label, ink, paper)
    below = len(drawn) > canvas.height or drawn[-1:] != [states[-1]]
    return Rows(tuple(drawn[: canvas.height]), first > 0, below)
