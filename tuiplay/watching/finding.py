"""Which of a script's tables holds its action values, and how that is indexed.

The checker looks at a script after every step. A watched loop cannot afford that, so this goes by
names, and by which entries have changed between looks that may be far apart.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum
from itertools import islice, product
from typing import Any

import numpy as np

from tuiplay.scripts.steps import Key, shown
from tuiplay.scripts.tables import Table
from tuiplay.scripts.variables import Variables, short_name

VALUES = re.compile(r"^_?q|_q(\d|_|$)|value")
OTHERS = re.compile(
    r"^_?[cenpzr]\d?(_|$)|count|visit|trace|elig|model|polic|^pi$|prob|return|reward|sum|denom"
    r"|old|prev|last|best|target|true|star|opt|hist|log|grid|map|board|maze"
)
SAMPLE = 200
IN_ROWS = " in rows"


class Followed:
    """One table, as it was at the latest look."""

    def __init__(self, name: str, values: Any, step: int) -> None:
        self.name, self.table, self.found = name, Table(values), step
        self.changed: dict[Key, float] = {}
        self.before: dict[Key, float | None] = {}
        """What the latest look found changed, with the values that those entries had."""
        self.active = range(0)
        """The steps between the first and the latest look that found a change."""
        self.replaced = False
        self.since: tuple[int, Any] | None = None
        """What its observer had noted when this was first shown."""

    def get(self, entry: Key) -> float | None:
        if (value := self.changed.get(entry)) is not None:
            return value
        first = self.table.first
        try:
            return float(first.item(entry)) if self.table.shape else first.get(entry)
        except (IndexError, TypeError, ValueError):
            return None

    def look(self, step: int) -> bool:
        """False if it is no table after all."""
        if (changes := self.table.changes()) is None:
            return False
        if not self.table.shape:
            changes = [(_parted(entry), value) for entry, value in changes]
        self.before = {entry: self.get(entry) for entry, _ in changes}
        self.changed.update(changes)
        # A dict's new zeros are only the script looking something up.
        for entry in (k for k, value in changes if self.before[k] is None and not value):
            del self.before[entry]
        if self.before:
            self.active = range(self.active.start if self.active else step, step + 1)
        return True

    @property
    def label(self) -> str:
        name = self.name.partition(":")[2].removeprefix("self.").removesuffix(IN_ROWS)
        return re.sub(r"\.(\d)$", r"[\1]", name)

    @property
    def flat(self) -> bool:
        return self.name.endswith(IN_ROWS)

    @property
    def rank(self) -> int:
        """Positive if it is likely to hold action values, and negative if it is not."""
        if by_name := _rank_by_name(self.name):
            return by_name
        counts = all(v >= 0 and v % 1 == 0 for v in islice(self.changed.values(), SAMPLE))
        return -1 if counts else 0


def _rank_by_name(name: str) -> int:
    """One that could be either, as `q_maze` or `old_q` could, counts as neither."""
    name = short_name(re.sub(r"\.\d$", "", name)).lower()
    return bool(VALUES.search(name)) - bool(OTHERS.search(name))


def _parted(entry: Key) -> Key:
    """A state and an action that are joined in one string, as in "3|left"."""
    if len(entry) > 1 or not (entry and isinstance(entry[0], str)):
        return entry
    words = re.findall(r"-?[^\W_]+", entry[0])
    return tuple(int(word) if word.lstrip("-").isdecimal() else word for word in words)


class Tables:
    def __init__(self, env: Any, wanted: Any = None) -> None:
        """`wanted` is the name of the table, or the table itself."""
        self.wanted = wanted
        self.followed: dict[int, Followed] = {}
        self._refused: set[str] = set()
        self._views: dict[str, tuple[Any, dict[str, Any]]] = {}
        spaces = (getattr(env, f"{each}_space", None) for each in ("observation", "action"))
        self.states, self.actions = (int(getattr(space, "n", 0)) for space in spaces)

    def look(self, variables: Variables, step: int) -> None:
        found = variables.tables | variables.flat
        if isinstance(self.wanted, str):
            ends = f":{self.wanted}", f".{self.wanted}"
            found = {name: each for name, each in found.items() if name.endswith(ends)}
        elif self.wanted is not None:
            name = next((k for k, each in found.items() if each is self.wanted), ":table")
            found = {name: self.wanted}
        for whole, held in found.items():
            for name, values in self._in_rows(whole, held, whole in variables.flat).items():
                if id(values) not in self.followed and name not in self._refused:
                    self._add(name, values, step)
        for key, each in list(self.followed.items()):
            if not each.look(step):
                self._refused.add(self.followed.pop(key).name)

    def _in_rows(self, name: str, held: Any, flat: bool) -> dict[str, Any]:
        """An array may have its rows end to end, or stack Double Q's two tables."""
        if not isinstance(held, np.ndarray):
            return {} if flat else {name: held}
        if name not in self._views or self._views[name][0] is not held:
            views = {} if flat else {name: held}
            if held.shape == (2, self.states, self.actions):
                views = {f"{name}.{k}": held[k] for k in range(2)}
            elif flat and self.actions and held.size % self.actions == 0:
                views = {name + IN_ROWS: held.reshape(-1, self.actions)}
            self._views[name] = held, views
        return self._views[name][1]

    def _add(self, name: str, values: Any, step: int) -> None:
        if self.wanted is None and _rank_by_name(name) < 0:
            self._refused.add(name)
            return
        new = Followed(name, values, step)
        for key, old in list(self.followed.items()):
            if old.name == name:
                del self.followed[key]
                # `Q = Q + …` makes a new object, and so does a second training.
                alike = old.table.shape and old.table.shape == new.table.shape
                if alike and old.look(step) and (old.replaced or not old.active):
                    new, old.table.values, old.replaced = old, values, True
        self.followed[id(values)] = new

    def chosen(self) -> list[Followed]:
        """The likeliest, with its twin if two learn side by side."""
        named = self.wanted is not None
        fit = [t for t in self.followed.values() if named or t.rank + bool(t.active) > 0]
        fit.sort(key=lambda t: (t.rank, not t.flat, t.active.stop, t.found, t.name), reverse=True)
        if len(fit) > 1 and not named:
            a, b = fit[:2]
            shared = range(max(a.active.start, b.active.start), min(a.active.stop, b.active.stop))
            alike = a.rank == b.rank == 1 and a.table.shape == b.table.shape
            if alike and len(shared) > 1 and not (a.replaced or b.replaced):
                return sorted(fit[:2], key=lambda t: t.name)
        return fit[:1]


