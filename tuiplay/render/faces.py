"""What a chart of states can show of each: its action or its number, as a tint and as text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tuiplay.engine.routes import greedy_mask
from tuiplay.engine.storage import Array
from tuiplay.render import words
from tuiplay.render.canvas import Span
from tuiplay.render.layer import LEVELS, Layer
from tuiplay.render.legend import scale_of
from tuiplay.render.palette import Palette, blend
from tuiplay.render.subject import Subject


@dataclass(frozen=True)
class Policy:
    """How a world's actions are shown. They are of a few kinds, in order from faint to strong."""

    signs: Sequence[str]
    key: Callable[[Sequence[int], bool], list[Span]]
    """From the kinds' tints, and whether cells are halved, so that no signs show."""
    first: Array | int = 0
    """The kind of each state's action 0."""
    idle: int = 0
    """The kind from which tints grow both ways, where signs are there to tell which."""


@dataclass(frozen=True)
class Face:
    title: str
    brief: str
    live: bool
    """Whether the agent is marked on it."""
    shaded: bool
    """Whether it is of numbers, and not of actions."""
    known: Array
    levels: Array
    """Each state's tint; −1 for none."""
    tints: Callable[[bool], Sequence[int]]
    """Given whether cells are halved, as is `key`."""
    text: Callable[[int, int], str]
    """For a state, in so many columns."""
    least: int
    widest: int
    key: Callable[[bool], list[Span]]


def faces_of(subject: Subject, policy: Policy, palette: Palette) -> list[Face]:
    """From the one that the view is about."""
    layer, exact = subject.layer, subject.exact
    if exact:
        scaled = np.concatenate([layer.heat, exact.heat])
        layer, exact = replace(layer, scaled=scaled), replace(exact, scaled=scaled)
    layers = [(layer, "")] + ([(exact, "exact")] if exact else [])
    numbers = [_numbers(each, brief, subject, palette) for each, brief in layers]
    if subject.shows in ("visits", "error"):
        return numbers
    if layer.given:  # It is the values that are in question.
        return [*numbers, _actions(layer, "", policy, palette)]
    if subject.frame and subject.frame.setup.algorithm.predicts:  # Its actions are not π's.
        greedy = _actions(layer, "", policy, palette)
        return [*numbers, replace(greedy, title="greedy policy", brief="greedy")]
    if subject.shows == "values" and layer.tried is not None:
        return numbers
    actions = [_actions(each, brief, policy, palette) for each, brief in layers]
    return actions + numbers if subject.shows == "policy" else numbers + actions


def legends_of(
    subject: Subject, faces: Sequence[Face], axes: str, halved: bool, palette: Palette
) -> list[list[Span]]:
    first, *others = ([*face.key(halved), ("  ", 0)] for face in faces if face.live)
    keys, named = [*first, *(span for key in others for span in key)], (axes, palette.dim)
    marks = [("  · untried", palette.dim)] * (not faces[0].known[subject.mdp.reachable].all())
    marks += subject.marks("▀" if halved else "@", palette)
    exact = subject.exact if not all(face.live for face in faces) else None
    terms = [(f"exact {exact.note}  ", palette.text)] if exact and exact.note else []
    score = _agreement(subject, exact, palette) if exact and not faces[0].shaded else []
    return [
        [*keys, *terms, *score, named, *marks],
        [*keys, *terms, *score, named],
        [*first, *terms, *score, named],
        [*first, *terms, named],
        [*first, *terms],
        first[:-1],
        first[1:-1] * faces[0].shaded,
    ]


def _agreement(subject: Subject, exact: Layer, palette: Palette) -> list[Span]:
    layer, choosing = subject.layer, subject.mdp.reachable & (subject.mdp.action_counts > 1)
    wrong = greedy_mask(layer.q, layer.tolerance) & ~greedy_mask(exact.q, exact.tolerance)
    right = choosing & ~wrong.any(axis=1) & ~np.isnan(layer.heat)
    return [(f"{right.sum()} of {choosing.sum()} agree  ", palette.strong)]


def _numbers(layer: Layer, brief: str, subject: Subject, palette: Palette) -> Face:
    numbers = layer.heat if layer.numbers is None else layer.numbers
    levels, tints = layer.levels(layer.heat), palette.vivid_tints(LEVELS)
    small = not layer.whole and not (np.abs(numbers) >= 9.9).any()

    def text(state: int, cell: int) -> str:
        # In three columns, a minus sign has to stand in for the blank between two numbers.
        amount = float(numbers[state])
        width = cell - 1 + (cell == 3 and amount < 0)
        return words.number(amount, 2, width) if small else layer.text(amount, width)

    key = [
        (f"{layer.caption or 'V'}{layer.tinting} ", palette.dim),
        *scale_of(layer, palette, tints),
    ]
    title = {"visits": "visits", "error": "error"}.get(subject.shows, "values")
    return Face(
        f"{brief} {title}".strip(),
        brief or "V" * (title == "values"),
        not brief,
        True,
        ~np.isnan(numbers),
        levels,
        lambda _: tints,
        text,
        3 if small else 4,
        6,
        lambda _: key,
    )


def _actions(layer: Layer, brief: str, policy: Policy, palette: Palette) -> Face:
    greedy, count = greedy_mask(layer.q, layer.tolerance), len(policy.signs)
    known, tied = ~np.isnan(layer.heat) | layer.given, greedy.sum(axis=1) > 1
    kinds = policy.first + greedy.argmax(axis=1)
    tie = [("  █", palette.surface), (" tie", palette.dim)] * bool((known & tied).any())

    def tints(halved: bool) -> list[int]:
        steps = np.arange(count) - policy.idle
        if halved:  # One ramp, with a leap on each side of the idle kind to show its border.
            shares = np.interp(ramp := steps + 2 * np.sign(steps), ramp[[0, -1]], [0.22, 1])
        else:
            shares = 0.1 * (steps != 0) + 0.45 * abs(steps) / max(1, *abs(steps))
        inks = (palette.colour(0 if halved or step >= 0 else 2) for step in steps)
        return [blend(palette.surface, *each) for each in zip(inks, shares.tolist(), strict=True)]

    return Face(
        f"{brief} {'given ' * layer.given}policy".strip(),
        brief or "π",
        not brief,
        False,
        known,
        np.where(known & ~tied, kinds, -1),
        tints,
        lambda state, _: "+" if tied[state] else policy.signs[kinds[state]],
        max(len(sign) + (len(sign) > 1 and sign.isdigit()) for sign in policy.signs),
        3,
        lambda halved: policy.key(tints(halved), halved) + tie * halved,
    )


def named_actions(names: Sequence[str], palette: Palette) -> Policy:
    """Actions go by their initials if those differ, or else by their numbers."""
    signs = [name[:1].upper() for name in names]
    signs = signs if len(set(signs)) == len(signs) else [*map(str, range(len(signs)))]

    def key(tints: Sequence[int], halved: bool) -> list[Span]:
        spans = list[Span]()
        for sign, name, tint in zip(signs, names, tints, strict=True):
            mark = ("█", tint) if halved else (sign, palette.strong)
            spans += [("  " * bool(spans), 0), mark, (" " + name, palette.dim)] * (sign != name)
        return spans

    return Policy(signs, key)
