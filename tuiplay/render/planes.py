"""States laid out by two of their numbers, as the book charts blackjack and the car lots.

Each `Face` is one thing to know about every state. As many as fit are drawn, a state to a cell or,
where that is too large, two to a cell.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from tuiplay.engine.storage import Array
from tuiplay.render.canvas import Canvas
from tuiplay.render.faces import Face, Policy, faces_of, legends_of
from tuiplay.render.palette import BOLD, DEFAULT, blend
from tuiplay.render.subject import Drawn, Subject, nowhere

WIDEST = 6


@dataclass(frozen=True)
class Planes:
    states: Array
    """(panels, rows, columns); −1 where there is none."""
    panels: Sequence[Sequence[str]]
    """The names of each, from the longest."""
    rows: Sequence[str]
    columns: Sequence[str]
    axes: str
    wordless: bool = True
    """Whether tints alone will do, if there is no room for letters or numbers."""
    smooth: bool = False
    """Whether the numbers where labelled rows and columns cross can stand for the rest."""

    @property
    def margin(self) -> int:
        return max(map(len, self.rows)) + 1


class Fit(NamedTuple):
    faces: int
    across: int
    cell: int
    halved: bool
    lines: int
    """Of states, in each chart."""


def draw_planes(canvas: Canvas, subject: Subject, planes: Planes, policy: Policy) -> Drawn | None:
    faces = faces_of(subject, policy, canvas.palette)
    if not (fit := next(_fits(canvas, planes, faces), None)):
        return None
    order, faces = np.hstack([*planes.states]), faces[: fit.faces]
    planes = _in_sight(canvas, subject, planes, fit)
    panels, _, columns = planes.states.shape
    charts, wide = panels * fit.across, fit.cell * columns
    gap = min(3, (canvas.width - planes.margin - charts * wide) // max(1, charts - 1))
    left = planes.margin + (canvas.width - planes.margin - charts * (wide + gap) + gap) // 2
    top = (canvas.height - -(-fit.faces // fit.across) * (fit.lines + 2)) // 2
    places = nowhere(canvas)
    for k in range(fit.faces * panels):
        face, states = faces[k // panels], planes.states[k % panels]
        x, y = left + k % charts * (wide + gap), top + k // charts * (fit.lines + 2)
        _draw_heading(canvas.part(x, y, wide, 1), face, planes.panels, k % panels)
        _draw_columns(canvas.part(x, y + fit.lines + 1, wide, 1), planes.columns, fit.cell)
        if x == left:
            _draw_rows(canvas.part(0, y + 1, left - 1, fit.lines), planes.rows, fit.halved)
        chart = canvas.part(x, y + 1, wide, fit.lines)
        shown = (_draw_halves if fit.halved else _draw_cells)(
            chart, subject, face, states, fit.cell
        )
        if planes.smooth and not fit.halved and fit.cell < face.least:
            _draw_spots(chart, face, planes, states, fit.cell)
        places[y + 1 : y + 1 + fit.lines, x : x + wide] = shown.repeat(fit.cell, axis=1)
    return Drawn(places, order, legends_of(subject, faces, planes.axes, fit.halved, canvas.palette))


def _fits(canvas: Canvas, planes: Planes, faces: Sequence[Face]) -> Iterator[Fit]:
    """From the best. The second face is worth halving the cells for, and only then do rows go."""
    panels, rows, columns = planes.states.shape

    def ways(count: int, halved: bool, scrolled: bool = False) -> list[Fit]:
        found, needed = [], -(-rows // (1 + halved))
        for across in (each for each in range(1, count + 1) if count % each == 0):
            charts = across * panels
            cell = (canvas.width - planes.margin - charts + 1) // (charts * columns)
            lines = min(needed, canvas.height // (count // across) - 2)
            worded = not halved and cell >= faces[0].least
            enough = worded or (planes.wordless and cell > 0 and (halved or faces[0].shaded))
            if enough and lines >= (min(2, needed) if scrolled else needed):
                cell = min(cell, 1 + lines // 8 if halved else max(f.widest for f in faces[:count]))
                found.append(Fit(count, across, min(cell, WIDEST), halved, lines))
        return sorted(found, key=lambda fit: (-fit.cell, -fit.across))

    for count in range(len(faces), 1, -1):
        # A third face must not cost the first its numbers. What is printed may have no colour, so
        # there each face needs its own.
        least = max(face.least for face in faces[: count if canvas.palette.paper == DEFAULT else 1])
        yield from (
            fit for fit in ways(count, False) if count == 2 or planes.smooth or fit.cell >= least
        )
    yield from ways(min(2, len(faces)), True) if faces[1:] else ()
    for scrolled in (False, True):
        for halved in (scrolled, not scrolled):
            yield from ways(1, halved, scrolled)


def _in_sight(canvas: Canvas, subject: Subject, planes: Planes, fit: Fit) -> Planes:
    """If rows must go, those stay that hold the cursor, or where most has happened."""
    states, rows, count = planes.states, [*planes.rows], fit.lines * (1 + fit.halved)
    if count > len(rows):  # An odd row has the top line to itself.
        states = np.pad(states, ((0, 0), (1, 0), (0, 0)), constant_values=-1)
        return replace(planes, states=states, rows=["", *rows])
    tried, first = subject.layer.tried, 0
    if tried is not None and count < len(rows):
        acted = (tried[states].sum(axis=3) * (states >= 0)).sum(axis=(0, 2))
        first = int(np.convolve(acted, np.ones(count), "valid").argmax())
    for focus in np.nonzero(states == subject.cursor)[1].tolist():
        first = min(max(first, focus - count + 1), focus)
    for more, y, glyph in ((first, 0, "▴"), (first + count < len(rows), canvas.height - 1, "▾")):
        canvas.write(0, y, glyph * bool(more), canvas.palette.accent | BOLD)
    return replace(
        planes, states=states[:, first : first + count], rows=rows[first : first + count]
    )


def _draw_heading(row: Canvas, face: Face, panels: Sequence[Sequence[str]], panel: int) -> None:
    """A panel's name matters more than the face's, but that must still tell what is exact.
    All panels are named in the same way."""
    forms = [(a, names) for names in zip(*panels, strict=True) for a in (face.title, face.brief)]
    fitting = (f for f in forms if len(f"{f[0]} {max(f[1], key=len)}".strip()) <= row.width)
    title, names = next(fitting, forms[-1])
    title += " " * bool(title and names[panel])
    row.centre(0, [(title, row.palette.strong), (names[panel], row.palette.dim)])


def _draw_rows(margin: Canvas, labels: Sequence[str], halved: bool) -> None:
    if halved:
        labels = [upper or lower for upper, lower in zip(labels[::2], labels[1::2], strict=True)]
    for y, label in enumerate(labels):
        margin.right(y, [(label, margin.palette.dim)])


def _draw_columns(row: Canvas, labels: Sequence[str], cell: int) -> None:
    """The last label, and each other that stands clear of its neighbours."""
    starts = [k * cell + (cell - len(label) + 1) // 2 for k, label in enumerate(labels)]
    free, last = 0, min(starts[-1], row.width - len(labels[-1]))
    for x, label in zip(starts[:-1], labels, strict=False):
        if label and free <= max(0, x) < last - len(label):
            free = row.write(max(0, x), 0, label, row.palette.dim) + 1
    row.write(last, 0, labels[-1], row.palette.dim)


def _papers(chart: Canvas, subject: Subject, face: Face, states: Array, halved: bool) -> Array:
    """Each state's tint, with the marks of a learner on its own faces."""
    palette = chart.palette
    tints = np.array([*face.tints(halved), palette.surface])
    papers = np.where(states >= 0, tints[face.levels[states]], palette.paper)
    for state, strength in subject.scene.credit.items() if face.live else ():
        for at in zip(*np.nonzero(states == state), strict=True):
            papers[at] = blend(int(papers[at]), palette.glow_paper, round(0.4 + 0.6 * strength, 1))
    papers[states == _marked(subject, face)] = palette.text
    return papers


