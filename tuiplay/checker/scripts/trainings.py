"""Sorting a recording into trainings: which tables hold action values, and from which episodes."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice
from operator import itemgetter

import numpy as np

from tuiplay.checker.code import Line
from tuiplay.checker.scripts.history import History, Learned
from tuiplay.checker.scripts.layout import find_layout
from tuiplay.checker.scripts.recording import Move, Track
from tuiplay.checker.scripts.source import Source
from tuiplay.records import readonly
from tuiplay.scripts.steps import Key
from tuiplay.scripts.variables import short_name

MOST_PLACED = 30_000
"""So many changes are enough to tell how a table is indexed."""
VALUES = r"^_*q|_q\d?$|_q_|val|table"
OTHERS = (
    r"^_*[nezc]$|count|visit|trace|elig|polic|^pi$|model|return|sum|reward|prob|hist|old|prev|best"
)
"""Names only settle which table is tried first."""


@readonly
class Candidate:
    """A table, or Double Q's two, with the moves that it may have learned from."""

    moves: list[Move]
    tables: list[Learned]
    source: Source
    writers: frozenset[Line | None]
    """The lines that write to it."""
    reshaped: bool = False

    @cached_property
    def lines(self) -> frozenset[Line]:
        return frozenset().union(*{move.lines for move in self.moves})

    def writer(self, step: int) -> Line | None:
        """The line that wrote to it after that step, or that should have."""
        changed = [
            t
            for table in self.tables
            for t in (table.changes if table.shape else dict(table.updates))
        ]
        ran = self.moves[min(changed, key=lambda t: (abs(t - step), -t))].lines
        return self.source.writer(ran, [name for table in self.tables for name in table.names])

    def history(self) -> History | None:
        """None if its entries are not those of the states and actions."""
        changed = sorted(chain(*(t.updates[:MOST_PLACED] for t in self.tables)), key=itemgetter(0))
        if not changed or len(changed[0][1]) < 2:
            return None
        layout = find_layout(self.moves, changed, self.tables[0].shape)
        return History(self.moves, self.tables, layout, self.source) if layout else None

    def parts(self) -> Iterator["Candidate"]:
        """It in rows, if it is flat, or else what it stacks: Double Q's two, or one for a run."""
        table = self.tables[0]
        keys = {key for _, key in table.updates}
        if {*map(len, keys)} == {1}:
            actions = {move.action for move in self.moves}
            with suppress(KeyError, TypeError, ValueError):
                in_rows = [_in_rows(each, actions) for each in self.tables]
                yield replace(self, tables=in_rows, reshaped=True)
        for axis in (
            (0, -1, -2) if len(self.tables) == 1 and min(map(len, keys), default=0) > 2 else ()
        ):
            layers = sorted({key[axis] for key in keys}, key=str)
            if len(layers) == 2 or (axis == 0 and len(layers) == 1):
                yield replace(self, tables=[_layer(table, axis, each) for each in layers])


def trainings(
    moves: Sequence[Move], tracks: Sequence[Track], source: Source
) -> Iterator[list[Candidate]]:
    """For each, the tables that changed during it, the likeliest to be its values first."""
    episodes = {
        track: found
        for track in tracks
        if (found := {moves[t].episode for t in track.changes if t < len(moves)})
    }
    left = sorted(episodes, key=_unlikeliness)
    groups = []
    while left:
        group = [track for track in left if episodes[track] & episodes[left[0]]]
        # Traces may be made anew for each episode, also for those in which no value changes.
        helpers = {name for track in group[1:] for name in track.names} - {*group[0].names}
        left = [
            t
            for t in left
            if t not in group and not (helpers.issuperset(t.names) and len(episodes[t]) == 1)
        ]
        groups += [group] * (_unlikeliness(group[0])[0] < 1)
    for group in sorted(groups, key=lambda group: min(episodes[group[0]])):
        others = set[int]().union(*(episodes[each[0]] for each in groups if each is not group))
        pairs = [[group[0], other] for other in group[1:3] if _take_turns(group[0], other)]
        yield [
            _candidate(moves, each, others, source)
            for each in pairs[:1] or [[t] for t in group[:4]]
        ]


