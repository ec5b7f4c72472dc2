"""Values that are weighted sums of features, and are read and written like a table's."""

from dataclasses import field
from typing import Any

import numpy as np

from tuiplay.engine.core.declarations import derived
from tuiplay.engine.storage import Array, Fixed, Table, Vector, array, part_names
from tuiplay.records import mutable

WHOLE = int | np.integer
TERMS_AT_ONCE = 2**15
"""So many stay in the processor's cache."""
FIRST_NAME = 2**19
"""From here up, S is no row of features but a name, which `Path.name` has given."""
NAME, ROW, RING, SPAN = range(4)
"""The latest point's name and row; the first of the rows that are used in turn, and how many."""
EXPIRED = "the state is too old"


class Row(np.ndarray):
    """`Q[S]`, which is worked out afresh, yet lets `Q[S][A] += step` reach the weights."""

    source: Any = None

    def __setitem__(self, A: Any, value: Any) -> None:
        if not self.source:
            return super().__setitem__(A, value)
        values, S = self.source
        values[S, A] = value
        self.flags.writeable = True
        values.write_row(S, self.data)
        self.flags.writeable = False

    def __array_wrap__(self, values: Any, context: Any = None, scalar: bool = False) -> Any:
        return values[()] if scalar else np.asarray(values)


@mutable
class Linear:
    """Q(S, A) = w[·, A] · x(S)

    Assigning to it takes a semi-gradient step, so `Q[S, A] += α δ` is w ← w + α δ x(S).
    """

    w: Table[float] = field(default=None, metadata={"weights": True})  # type: ignore[arg-type]
    first: Vector[float] = derived()
    """Each column of w at the start."""
    index: Vector[int] = derived()
    x: Vector[float] = derived()
    """The active features of each state in turn, and their values unless those are all 1."""
    active: int = derived()
    unrolled: Fixed[int] = derived()
    binary: Fixed[bool] = derived()
    scale: float = derived()
    columns: int = derived()
    width: Fixed[int] = derived()
    offered: Vector[int] = derived()
    """How many actions each state offers, if `width` is 0."""

    dimensions: Fixed[int] = derived()
    """How many numbers pick out a value."""
    named: Fixed[bool] = derived()
    latest: Vector[int] = derived()

    def row(self, S: int) -> int:
        """That of its features."""
        if not self.named or S < FIRST_NAME:
            return S
        latest = self.latest
        age = latest[NAME] - S
        if not 0 <= age < latest[SPAN]:
            raise IndexError(EXPIRED)
        row = latest[ROW] - age
        return row if row >= latest[RING] else row + latest[SPAN]

    def count(self) -> int:
        """How many features are active in a state."""
        return self.unrolled if self.unrolled else self.active

    def value(self, S: int, A: int) -> float:
        # Four sums take turns, so that the processor need not wait for one long chain.
        a = b = c = d = -0.0
        count, w, index, x, binary = self.count(), self.w, self.index, self.x, self.binary
        first = (self.row(S) if self.named else S) * count
        for k in range(count):
            weight = w[index[first + k], A]
            a, b, c, d = b, c, d, a + (weight if binary else weight * x[first + k])
        return (a + b) + (c + d)

    def add(self, S: int, A: int, step: float) -> None:
        """w ← w + step × x(S), shared among the tilings."""
        count, step = self.count(), step * self.scale
        first = (self.row(S) if self.named else S) * count
        for k in range(count):
            change = step if self.binary else step * self.x[first + k]
            self.w[self.index[first + k], A] += change

    def assign(self, S: int, A: int, value: float) -> None:
        if self.unrolled == 1:  # As in a table, to the bit.
            self.w[self.index[self.row(S) if self.named else S], A] = value
        else:
            self.add(S, A, value - self.value(S, A))

    def get(self, key: Any) -> float:
        return self.value(key[0], key[1])

    def put(self, key: Any, value: float) -> None:
        self.assign(key[0], key[1], value)

    def write_row(self, S: int, values: Any) -> None:
        for A in range(self.columns):
            values[A] = self.value(S, A) if self.width or self.offered[S] > A else -np.inf

    def begin(self) -> None:
        for i in range(len(self.first)):
            for A in range(self.columns):
                if self.w[i, A] != self.first[i]:
                    self.w[i, A] = self.first[i]

    def leave(self, rows: Vector[float], row: int) -> None:
        """Copy the weights into that row, if there is one."""
        features = len(self.first) - 1
        for i in range(features if row * features * self.columns < len(rows) else 0):
            for A in range(self.columns):
                rows[(row * features + i) * self.columns + A] = self.w[i, A]

    # Compiled code calls `get` and `put` for these two, and has none of the rest.

    def __getitem__(self, key: Any) -> Any:
        if type(key) is tuple and isinstance(key[0], WHOLE) and isinstance(key[1], WHOLE):
            return self.get(key)
        S, *rest = key if type(key) is tuple else (key,)
        if not isinstance(S, WHOLE):
            return np.broadcast_to(values := self.table(S), values.shape)[(slice(None), *rest)]
        row = np.empty(self.columns).view(Row)
        self.write_row(int(S), row.data)
        row.flags.writeable, row.source = False, (self, S)
        return row[tuple(rest)] if rest else row

    def __setitem__(self, key: Any, value: float) -> None:
        parts = key if type(key) is tuple else (key,)
        if len(parts) != self.dimensions or not all(isinstance(each, WHOLE) for each in parts):
            self.__iadd__()
        self.put(key, value)

    def __iadd__(self, *_: object) -> Any:
        raise ValueError("with features, values change one at a time, as in Q[S, A] += step")

    __isub__ = __imul__ = __iadd__

    def __len__(self) -> int:
        return len(self.index) // self.active

    def __array__(self, dtype: Any = None, copy: Any = None) -> Array:
        return self.table(slice(None))

    def table(self, states: Any) -> Array:
        if self.named and np.asarray(states).dtype.kind in "iu":
            states = np.vectorize(self.row, [int])(states)
        index, x = (array(each).reshape(len(self), -1)[states] for each in (self.index, self.x))
        values = self.at(index, x)
        if not self.width:
            values[np.arange(self.columns) >= array(self.offered)[states][..., None]] = -np.inf
        return values

    def at(self, index: Array, x: Array) -> Array:
        """The values for these rows of features."""
        return weighted_sums(array(self.w), index, x)

    def gain(self, S: int) -> float:
        """How far the value of S moves in a step of 1."""
        x = array(self.x).reshape(len(self), -1)
        return 1.0 if self.binary else float((x[self.row(S)] ** 2).sum())

    @property
    def weights(self) -> Array:
        """A copy: (features, actions)."""
        return np.array(self.w)[:-1]


