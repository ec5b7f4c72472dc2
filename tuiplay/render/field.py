"""A continuous world over two of its axes: a learner's values or policy, its path and its tiles.

On any other axis, the slice goes through the present point.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from tuiplay.engine.features.linear import linear_parts
from tuiplay.engine.features.sets import FeatureSet, features_of
from tuiplay.engine.routes import greedy_mask, over_actions
from tuiplay.engine.storage import Array
from tuiplay.engine.world import World
from tuiplay.render import words
from tuiplay.render.canvas import Canvas, Span, first_that_fits
from tuiplay.render.dots import draw_dots, joined
from tuiplay.render.layer import LEVELS
from tuiplay.render.legend import scale_of
from tuiplay.render.palette import BOLD, Palette, blend
from tuiplay.render.subject import Drawn, Room, Subject, nowhere
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.places import along_axes, mesh_side, nearest

ROOM = Room(156, 22, 10)
MOST_TERMS = 150_000
"""With many features, a chart is coarser: it sums no more terms than this."""
GLOWS, SLICES = 4, 24
LEAST_WIDTH, FULL_WIDTH = 20, 42
"""Of a chart: to be drawn beside a scene, and for a second to be drawn."""


@dataclass(frozen=True)
class Field:
    across: int = 0
    up: int = 1
    as_cost: bool = False
    """Whether values are shown without their minus sign, as the cost-to-go."""


def draw_space(
    canvas: Canvas,
    subject: Subject,
    field: Field,
    scene: Callable[[Canvas, Subject], None] | None = None,
) -> Drawn:
    """The scene, the chart that the view is about and the other one: as many as have room."""
    world, frame, places = subject.world, subject.frame, nowhere(canvas)
    count = 1 + (canvas.width >= FULL_WIDTH * (2 + bool(scene))) if frame else 0
    left = 0
    if scene and canvas.height >= 5 and canvas.width >= 14 + LEAST_WIDTH * count:
        left = round(canvas.width * (1, 0.42, 0.32)[count])
        scene(canvas.part(1, 0, left - 2, canvas.height), subject)
    here, side = np.mean(world.ranges, axis=1), mesh_side(world)
    if frame:
        here = frame.trail[-1] if subject.cursor is None else world.points[subject.cursor]
    keys, width = [], (canvas.width - left) // max(1, count)
    kinds = (False, True) if subject.shows == "values" else (True, False)
    for k, policy in enumerate(kinds[: max(count, not scene)]):
        x = left + k * (width + 1)
        part = canvas.part(x, 0, width - count, canvas.height)
        chart = _draw_axes(part, world, field, _title(subject, field, policy))
        if frame and chart.width > 1 and chart.height:
            keys += [_draw_chart(chart, subject, frame, field, here, policy)]
            x, y = x + part.width - chart.width, int(part.height > chart.height + 1)
            points = _points(world, field, here, chart.width, chart.height)
            places[y : y + chart.height, x : x + chart.width] = nearest(world, points)
    order = nearest(world, _points(world, field, here, side, side if world.box[1:] else 1))
    return Drawn(places, order, _legends(subject, keys, False in kinds[:count], canvas.palette))


def _title(subject: Subject, field: Field, policy: bool) -> str:
    if not subject.frame:
        return ""
    if policy:
        return "likeliest action" if subject.layer.by_state else "greedy action"
    return "cost-to-go" if field.as_cost else subject.layer.caption


def _legends(
    subject: Subject, keys: Sequence[list[Span]], glowing: bool, palette: Palette
) -> list[list[Span]]:
    if not (keys and subject.frame):
        return []
    both = [span for key in keys for span in (("   ", 0), *key)][1:]
    lit = {"tiles": "active tiles", "groups": "its group"}.get(subject.frame.settings.features)
    glow = [("  █", palette.glow_paper), (f" {lit}", palette.dim)] * bool(lit and glowing)
    path = [("  @ now  ⠔⠉ path", palette.dim)]
    cut = [("  a slice through the marked point", palette.dim)] * (len(subject.world.box) > 2)
    rests: tuple[list[Span], ...] = [*glow, *path, *cut], [*glow, *path], glow, []
    return [[*both, *rest] for rest in rests] + [keys[0], keys[0][1:]]


def _draw_axes(canvas: Canvas, world: World, field: Field, title: str) -> Canvas:
    """Returns the room inside them."""
    palette, across = canvas.palette, world.box[field.across]
    name, low, high = world.box[field.up] if world.box[1:] else ("", np.nan, np.nan)
    top, rows = int(canvas.height >= 6), canvas.height - 1 - (canvas.height >= 6)
    ticks = {0: high, rows - 1: low} | ({rows // 2: (low + high) / 2} if rows > 6 else {})
    labels = {y: _tick(each) for y, each in ticks.items() if name}
    margin = max(map(len, ["", *labels.values()])) + 1
    for y, label in labels.items():
        canvas.write(margin - 1 - len(label), top + y, label, palette.dim)
    foot = canvas.part(margin, canvas.height - 1, canvas.width, 1)
    ends = _tick(across.low), _tick(across.high)
    forms = [[(each, palette.dim)] for each in (f"{across.name} →", across.name)]
    between = foot.part(len(ends[0]) + 1, 0, foot.width - len("".join(ends)) - 2, 1)
    between.centre(0, named := first_that_fits(forms, between.width))
    names = f"↑ {name}" * bool(name) + f" → {across.name}" * (not named)
    if len(names) > canvas.width and not named:  # What is across matters more than its ends.
        names = f"↑ {name}" * bool(name)
        last = canvas.part(0, canvas.height - 1, canvas.width, 1)
        last.right(0, first_that_fits(forms, last.width))
    else:
        foot.write(0, 0, ends[0], palette.dim)
        foot.right(0, [(ends[1], palette.dim)])
    if top:
        end = canvas.write(0, 0, names, palette.dim)
        canvas.right(0, first_that_fits([[(title, palette.strong)]], canvas.width - end - 1))
    chart = canvas.part(margin, top, canvas.width, rows)
    chart.paper[:] = palette.surface
    return chart


def _tick(amount: float) -> str:
    return words.plain(float(f"{amount:.2g}" if abs(amount) < 1 else f"{amount:.3g}"))


def _points(world: World, field: Field, here: Sequence[float] | Array, *size: int) -> Array:
    """(rows, columns, axes): the middles of so many columns and rows, from the top left."""
    points = np.tile(np.asarray(here, float), (size[1], size[0], 1))
    x, y = ((np.arange(count) + 0.5) / count for count in size)
    for axis, shares in ((field.across, x), (field.up, y[::-1, None]))[: len(world.box)]:
        low, high = world.ranges[axis]
        points[..., axis] = low + shares * (high - low)
    return points


@lru_cache(maxsize=8)
def _rows(
    features: FeatureSet, field: Field, here: tuple[float, ...], *size: int
) -> Sequence[Array]:
    return features.at(_points(features.world, field, here, *size).reshape(-1, len(here)))


def _draw_chart(
    chart: Canvas, subject: Subject, frame: Frame, field: Field, here: Array, policy: bool
) -> list[Span]:
    """Two points to a cell. Returns the key."""
    palette, world = chart.palette, subject.world
    features, full = features_of(world, frame.settings), (chart.width, 2 * chart.height)
    coarser = max(1.0, (full[0] * full[1] * features.active / MOST_TERMS) ** 0.5)
    size, through = [max(2, int(count / coarser)) for count in full], here
    if coarser > 1 and not features.binary:  # So is the slice: earlier frames' rows serve again.
        spacing = np.ptp(world.ranges, axis=1) / SLICES
        through = np.rint(here / spacing) * spacing
    rest = tuple(0 if k in (field.across, field.up) else at for k, at in enumerate(through))
    index, x = _rows(features, field, rest, *size)
    parts = linear_parts(frame.agent.agent)
    q = parts["Q"].at(index, x)
    if policy:
        if subject.layer.given:  # In a continuous world, that is the same everywhere.
            q = np.broadcast_to(frame.setup.given_policy[0], q.shape)
        levels, tints, key = _actions(q, world, palette)
    else:
        v = parts["V"].at(index, x)[:, 0] if subject.layer.by_state else over_actions(np.maximum, q)
        layer = replace(subject.layer, heat=-v if field.as_cost else v)
        levels, tints = layer.levels(layer.heat), palette.vivid_tints(LEVELS)
        key = [(_title(subject, field, False) + " ", palette.dim), *scale_of(layer, palette, tints)]
    glow = np.zeros(len(levels), int)
    if features.binary and not policy:
        glow = np.ceil((index == features.at(here[None])[0]).mean(axis=1) * GLOWS).astype(int)
        if (glow > 0).mean() > 0.4:  # Large tiles would hide the values: keep where most overlap.
            glow = np.where(glow == GLOWS, GLOWS // 2, 0)
    shades = [
        [blend(tint, palette.glow_paper, 0.9 * k / GLOWS) for k in range(GLOWS + 1)]
        for tint in (*tints, palette.surface)
    ]
    columns, rows = (np.arange(a) * b // a for a, b in zip(full, size, strict=True))
    pixels = np.array(shades)[levels, glow].reshape(size[::-1])[rows][:, columns]
    upper, lower = pixels[::2], pixels[1::2]
    chart.cells[:] = np.stack([np.where(upper == lower, ord(" "), ord("▀")), upper, lower], axis=-1)
    _draw_path(chart, subject, frame, field, here)
    return key


def _actions(q: Array, world: World, palette: Palette) -> tuple[Array, list[int], list[Span]]:
    best, names = greedy_mask(q), world.action_names[0]
    # Of three pushes, the middle one is none, and grey.
    inks = [*map(palette.colour, (0, 5, 2) if len(names) == 3 else (0, 2, 1, 3, 4, 5))]
    tints = [blend(palette.surface, inks[k % len(inks)], 0.45) for k in range(len(names))]
    tied = over_actions(np.add, best.astype(int)) > 1
    named = [*zip(names, tints, strict=True), *[("tie", palette.surface)] * bool(tied.any())]
    key = [span for name, tint in named for span in ((" █", tint), (f" {name}", palette.dim))]
    return np.where(tied, -1, best.argmax(axis=1)), tints, [("", 0), *key]


def _draw_path(chart: Canvas, subject: Subject, frame: Frame, field: Field, here: Array) -> None:
    palette, shares = chart.palette, along_axes(subject.world, np.vstack([frame.trail, here]))
    shares = np.nan_to_num(shares)
    x = shares[:, field.across] * (2 * chart.width - 1)
    y = (1 - shares[:, field.up] if shares[0, 1:].size else x * 0 + 0.5) * (4 * chart.height - 1)
    # In a small chart, a long path would hide all else.
    recent = slice(-1 - max(12, chart.glyph.size // (4 if len(here) <= 2 else 24)), -1)
    draw_dots(chart, *joined(x[recent], y[recent], 1.0), palette.on_heat)
    marks = [(-2, "@", palette.text)] + [(-1, "+", palette.accent)] * (subject.cursor is not None)
    for k, glyph, paper in marks:
        chart.write(round(x[k]) // 2, round(y[k]) // 4, glyph, palette.paper | BOLD, paper)


def draw_push(row: Canvas, subject: Subject) -> None:
    """The latest action, of a few that go from left to right."""
    if not (subject.frame and len(subject.frame.trail) > 1):
        return
    names, action = subject.world.action_names[0], subject.frame.latest[0]
    text = "◂◂ " * (action == 0) + names[action] + " ▸▸" * (action == len(names) - 1)
    row.centre(0, [(text, row.palette.accent | BOLD)])