def suggests_values(name: str) -> int:
    """1 if it is a name for action values, −1 if for something else, and 0 if for either."""
    name = short_name(name).lower()
    return bool(re.search(VALUES, name)) - bool(re.search(OTHERS, name))


def _unlikeliness(track: Track) -> tuple[float, bool, int]:
    named: float = max(map(suggests_values, track.names))
    if all(len(changes[0][0]) == 1 for changes in islice(track.changes.values(), 1)):
        named = min(named, -0.5 if named >= 0 else -0.25)  # A flat one is more often a log.
    whole = all(v % 1 == 0 for each in list(track.changes.values())[:200] for _, v in each)
    return -named, whole, -len(track.changes)


def _take_turns(one: Track, other: Track) -> bool:
    """Whether they are alike, and each step changes only one of them."""
    if one.table.shape != other.table.shape or _unlikeliness(one)[:2] != _unlikeliness(other)[:2]:
        return False
    these, those = ({t for t, _ in _learned(each, None).updates} for each in (one, other))
    fewer, more = sorted(map(len, (these, those)))
    return len(these & those) <= 0.3 * fewer and more < 4 * fewer


def _candidate(
    moves: Sequence[Move], tracks: list[Track], others: set[int], source: Source
) -> Candidate:
    """Leaves out the episodes that it only played."""
    steps = [t for track in tracks for t in track.changes if t < len(moves)]
    names = {short_name(name) for track in tracks for name in track.names}
    sites = {moves[t].site for t in steps}
    writers = {source.writer(lines, names) for lines in {moves[t].lines for t in steps}}
    since = min(track.since for track in tracks)
    learning = {moves[t].episode for t in steps} | {
        move.episode
        for move in moves[since:]
        if move.site in sites and move.episode not in others and not writers.isdisjoint(move.lines)
    }
    until = min(len(moves), *(track.wiped or len(moves) for track in tracks))
    kept = [t for t in range(since, until) if moves[t].episode in learning]
    number = {t: k for k, t in enumerate(kept)}
    chosen = [moves[t] for t in kept]
    for k, move in enumerate(chosen[:-1]):
        if not move.last and move.episode != chosen[k + 1].episode:
            chosen[k] = replace(move, last=True)
    return Candidate(
        chosen, [_learned(track, number) for track in tracks], source, frozenset(writers)
    )


def _learned(track: Track, number: dict[int, int] | None) -> Learned:
    changes = (
        track.changes
        if number is None
        else {number[t]: each for t, each in track.changes.items() if t in number}
    )
    table = track.table.values
    rows = table.values() if isinstance(table, dict) else table if isinstance(table, list) else ()
    dict_rows = isinstance(next(iter(rows), None), dict)
    return Learned([*map(short_name, track.names)], track.table.first, changes, dict_rows)


def _layer(table: Learned, axis: int, layer: int) -> Learned:
    def rest(key: tuple[int, ...]) -> tuple[int, ...]:
        return key[:axis] + key[axis:][1:]

    if table.shape:
        first = np.take(table.first, layer, axis)
    else:
        first = {rest(key): value for key, value in table.first.items() if key[axis] == layer}
    changes = {
        t: [(rest(k), v) for k, v in each if k[axis] == layer] for t, each in table.changes.items()
    }
    return Learned(table.names, first, {t: each for t, each in changes.items() if each})


def _in_rows(table: Learned, actions: set[Key]) -> Learned:
    """For `Q[S * actions + A]`, and for a key that is text and ends in the action."""
    spelled = {str(action): action for (action,) in actions}

    def split(key: Key) -> Key:
        if not isinstance(key[0], str):
            return tuple(divmod(key[0], max(spelled.values()) + 1))
        *state, action = re.findall(r"-?[\w.]+", key[0].replace("_", " "))
        return " ".join(state), spelled[action]

    if table.shape:
        first = table.first.reshape(-1, max(spelled.values()) + 1)
    else:
        first = {split(key): value for key, value in table.first.items()}
    changes = {t: [(split(key), v) for key, v in each] for t, each in table.changes.items()}
    return Learned(table.names, first, changes)