@mutable
class LinearV(Linear):
    """V(S) = w · x(S)"""

    def get(self, key: Any) -> float:
        return self.value(key, 0)

    def put(self, key: Any, value: float) -> None:
        self.assign(key, 0, value)

    def __getitem__(self, key: Any) -> Any:
        return self.get(key) if isinstance(key, WHOLE) else self.table(key)

    def table(self, states: Any) -> Array:
        return Linear.table(self, states)[..., 0]

    @property
    def weights(self) -> Array:
        return np.array(self.w)[:-1, 0]


def linear_parts(agent: Any) -> dict[str, Linear]:
    parts = {name: getattr(agent, name) for name in part_names(agent)}
    return {name: each for name, each in parts.items() if isinstance(each, Linear)}


def weights_of(agent: Any) -> Linear | None:
    """What results call `w`: V if that is all that it learns, and otherwise Q."""
    return (agent.V if agent.only_v else agent.Q) if agent.approximating else None


def weighted_sums(w: Array, index: Array, x: Array) -> Array:
    """`Linear.value` of every action, for rows of features."""
    # Actions come first here, so that NumPy's inner loops are the long ones.
    total, negated = np.zeros((w.shape[1], *index.shape[:-1])), np.ascontiguousarray(-w.T)
    index, x = np.moveaxis(index, -1, 0), np.moveaxis(x, -1, 0)
    block = 1 + TERMS_AT_ONCE // max(1, total.size)
    with np.errstate(all="ignore"):
        for k in range(0, len(index), block):
            terms = negated.take(index[k : k + block], 1)
            if x.size:
                terms *= np.ascontiguousarray(x[k : k + block])
            # NumPy subtracts in order. It adds in any, so rounding would vary with the rows asked.
            terms[:, 0] = total - terms[:, 0]
            total = np.subtract.reduce(terms, axis=1)
    return np.ascontiguousarray(np.moveaxis(total, 0, -1))
