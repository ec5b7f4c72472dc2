"""What a loop has done in its world: its transitions, its episodes and its latest path."""

from collections import Counter, deque
from functools import lru_cache
from typing import Any

import numpy as np

from tuiplay.scripts.steps import Key, Outcome, key_of
from tuiplay.simulation.curve import Curve

RESET = object()
"""Stands for the action in the log, before the first observation of an episode."""
TRAIL = 200
MOST_TRANSITIONS = 200_000

keyed = lru_cache(maxsize=2**16)(key_of)


class Journal:
    def __init__(self) -> None:
        self.log: list[Any] = []
        """An action, then what `step` returned, and so on. A step costs only adding to it."""
        self.count = 0
        self.transitions = Counter[tuple[Key, Key, float, Key]]()
        self.starts, self.ends, self.actions = set[Key](), set[Key](), set[Key]()
        self.countable = True
        """Whether observations recur, so that they can be states."""
        self.observation: Any = None
        self.under_way = 0
        """Steps of the present episode."""
        self._path = deque[Any](maxlen=TRAIL)
        self._ended: tuple[Any, ...] = ()
        self._raw = Counter[tuple[Any, ...]]()
        self._return, self._curve = 0.0, Curve()
        self._returns, self._lengths = list[float](), list[int]()

    def reset(self, observation: Any) -> None:
        self.log += RESET, (observation, 0.0, False)

    def step(self, action: Key, outcome: Outcome) -> None:
        self.log += action, outcome

    def stand_at(self, state: Key) -> None:
        """For a world that is told its state at each step."""
        self.digest()
        self.observation = state

    def digest(self) -> None:
        """Empty the log. Whatever is done for each step here is done in C."""
        if not self.log:
            return
        actions, (seen, rewards, over, *_) = self.log[::2], zip(*self.log[1::2], strict=False)
        self.log.clear()
        if self.countable:
            self._raw.update(zip((self.observation, *seen), actions, rewards, seen, over))  # noqa: B905
        else:
            self.actions.update(keyed(each) for each in set(actions) if each is not RESET)
        begin, size, self.observation = 0, len(actions), seen[-1]
        actions.append(RESET)
        while begin <= size:
            end = actions.index(RESET, begin)
            self._path += seen[max(0, begin - 1, end - TRAIL) : end]
            self.count, self.under_way = self.count + end - begin, self.under_way + end - begin
            self._return += sum(rewards[begin:end])
            if end < size or over[-1]:
                self.end_episode()
            begin = end + 1

    def end_episode(self) -> None:
        if self.under_way:
            self._returns.append(self._return)
            self._lengths.append(self.under_way)
            self._ended, self._return, self.under_way = tuple(self._path), 0.0, 0
        self._path.clear()

    def gather(self) -> None:
        """Bring the public counts up to date."""
        self.digest()
        for (state, action, reward, following, over), times in self._raw.items():
            after = keyed(following)
            self.countable &= all(type(x) is not float or x.is_integer() for x in after)
            if action is RESET:
                self.starts.add(after)
                continue
            self.actions.add(keyed(action))
            if before := keyed(state):
                self.transitions[before, keyed(action), float(reward), after] += times
            if over:
                self.ends.add(after)
        self._raw.clear()
        self.countable &= len(self.transitions) < MOST_TRANSITIONS
        if not self.countable:
            self.transitions.clear()

    @property
    def episodes(self) -> int:
        return self._curve.episodes + len(self._returns)

    @property
    def path(self) -> list[Key]:
        """Between two episodes it lingers on the one that has ended."""
        return [keyed(each) for each in (self._path if self.under_way else self._ended)]

    @property
    def curve(self) -> Curve:
        if self._returns:
            rows = np.zeros((len(self._curve.sums), len(self._returns)))
            rows[:2] = self._returns, self._lengths
            self._curve, self._returns, self._lengths = self._curve.extended(rows), [], []
        return self._curve
