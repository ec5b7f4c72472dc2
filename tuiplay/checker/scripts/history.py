"""One training as arrays: its transitions, and every value of its table at every step."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial
from itertools import chain
from typing import Any

import numpy as np

from tuiplay.checker.code import Line
from tuiplay.checker.scripts.layout import Layout
from tuiplay.checker.scripts.recording import Move
from tuiplay.checker.scripts.source import Source
from tuiplay.engine.storage import Array
from tuiplay.records import readonly
from tuiplay.scripts.steps import Key
from tuiplay.scripts.tables import Change
from tuiplay.scripts.variables import short_name

NAMES = {
    "alpha": r"alpha|^lr|_lr$|learn.*rate|step_?size|^eta$|α",
    "gamma": r"gamma|discount|γ",
    "epsilon": r"(?<!st)eps|explor|e_greedy|greediness|ε",
    "lambda": r"lam|lmb|trace_decay|λ",
    "reward": r"^r\d?$|rew|^r_|_r$|pay",
    "start": r"init|optimis|^q_?0$|default",
    "temperature": r"temp|tau|τ",
}
"""What scripts call things. A name is only ever a hint of where to look, or of what was meant."""


@readonly
class Learned:
    """A table, with its changes by move."""

    names: list[str]
    first: Any
    """An array, or a dict by `Key`."""
    changes: dict[int, list[Change]]
    dict_rows: bool = False

    @property
    def shape(self) -> tuple[int, ...]:
        return getattr(self.first, "shape", ())

    @cached_property
    def updates(self) -> list[tuple[int, Key]]:
        """The changes that are not an entry's first appearance."""
        if self.shape:
            return [(step, key) for step, changes in self.changes.items() for key, _ in changes]
        since = dict.fromkeys(self.first, -1)
        every = ((step, key) for step, changes in self.changes.items() for key, _ in changes)
        return [(step, key) for step, key in every if since.setdefault(key, step) < step]


