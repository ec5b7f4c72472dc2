"""Double Q-learning whose two tables are one. By its numbers that is plain Q-learning."""

import ast
import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable
from itertools import combinations
from typing import Any

import numpy as np

from tuiplay.checker.code import Line
from tuiplay.checker.scripts.recording import Recorder, Track
from tuiplay.checker.scripts.source import Source, root
from tuiplay.checker.scripts.structure import Flaw
from tuiplay.checker.scripts.trainings import suggests_values
from tuiplay.scripts.tables import is_table
from tuiplay.scripts.variables import short_name

MARKS = ("1", "2"), ("", "2"), ("0", "1"), ("a", "b"), ("one", "two"), ("first", "second")
"""How the names of the two differ, as in `Q1` and `Q2`."""
ADVICE = (
    "{} and {} are the very same numbers, so this is plain Q-learning. Make each table anew: `=`, "
    "`* 2` and a shallow copy only repeat one."
)


def one_for_two(recorder: Recorder, source: Source) -> Flaw | None:
    """If two tables that it uses as Double Q's are always kept in the same memory."""
    sharing = defaultdict[Hashable, list[str]](list)
    for track in (*recorder.tracks, *recorder.idle()):
        for name, values in _tables(track):
            sharing[_memory(values)].append(name)
    groups = {tuple(dict.fromkeys(names)) for names in sharing.values()}
    pairs = sorted({pair for names in groups for pair in combinations(names, 2)})
    # A name such as `chosen`, which stands now for one table and now for another, is neither.
    pairs = [(a, b) for a, b in pairs if all((a in names) == (b in names) for names in groups)]
    if not (pairs := [(a, b) for a, b in pairs if _holder(a) == _holder(b)]):
        return None
    within = frozenset[Line]().union(*{move.lines for move in recorder.moves if not move.last})
    for pair in pairs:
        if flaw := _meant_as_two(pair, within, recorder.ran, source):
            return flaw
    return None


def _meant_as_two(
    pair: tuple[str, str], within: Collection[Line], ran: Collection[Line], source: Source
) -> Flaw | None:
    names = [*map(short_name, pair)]
    nodes = [n for file, n in source.nodes if (file, getattr(n, "lineno", 0)) in within]
    used = {root(node) for node in nodes}
    written = {ast.unparse(n) for n in nodes if isinstance(getattr(n, "ctx", None), ast.Store)}
    mirrored = {re.sub(rf"\b{re.escape(names[0])}\[", f"{names[1]}[", each) for each in written}
    if not (_are_twins(*names) or len(mirrored) < len(written)):
        return None
    if not used.issuperset(names):  # They may be items, as in `Q[0]` and `Q[1]`.
        names = [short_name(_holder(pair[0]))]
        indexed = {root(node) for node in nodes if isinstance(node, ast.Subscript)}
        if names[0] not in indexed or suggests_values(names[0]) < 1:
            return None
    made = [
        (line, node)
        for file, node in source.nodes
        if isinstance(node, ast.Assign | ast.keyword)
        if (line := (file, node.lineno)) and not _bound(node).isdisjoint(names)
    ]
    # A script may have a switch that turns it into Q-learning on purpose.
    if any(line in within or source.conditional & {*ast.walk(node)} for line, node in made):
        return None
    if not (lines := [line for line, _ in made if line in ran]):
        return None
    ends = map(short_name, pair)
    shown = (f"`{each}`" if len(names) == 2 else f"`{names[0]}[{each}]`" for each in ends)
    return Flaw("one-table", ADVICE.format(*shown), max(lines))


def _tables(track: Track) -> Iterable[tuple[str, Any]]:
    """It by each of its names, or else the two that it holds."""
    values = track.table.values
    if isinstance(values, list) and len(values) == 2 and all(map(is_table, values)):
        return [(f"{name}.{k}", each) for name in track.names for k, each in enumerate(values)]
    return [(name, values) for name in track.names]


def _memory(table: Any) -> Hashable:
    """The same for a view of a whole array, and for a copy that shares the table's rows."""
    if isinstance(table, np.ndarray):
        return table.ctypes.data, table.shape, table.strides
    rows = table.values() if isinstance(table, dict) else table if isinstance(table, list) else ()
    first = next(iter(rows), None)
    return ("row", id(first)) if isinstance(first, dict | list | np.ndarray) else id(table)


def _holder(name: str) -> str:
    """The scope, the object or the list that has it."""
    return name[: -len(short_name(name)) - 1]


def _are_twins(*names: str) -> bool:
    return any(
        len({re.sub(rf"{mark}(?=_|$)|_", "", name.lower()) for name, mark in each}) == 1
        for marks in MARKS
        for each in (zip(names, marks, strict=True), zip(names[::-1], marks, strict=True))
    )


def _bound(node: ast.Assign | ast.keyword) -> set[str]:
    """The names to which it gives a whole new value."""
    if isinstance(node, ast.keyword):
        return {node.arg or ""}
    stored = (n for n in ast.walk(node) if isinstance(getattr(n, "ctx", None), ast.Store))
    return {root(each) for each in stored if not isinstance(each, ast.Subscript)}
