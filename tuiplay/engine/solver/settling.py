"""Applying one step millions of times, by leaping once its effect only repeats."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tuiplay.engine.solver.chains import NoExactValue
from tuiplay.engine.storage import Array

ROUNDING = 1e-14
"""The relative error that a step may make."""


@dataclass
class Repetition:
    """`step` backs up a (figures, states) array, and returns the new one with a note.

    Figures may come to rest, drift for ever, or cycle while they drift. In each case a block of
    steps adds what the block before it did, discounted. A backup is convex, so if that holds at
    both ends of a leap then it holds in between.
    """

    step: Callable[[Array], tuple[Array, Any]]
    x: Array
    gammas: list[float]
    """The discount of each figure."""
    budget: int
    """Calls of `step`, after which it gives up."""
    notes: deque[Any] = field(default_factory=lambda: deque(maxlen=0))
    """Of the latest steps."""

    def run(self, steps: int) -> Array:
        self._left, self._walked, self._size = steps, 0, np.zeros(self.x.shape)
        self._rate = np.log(np.maximum(self.gammas, 1e-300))[:, None]
        while self._left:
            start = self.x
            if (block := self._find_block()) and self._left >= 3 * block:
                self._leap(block, self.x - start)
        return self.x

    def _find_block(self) -> int:
        """Walk on, until a step does what the first did. A long block averages rounding away."""
        shortest, start = 2 + self._walked // 8, self.x
        self._size = np.maximum(self._size, np.abs(start))
        if self._walked > start.shape[1]:  # All news has spread, so a tiny figure is only noise.
            self._size = np.maximum(self._size, 1e-3 * self._size.max(axis=1, keepdims=True))
        first = self._step(start)[0] - start
        row, state = np.unravel_index(np.abs(first).argmax(), first.shape)
        self._walk(min(shortest, self._left))
        for block in range(shortest, shortest + min(shortest, self._left)):
            ahead, note = self._step(self.x)
            # One entry is enough to rule most blocks out.
            off = ahead[row, state] - self.x[row, state]
            off -= first[row, state] * self.gammas[row] ** block
            if abs(off) <= ROUNDING * block * max(self._size[row, state], abs(ahead[row, state])):
                expected = self.x + first * np.exp(self._rate * block)
                if self._same(ahead, expected, block).all():
                    return block
            self._take(ahead, note)
        return 0

    def _leap(self, block: int, gain: Array) -> None:
        origin, gain = self.x, np.where(self._same(self.x, self.x - gain, block), 0.0, gain)

        def after(blocks: int) -> Array:
            rate = np.minimum(self._rate * block, -1e-300)
            total = np.exp(rate) * np.expm1(rate * blocks) / np.expm1(rate)
            return np.asarray(origin + gain * np.where(self._rate, total, blocks))

        self._walk(block)
        blocks = 1 + self._left // block if self._same(self.x, after(1), block).all() else 0
        while blocks > 2 and gain.any():
            x = after(blocks - 1)
            for _ in range(block):
                x = self._step(x)[0]
            if self._same(x, after(blocks), block).all():
                break
            blocks //= 2  # A best action changes on the way.
        if blocks > 2:
            self.x, self._left = after(blocks), self._left - (blocks - 1) * block
            room = self.notes.maxlen or 0
            self.notes.extend(list(self.notes)[-block:] * min(blocks - 1, 1 + room // block))

    def _same(self, a: Array, b: Array, steps: int) -> Array:
        return np.asarray(np.abs(a - b) <= ROUNDING * steps * np.maximum(self._size, np.abs(a)))

    def _walk(self, steps: int) -> None:
        for _ in range(steps):
            self._take(*self._step(self.x))

    def _take(self, x: Array, note: Any) -> None:
        self.x, self._left, self._walked = x, self._left - 1, self._walked + 1
        self.notes.append(note)

    def _step(self, x: Array) -> tuple[Array, Any]:
        self.budget -= 1
        if self.budget < 0:
            raise NoExactValue(
                f"the values are still changing after {self._walked:,} steps, "
                "and going on would take too long: use a shorter horizon"
            )
        return self.step(x)
