"""Drawing a world that is not a grid: one row for each state, with a chip for each action."""

from dataclasses import dataclass

import numpy as np
from rich.cells import cell_len, set_cell_size

from tuiplay.engine.routes import greedy_mask
from tuiplay.engine.world import World
from tuiplay.render.canvas import Canvas
from tuiplay.render.grid.cells import in_sight
from tuiplay.render.palette import BOLD, blend
from tuiplay.render.views import LEVELS, Layer
from tuiplay.simulation.frame import Frame


@dataclass(frozen=True)
class Rows:
    states: tuple[int, ...]
    """The state on each line of the canvas."""

    def state_at(self, x: int, y: int) -> int | None:
        return self.states[y] if 0 <= y < len(self.states) else None


def draw_table(
    canvas: Canvas,
    world: World,
    layer: Layer,
    frame: Frame | None = None,
    cursor: int | None = None,
    steady: bool = False,
) -> Rows:
    """A `steady` table stays at the start: following a fast agent would make it unreadable."""
    palette, mdp, states = canvas.palette, world.mdp, np.flatnonzero(world.mdp.reachable)
    position = frame.path[-1] if frame else mdp.usual_start
    if frame and not mdp.reachable[position]:
        position = frame.path[max(0, len(frame.path) - 2)]
    sample = states[:200].tolist()
    name_width = min(canvas.width // 3, max(cell_len(world.state_name(s)) for s in sample)) + 3
    name_width += 7 * (layer.numbers is not None)
    longest = max(cell_len(name) for names in world.action_names[:200] for name in names)
    room = max(1, canvas.width - name_width)
    across = max(1, min(mdp.actions, room // (min(longest, 12) + 8)))
    chip, lines = min(room // across, longest + 24), -(-mdp.actions // across)
    followed = mdp.usual_start if steady else position
    focus = int(np.searchsorted(states, followed if cursor is None else cursor))
    shown = in_sight(focus, len(states), max(1, canvas.height // lines))
    tints, drawn = palette.tints(LEVELS), list[int]()
    on_route = set(layer.drawn_route)
    for state in states[shown.start : shown.start + canvas.height].tolist():
        y, count = len(drawn), int(mdp.action_counts[state])
        if y >= canvas.height:
            break
        drawn += [state] * -(-count // across)
        heading = canvas.part(0, y, name_width - 1, 1)
        heading.spans(
            2, 0, [(world.state_name(state), palette.route if state in on_route else palette.text)]
        )
        if layer.numbers is not None:
            heading.right(0, [(" " + layer.text(layer.numbers[state], 6), palette.text | BOLD)])
        if state == cursor:
            heading.paper[:] = blend(palette.surface, palette.accent, 0.4)
            heading.write(0, 0, "▸", palette.text)
        elif frame and frame.credit.get(state, 0) > 0.02:
            heading.paper[:] = blend(
                palette.paper, palette.glow, round(0.4 * frame.credit[state], 1)
            )
        if frame and state == position:
            heading.write(0, 0, "@", palette.paper | BOLD, palette.text)
        q = layer.q[state, :count]
        values = (layer.q if layer.by_action is None else layer.by_action)[state, :count]
        greedy = greedy_mask(q, layer.tolerance)
        levels = layer.levels(
            np.full(count, layer.heat[state]) if layer.by_action is not None else q
        )
        for action in range(count):
            tried = layer.tried is None or layer.tried[state, action] > 0
            text = layer.text(values[action], 6) if tried else "·"
            name = set_cell_size(world.action_name(state, action), max(0, chip - 3 - len(text)))
            best = bool(greedy[action]) and tried
            paper = tints[levels[action]] if tried and levels[action] >= 0 else palette.surface
            ink = palette.on_heat | BOLD * best if tried else palette.dim
            if frame and frame.fall == (state, action):
                ink, paper, text = (
                    palette.paper | BOLD,
                    palette.danger,
                    "fell"[-len(text) :].rjust(len(text)),
                )
            x = name_width + action % across * chip
            canvas.write(
                x, y + action // across, f"{'▸' if best else ' '}{name} {text}", ink, paper
            )
    return Rows(tuple(drawn[: canvas.height]))