@dataclass(frozen=True)
class Indexing:
    row: Callable[[Key], Key] | None
    """From an observation. None where the script makes its states another way, as with bins."""
    columns: Mapping[Key, Key]
    """From what `step` is given."""
    action_first: bool = False

    def entry(self, row: Key, column: Key) -> Key:
        return column + row if self.action_first else row + column

    def split(self, entry: Key) -> tuple[Key, Key]:
        size = len(next(iter(self.columns.values())))
        return (entry[size:], entry[:size]) if self.action_first else (entry[:-size], entry[-size:])


def find_indexing(
    table: Followed, taken: Collection[tuple[Key, Key]], actions: set[Key], lists: Collection[Key]
) -> Indexing | None:
    """That which best accounts for the changes. `lists` may hold one of the script's actions."""
    moved = list(islice((k for k, v in reversed(table.changed.items()) if v), SAMPLE))
    states, shape, best, most = {state for state, _ in taken}, table.table.shape, None, 0.0
    namings = list(_columns(actions, lists))
    for row, columns, action_first in product(_rows(states), namings, (False, True)):
        indexing = Indexing(row, columns, action_first)
        entries = {indexing.entry(row(state), columns[action]) for state, action in taken}
        share = sum(entry in entries for entry in moved) / len(moved) if moved else 1
        if share > most and not (shape and any(table.get(each) is None for each in entries)):
            best, most = indexing, share
        if most == 1:
            break
    if table.flat:  # It is more often a log, so it must fit exactly.
        return best if most == 1 else None
    # Some rules move the actions that were not taken, too.
    if best and best.row:
        rows = set(map(best.row, states))
        if sum(best.split(entry)[0] in rows for entry in moved) >= 0.9 * len(moved):
            return best
    if not moved or not states.isdisjoint(moved):  # The latter is a table of states' values.
        return None
    for indexing in (Indexing(None, columns) for columns in namings):
        used = {indexing.split(entry)[1] for entry in moved}
        if used <= {*indexing.columns.values()}:
            return indexing
    return None


def _rows(states: set[Key]) -> Iterator[Callable[[Key], Key]]:
    if not states:
        return
    yield lambda state: state
    yield lambda state: (str(shown(state)),)
    sizes = {len(state) if all(type(x) is int for x in state) else 0 for state in states}
    for width in range(2, 33) if sizes in ({1}, {2}) else ():
        if sizes == {1}:
            yield lambda state, width=width: divmod(state[0], width)  # type: ignore[misc]
        elif width > max(state[1] for state in states):
            yield lambda state, width=width: (state[0] * width + state[1],)  # type: ignore[misc]


def _columns(actions: set[Key], lists: Collection[Key]) -> Iterator[dict[Key, Key]]:
    """The actions themselves, or else their places in a list."""
    if not actions or not all(actions):
        return
    yield {action: action for action in actions}
    size, (first, *_) = len(next(iter(actions))), next(iter(actions))
    if isinstance(first, Enum):
        lists = [tuple(type(first)), *lists]
    for listed in lists if size > 1 or type(first) is not int else ():
        places = {listed[k : k + size]: (k // size,) for k in range(0, len(listed), size)}
        if len(places) > 1 and actions <= places.keys():
            yield places
