"""Calling a user's `reset` and `step`, in any of their usual forms, and checking what they give."""

import random
import reprlib
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tuiplay.engine.envs.copies import Copy, Frozen, freeze
from tuiplay.engine.envs.observations import Ranges, Rows, key_of, place
from tuiplay.engine.storage import zeros
from tuiplay.engine.world import WorldError

MAX_REWARD = 1e100


@dataclass(frozen=True)
class Source:
    """An environment as it was handed over, and how to talk to it."""

    name: str
    frozen: Frozen
    actions: tuple[Any, ...]
    """What `step` takes for each."""
    ranges: Ranges
    """Empty if its observations are not declared."""
    room: int
    """Rows in a table."""
    seeding: str
    """When `reset` gets a seed: "never", "once" or "always"."""
    fell: Callable[[Any], bool] | None = None
    """Whether the episode that has just ended did so by a fall."""
    dimensions: int = 0
    """The numbers in an observation, if it is a point and has no row."""


class Moment(NamedTuple):
    frozen: Frozen
    chances: list[Any]
    seen: tuple[tuple[Any, int], ...]
    resets: int


class Outside(Copy):
    """One run's environment."""

    def __init__(self, source: Source, seed: int, run: int, seen: Any = ()) -> None:
        super().__init__(source.frozen)
        self.source, self.rows = source, Rows(source.ranges, source.room, seen)
        self._actions, self._hashable, self.resets = source.actions, True, 0
        self.point = zeros(source.dimensions)
        self._whole = None if source.dimensions else int
        seeds = random.Random(f"world {seed} {run}")
        self._seed = seeds.getrandbits(31)
        with self:
            self.seed(seeds)
            with suppress(Exception):  # Before `reset` took a seed, some had this method.
                self.env.seed(self._seed)

    def remember(self) -> Moment:
        with self:
            frozen = freeze(self.env)
        return Moment(frozen, self.chances, tuple(self.rows.items()), self.resets)

    def recall(self, moment: Moment) -> None:
        self.thaw(moment.frozen, moment.chances)
        self.rows = Rows(self.source.ranges, self.source.room, moment.seen)
        self.resets = moment.resets

    def reset(self, _: int = 0) -> tuple[int, float, bool, bool, bool]:
        if not self.inside:
            with self:
                return self.reset()
        seeding, first = self.source.seeding, self.resets == 0
        self.resets += 1
        try:
            if seeding == "always" or (first and seeding == "once"):
                result = self.env.reset(seed=hash((self._seed, self.resets)) % 2**31)
            else:
                result = self.env.reset()
        except (Exception, SystemExit) as error:
            raise self._blame("reset", error) from error
        paired = isinstance(result, tuple) and len(result) == 2 and isinstance(result[1], dict)
        try:
            if (observation := result[0] if paired else result) is None:
                raise ValueError("it must return the first observation")
            return self._row(observation), 0.0, False, False, False
        except Exception as error:
            raise self._nonsense("reset", result, error) from None

    def step(self, A: int) -> tuple[int, float, bool, bool, bool]:
        """The next state, the reward, and whether it terminated, was truncated and fell."""
        if not self.inside:
            with self:
                return self.step(A)
        try:
            result = self.env.step(self._actions[A])
        except (Exception, SystemExit) as error:
            raise self._blame(f"step({self._actions[A]!r})", error) from error
        try:
            observation, reward = result[0], result[1]
            if not -MAX_REWARD < reward < MAX_REWARD:
                raise TypeError
            whole = type(observation) is self._whole
            S2 = self.rows[observation] if whole else self._row(observation)
            if result[2] or (len(result) > 3 and result[3]) or observation is None:
                return S2, float(reward), *self._ending(*result)
            return S2, float(reward), False, False, False
        except Exception as error:
            raise self._nonsense("step", result, error) from None

    def _row(self, observation: Any) -> int:
        if self._whole is None:
            if observation is not None:
                place(self.point, observation)
            return 0
        if self._hashable:
            try:
                return self.rows[observation]
            except TypeError:
                self._hashable = False
        return self.rows[key_of(observation)]

    def _ending(
        self, observation: Any, _: float, done: Any, fourth: Any = False, info: Any = None
    ) -> tuple[bool, bool, bool]:
        if isinstance(fourth, dict):  # The older form: one flag for both kinds of end.
            info, fourth = fourth, done and fourth.get("TimeLimit.truncated", False)
            done = not fourth and done
        elif info is None and not isinstance(fourth, bool | np.bool_):
            fourth = False  # An `info` of its own.
        if done not in (0, 1) or fourth not in (0, 1) or (observation is None and not done):
            raise TypeError
        failed = isinstance(info, dict) and not info.get("is_success", True)
        fell = done and (failed or (self.source.fell and self.source.fell(self.env)))
        return bool(done), bool(fourth and not done), bool(fell)

    def _blame(self, call: str, error: BaseException) -> WorldError:
        frame, line = list(traceback.walk_tb(error.__traceback__))[-1]
        file = frame.f_code.co_filename
        where = f" ({Path(file).name}, line {line})" * (file != __file__)
        message = " ".join(f"{type(error).__name__}: {error}".split()).rstrip(":")
        return WorldError(f"{self.source.name}: {call} raised {message}{where}")

    def _nonsense(self, call: str, result: Any, error: Exception) -> WorldError:
        why = "it must return (observation, a finite reward, terminated, truncated, info)"
        ours = type(error) is ValueError and "ambiguous" not in str(error)
        message = f"{call} returned {reprlib.repr(result)}: {error if ours else why}"
        return WorldError(f"{self.source.name}: {' '.join(message.split())}")