def _marked(subject: Subject, face: Face) -> int | None:
    return subject.position if subject.cursor is None and face.live else subject.cursor


def _draw_cells(chart: Canvas, subject: Subject, face: Face, states: Array, cell: int) -> Array:
    palette, marked = chart.palette, _marked(subject, face)
    chart.paper[:] = _papers(chart, subject, face, states, False).repeat(cell, axis=1)
    y, x = np.nonzero((states >= 0) & ((cell >= face.least) | ~face.known[states]))
    listed = states[y, x]
    texts = [face.text(state, cell) if face.known[state] else "·" for state in listed.tolist()]
    inks = np.where(face.known[listed], palette.on_heat, palette.dim)
    inks = np.where(listed == marked, palette.paper | BOLD, inks)
    end = cell - 1 if face.shaded or cell == 2 else cell // 2
    chart.write_all(x * cell + end, y, texts, inks, -1)
    if subject.cursor is None:
        for row, column in zip(*np.nonzero(states == marked), strict=True):
            under = chart.cells[row, column * cell : (column + 1) * cell]
            under[:, 0], under[cell // 2, :2] = ord(" "), (ord("@"), palette.paper | BOLD)
    return states


def _draw_halves(chart: Canvas, subject: Subject, face: Face, states: Array, cell: int) -> Array:
    """The higher of two states is the block, so that the shape shows without colour too."""
    papers, count = _papers(chart, subject, face, states, True), len(face.tints(True))
    level = np.where(states >= 0, face.levels[states], -2)
    level = np.where(states == _marked(subject, face), count, level)
    upper = level[::2] >= level[1::2]
    ink, paper = (np.where(upper, papers[a::2], papers[1 - a :: 2]) for a in (0, 1))
    solid = np.where(2 * level[::2] >= count, ord("█"), ord(" "))
    glyph = np.where(ink == paper, solid, np.where(upper, ord("▀"), ord("▄")))
    chart.cells[:] = np.stack([glyph, ink, paper], axis=-1).repeat(cell, axis=1)
    return np.where((states[::2] < 0) | (level[1::2] == count), states[1::2], states[::2])


def _draw_spots(chart: Canvas, face: Face, planes: Planes, states: Array, cell: int) -> None:
    for y in (k for k, label in enumerate(planes.rows) if label):
        for column in (k for k, label in enumerate(planes.columns) if label):
            if face.known[state := states[y, column]]:
                text = face.text(state, 5)
                x = min(
                    max(0, column * cell + (cell - len(text) + 1) // 2), chart.width - len(text)
                )
                chart.write(
                    x, y, text, chart.palette.on_heat, face.tints(False)[face.levels[state]]
                )
