"""A world from a table in Gymnasium's form."""

from array import array
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np

from tuiplay.engine.world import World
from tuiplay.worlds.fields import brief
from tuiplay.worlds.models.model import Model
from tuiplay.worlds.tables import END, require_size

LISTS = list, tuple, np.ndarray
FORM = "(probability, next state, reward, done)"


def from_table(P: Any, start: Any = 0, **settings: Any) -> World:
    """A world from P[s][a] = [(probability, next state, reward, done), …], in dicts or lists.

    `start` is a state, a probability for each state, or a dict of states and probabilities.
    `settings`, such as gamma or max_steps, become the world's defaults. `features` may also be a
    row of numbers for each state, and `weights` then gives theirs at the start.

    >>> from_table({"home": {"stay": [(1.0, "home", 0, False)], "go": [(1.0, "away", 1, True)]}})
    """
    rows = {state: _entries(row, f"P[{state!r}]") for state, row in _entries(P, "P").items()}
    if not any(rows.values()):
        raise ValueError(f"P is empty: P[state][action] must list {FORM}")
    require_size(len(rows), max(map(len, rows.values())))
    states = _ordered(rows)
    # One order for all states, so that a column of Q means one action wherever it can.
    rank = {a: k for k, a in enumerate(_ordered({a: 0 for row in rows.values() for a in row}))}
    actions = [sorted(rows[state], key=rank.__getitem__) for state in states]
    reader = _Reader(states)
    for state, offered in zip(states, actions, strict=True):
        if all(isinstance(each, LISTS) and not len(each) for each in rows[state].values()):
            offered[:] = offered or [next(iter(rank))]
            rows[state] = {action: [(1.0, state, 0.0, True)] for action in offered}
        for action in offered:
            try:
                reader.add(rows[state][action])
            except ValueError as error:
                raise ValueError(f"P[{state!r}][{action!r}]: {error}") from None
    for end in list(reader.index)[len(states) :]:
        reader.add([(1.0, end, 0.0, True)])
        actions.append([next(iter(rank))])
    outcomes, probability, following, reward, ends = map(np.asarray, reader.columns)
    labels = [END if state is None else state for state in reader.index]
    model = Model(labels, actions, outcomes, probability, following, reward, ends > 0)
    return model.world("table", "P[{state!r}][{action!r}]", start, settings)


class _Reader:
    def __init__(self, states: list[Hashable]) -> None:
        self.index = {state: k for k, state in enumerate(states)}
        self._given, self._numbered = len(states), states == list(range(len(states)))
        self.columns: list[Any] = [array(kind) for kind in "ididb"]

    def add(self, listed: Any) -> None:
        if not isinstance(listed, LISTS):
            raise ValueError(f"expected a list of {FORM}, not {brief(listed)}")
        if not len(listed):
            raise ValueError("it has no outcomes: leave out an action that is not offered")
        outcomes, chances, followers, rewards, ends = self.columns
        outcomes.append(len(listed))
        for outcome in listed:
            try:
                chance, following, reward, done = outcome if len(outcome) > 3 else (*outcome, False)
                chances.append(chance)
                rewards.append(reward)
                ends.append((False, True).index(done))
                state = self.index.get(following, self._given)
            except (TypeError, ValueError, OverflowError):
                shown = brief(outcome if isinstance(outcome, LISTS) else listed)
                raise ValueError(f"expected a list of {FORM}, but found {shown}") from None
            if type(reward) is bool and type(done) is not bool:
                raise ValueError(f"the order is {FORM}, but found {brief(outcome)}")
            followers.append(state if state < self._given else self._end(following, done))

    def _end(self, state: Any, done: bool) -> int:
        """A state that is only arrived in needs no row. Among numbers, it takes one of the next."""
        state = _label(state)
        if isinstance(state, int) and str(state) in self.index:  # JSON makes text of every key.
            return self.index[str(state)]
        if not done:
            raise ValueError(f"the next state {brief(state)} is not in P, and done is false")
        if self._numbered and isinstance(state, int | float):
            if state not in range(self._given, 2 * self._given + 1):
                raise ValueError(f"the next state {state} is not in P: 0 to {self._given - 1}")
            for each in range(len(self.index), int(state)):
                self.index.setdefault(each, len(self.index))
        return self.index.setdefault(state, len(self.index))


def _entries(table: Any, where: str) -> dict[Hashable, Any]:
    if isinstance(table, Mapping):
        return {_label(key): value for key, value in table.items()}
    if not isinstance(table, LISTS):
        raise ValueError(
            f"{where} must be a dict or a list, as in P[state][action] = [{FORM}], "
            f"not {brief(table)}"
        )
    if (
        isinstance(table, np.ndarray)
        and table.dtype != object
        and table.shape[-1:] not in [(3,), (4,)]
    ):
        raise ValueError(f"{where} is an array of numbers: for those, use from_arrays(P, R)")
    return dict(enumerate(table))


def _label(key: Any) -> Any:
    if isinstance(key, tuple):
        return tuple(map(_label, key))
    return key.item() if isinstance(key, np.generic) else key


def _ordered(labels: Iterable[Any]) -> list[Any]:
    """Whole numbers from the least; anything else as it comes."""
    listed = list(labels)
    return sorted(listed) if all(isinstance(each, int) for each in listed) else listed
