"""Drawing a world whose observations are two or three numbers, as the book draws blackjack: the
first runs down, the second across, and each value of the third has a panel."""

from dataclasses import dataclass

import numpy as np

from tuiplay.engine.envs.stepped import SteppedWorld
from tuiplay.engine.routes import greedy_mask
from tuiplay.engine.world import World
from tuiplay.render.canvas import Canvas
from tuiplay.render.layer import LEVELS, Layer
from tuiplay.render.palette import BOLD
from tuiplay.simulation.frame import Frame

GAP, LABEL = 2, 3


@dataclass(frozen=True)
class Plane:
    places: dict[tuple[int, int], int]

    @property
    def states(self) -> tuple[int, ...]:
        return tuple(self.places.values())

    def state_at(self, x: int, y: int) -> int | None:
        return self.places.get((x, y))


def plane_shape(frame: Frame) -> tuple[int, ...]:
    """Empty unless it can be drawn so."""
    world = frame.setup.world
    ranges = world.source.ranges if isinstance(world, SteppedWorld) else ()
    return (*map(len, ranges), 1)[:3] if len(ranges) in (2, 3) else ()


def position_of(frame: Frame) -> int:
    """Where the agent is drawn: a state that only ends episodes has no place."""
    return next(state for state in reversed(frame.path) if frame.phase.mdp.reachable[state])


def neighbour(frame: Frame, state: int, down: int, right: int) -> int:
    """The next state that way which has been seen, if there is one."""
    shape, seen = plane_shape(frame), frame.phase.mdp.reachable
    places = np.arange(len(seen)).reshape(shape).transpose(0, 2, 1).reshape(shape[0], -1)
    (row,), (column,) = np.nonzero(places == state)
    line, at = (places[:, column], row) if down else (places[row], column)
    onward = line[at + 1 :] if down + right > 0 else line[:at][::-1]
    return int(next(iter(onward[seen[onward]]), state))


def action_letters(world: World) -> list[str]:
    """Their initials if those differ, or else their numbers."""
    initials = [name[:1].upper() for name in world.action_names[0]]
    return initials if len(set(initials)) == len(initials) else [*map(str, range(len(initials)))]


def action_key(world: World) -> str:
    """What the letters stand for."""
    names = zip(action_letters(world), world.action_names[0], strict=True)
    return "".join(f"  {letter} {name}" for letter, name in names if letter != name)


def draw_plane(canvas: Canvas, frame: Frame, layer: Layer, cursor: int | None) -> Plane | None:
    """Only the values that have been seen get room. None if they do not fit."""
    world, palette, seen = frame.setup.world, canvas.palette, frame.phase.mdp.reachable
    if not (shape := plane_shape(frame)) or layer.listed:
        return None
    assert isinstance(world, SteppedWorld)
    states, ranges = np.flatnonzero(seen), world.source.ranges
    numbers = np.unravel_index(states, shape)
    (down, row), (across, column), (panels, panel) = (np.unique(n, False, True) for n in numbers)
    cell = min(7, ((canvas.width - LABEL) // len(panels) - GAP) // len(across))
    if cell < (2 if layer.numbers is None else 5) or canvas.height < 4:
        return None
    span, lines = cell * len(across) + GAP, min(len(down), canvas.height - 2)
    left = LABEL + (canvas.width - LABEL - span * len(panels) + GAP) // 2
    # If rows must go, those stay where it has acted most.
    acted = np.bincount(row, frame.visits[states].sum(axis=1))
    first = int(np.convolve(acted, np.ones(lines), "valid").argmax())
    if cursor is not None and seen[cursor]:
        focus = int(row[np.searchsorted(states, cursor)])
        first = min(max(first, focus - lines + 1), focus)
    axes = world.axes or ("1st", "2nd", "3rd")
    for k, third in enumerate(panels.tolist()):
        heading = f"↓{axes[0]} →{axes[1]}" + (
            f" {axes[2]}={ranges[2][third]}" if ranges[2:] else ""
        )
        canvas.part(left + k * span, 0, span - GAP, 1).centre(0, [(heading, palette.dim)])
        for j, second in enumerate(across.tolist()):
            label = str(ranges[1][second]).center(cell)
            canvas.write(left + k * span + j * cell, 1, label, palette.dim)
    for y, value in enumerate(down[first : first + lines].tolist(), 2):
        canvas.part(0, y, left - 1, 1).right(0, [(str(ranges[0][value]), palette.dim)])
    for more, y, glyph in ((first, 1, "▴"), (first + lines < len(down), lines + 1, "▾")):
        canvas.write(canvas.width - 1, y, glyph * bool(more), palette.accent | BOLD)
    papers = np.array([*palette.tints(LEVELS), palette.surface])[layer.levels(layer.heat[states])]
    greedy, places = greedy_mask(layer.q[states]), dict[tuple[int, int], int]()
    letters = action_letters(world)
    position = position_of(frame)
    for k, state in enumerate(states.tolist()):
        if not first <= row[k] < first + lines:
            continue
        x, y = int(left + panel[k] * span + column[k] * cell), int(row[k] - first + 2)
        best = np.flatnonzero(greedy[k])
        text = letters[best[0]] if len(best) == 1 else "+"
        if layer.numbers is not None:
            text = layer.text(layer.numbers[state], cell - 1)
        text = text if frame.visits[state].any() else "·"
        ink, paper = palette.on_heat | BOLD * int(best[0] == 0), papers[k]
        if state in (position, cursor):
            ink, paper = palette.paper | BOLD, palette.accent if state == cursor else palette.text
        canvas.write(x, y, ("@" if state == position != cursor else text).center(cell), ink, paper)
        places |= {(x + dx, y): state for dx in range(cell)}
    return Plane(places)