class History:
    """States and actions are numbered. State 0 is any that is unknown; its values are NaN."""

    def __init__(
        self, moves: Sequence[Move], tables: Sequence[Learned], layout: Layout, source: Source
    ) -> None:
        self.moves, self.tables, self.layout, self.source = moves, tables, layout, source
        keys = {key: 0 for table in tables for each in table.changes.values() for key, _ in each}
        pairs = {key: layout.split(key) for key in keys}
        self.states = list(
            dict.fromkeys(
                [(), *layout.states, *layout.next_states, *(s for s, _ in pairs.values())]
            )
        )
        self.actions = self._actions({action for _, action in pairs.values()})
        row, column = (
            {key: k for k, key in enumerate(each)} for each in (self.states, self.actions)
        )
        self.width, self.size = len(column), len(row) * len(column)
        self.S, self.S2 = (
            np.array([row[s] for s in each]) for each in (layout.states, layout.next_states)
        )
        self.A = np.array([column[action] for action in layout.actions])
        self.pair = self.S * self.width + self.A
        _, *outcomes = zip(*[move.outcome for move in moves], strict=True)
        self.R, self.terminated, self.truncated, self.one_flag = map(np.array, outcomes)
        self.last = np.array([move.last for move in moves])
        self.staged = np.array([move.staged for move in moves])
        self.step = np.arange(len(moves))
        self.episode = np.cumsum(self.last) - self.last
        self.begin = np.searchsorted(self.episode, self.episode)
        self.end = np.searchsorted(self.episode, self.episode, "right") - 1
        """The first and the last step of each step's episode."""
        self.A2 = np.where(self.step == self.end, -1, np.roll(self.A, -1))
        numbered = {key: row[s] * self.width + column[a] for key, (s, a) in pairs.items()}
        starts, changes = zip(*(self._numbered(table, numbered) for table in tables), strict=True)
        self.first = np.concatenate(starts)
        """Table k has the entries from k × size on."""
        every = np.concatenate([np.add(t, (0, k * self.size, 0)) for k, t in enumerate(changes)])
        self.changed_at, self.changed = every[:, :2].T.astype(int)
        self.changed_to = every[:, 2]
        self.learning = np.isin(self.episode, self.episode[self.changed_at])
        """An episode that changes nothing may only have been played."""
        moments = self.moment(self.changed, self.changed_at)
        order = np.argsort(moments, kind="stable")
        self._keys = np.append(-1, moments[order])
        self._values = np.append(0, self.changed_to[order])
        self.appeared = np.isnan(self.value(self.changed, self.changed_at)) & (len(tables) > 1)
        """The changes that may only be the making of one of Double Q's entries, at random."""
        self._before = cache(partial(_series, [move.before for move in moves]))

    def moment(self, entry: Array, step: Array) -> Array:
        return np.asarray(entry * (len(self.moves) + 1) + step)

    def value(self, entry: Array, step: Array) -> Array:
        """Of these entries, before the changes that followed these steps."""
        at = np.searchsorted(self._keys, self.moment(entry, step)) - 1
        return np.where(
            self._keys[at] >= self.moment(entry, 0 * step), self._values[at], self.first[entry]
        )

    def row(self, state: Array, step: Array, table: Any = 0) -> Array:
        start = table * self.size + state * self.width
        return self.value(start[:, None] + np.arange(self.width), step[:, None])

    def choices(self, tables: Iterable[int] = (0,), behind: int = 0) -> tuple[Array, Array]:
        """The values that each action may have been chosen by: after the last update, or before."""
        steps = self.step, np.maximum(self.step - 1, self.begin)
        S = np.roll(self.S, behind)
        now, earlier = (np.sum([self.row(S, step, k) for k in tables], 0) for step in steps)
        return now, earlier

    @cached_property
    def runs(self) -> Counter[Line]:
        """After how many steps each line ran."""
        runs = Counter[Line]()
        for lines, count in Counter(move.lines for move in self.moves).items():
            runs.update(dict.fromkeys(lines, count))
        return runs

    @cached_property
    def variables(self) -> dict[str, Array]:
        """The script's numbers after each step; NaN where it had none."""
        some = self.moves[:: 1 + len(self.moves) // 20]
        names = {
            name: 0 for move in some for name, value in move.after.items() if _is_number(value)
        }
        scopes = [move.after for move in self.moves]
        return {name: _series(scopes, name) for name in names}

    def called(self, meaning: str, before: bool = False) -> list[Array]:
        """The variables whose names suggest that meaning, after each step or before it."""
        names = (name for name in self.variables if _suggests(name, meaning))
        return [self._before(name) if before else self.variables[name] for name in names]

    @cached_property
    def earned(self) -> Array:
        """The episode's total reward, after each step."""
        total = np.cumsum(self.R)
        return np.asarray(total - (total - self.R)[self.begin])

    @cached_property
    def own_alphas(self) -> list[Array]:
        return [*self.called("alpha", before=True), *self.called("alpha")]

    @cached_property
    def _steady(self) -> list[float]:
        return _steady(self.variables.values())

    def constants(self, meaning: str) -> list[float]:
        """The values of those that never change."""
        return _steady(self.called(meaning))

    def fractions(self, meaning: str) -> list[float]:
        """All its constants from 0 to 1, the likeliest for that meaning first."""
        every = (
            *self.constants(meaning),
            *(self.source.discounts if meaning == "gamma" else ()),
            1.0,
            *self._steady,
            *map(float, self.source.numbers),
        )
        return [each for each in dict.fromkeys(every) if 0 <= each <= 1]

    def _actions(self, changed: set[Key]) -> list[Key]:
        table, found = self.tables[0], {*self.layout.actions, *changed}
        if table.shape and len(self.layout.actions[0]) == 1:
            found.update((a,) for a in range(table.shape[0 if self.layout.action_first else -1]))
        elif not table.shape:
            found.update(self.layout.split(key)[1] for key in table.first)
        return sorted(found, key=lambda key: [(isinstance(a, int) and a, str(a)) for a in key])

    def _numbered(self, table: Learned, numbered: dict[Key, int]) -> tuple[Array, Array]:
        """The values at the start, and a row (step, entry, value) for each change."""
        keys = [
            self.layout.entry(state, action) for state in self.states for action in self.actions
        ]
        first = np.array([_held(table.first, key) for key in keys])
        made = table.changes.values()
        every = [*chain.from_iterable(made)]
        steps = np.repeat([*table.changes], np.array([*map(len, made)], int))
        changes = np.array([steps, [numbered[k] for k, _ in every], [v for _, v in every]], float).T
        if not table.shape:
            changes = self._fill_in(first, changes)
        first[: self.width] = np.nan
        return first, changes

    def _fill_in(self, first: Array, changes: Array) -> Array:
        """An entry that a dict gains before its pair has been taken shows what entries start at."""
        step, entry = changes[:, 0], changes[:, 1].astype(int)
        taken = np.full(self.size, np.inf)
        np.minimum.at(taken, self.pair, self.step)
        new = np.zeros(len(entry), bool)
        new[np.unique(entry, return_index=True)[1]] = True
        new &= np.isnan(first[entry])
        made = new & (step < taken[entry])
        starts = np.unique(np.append(changes[made, 2], first[~np.isnan(first)]))
        first[entry[made]] = changes[made, 2]
        told = [*self.source.defaults, *self.constants("start"), 0.0]
        usual = told[0] if not len(starts) else starts[0] if len(starts) == 1 else np.nan
        missing = np.isnan(first).reshape(-1, self.width)
        if len(starts):  # A row that is made whole lacks only what its state does not offer.
            missing &= missing.all(1, keepdims=True)
        first[missing.ravel()] = usual
        first[entry[new & ~made]] = usual
        return np.asarray(changes[~(made | (new & (changes[:, 2] == usual)))])


@cache
def _suggests(name: str, meaning: str) -> bool:
    rest, count = re.subn(NAMES[meaning], "", short_name(name).lower())
    return count > 0 and not re.search(r"decay|min|final|end|max|start", rest)


def _held(table: Any, key: Key) -> float:
    if isinstance(table, dict):
        return float(table.get(key, np.nan))
    fits = len(key) == table.ndim and all(
        isinstance(i, int | float) and 0 <= i < size
        for i, size in zip(key, table.shape, strict=True)
    )
    return float(table[tuple(map(int, key))]) if fits else np.nan


def _is_number(value: Key) -> bool:
    return len(value) == 1 and type(value[0]) in (int, float) and abs(value[0]) < 1e300


def _series(scopes: list[dict[str, Key]], name: str) -> Array:
    with suppress(ValueError, OverflowError):  # Most are a number throughout, and this is quicker.
        numbers = [number for scope in scopes for (number,) in [scope.get(name, (np.nan,))]]
        if {*map(type, numbers)} <= {int, float}:
            series = np.array(numbers, float)
            return np.where(np.abs(series) < 1e300, series, np.nan)
    values = (scope.get(name, ()) for scope in scopes)
    return np.array([each[0] if _is_number(each) else np.nan for each in values], float)


def _steady(series: Any) -> list[float]:
    """After the last step, a sweep may already have the settings of its next training."""
    known = (each[:-1][~np.isnan(each[:-1])] for each in series)
    return [float(each[0]) for each in known if len(each) and (each == each[0]).all()]
