"""What `from_table` and `from_arrays` share: checking a model, and making a world of it."""

import math
import warnings
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tuiplay.engine.compile.kernels import Notice
from tuiplay.engine.storage import Array
from tuiplay.engine.world import World
from tuiplay.worlds.building import build_world, unnamed
from tuiplay.worlds.columns import packed
from tuiplay.worlds.features import require_few
from tuiplay.worlds.fields import MAX_REWARD, brief, number, plain
from tuiplay.worlds.tables import SLACK, sum_to_one


@dataclass(frozen=True)
class Model:
    """As an `MDP`, but unchecked. An end that was given no actions has one that stays put."""

    states: Sequence[Hashable]
    actions: Sequence[Sequence[Hashable]]
    """One row for each state, or a single row for all."""
    outcomes: Array
    """How many each state's each action has."""
    probability: Array
    following: Array
    reward: Array
    ends: Array

    def world(self, name: str, where: str, start: Any, settings: Mapping[str, Any]) -> World:
        """`where` says how the user would write the outcomes of a `state` and an `action`."""
        counts = np.broadcast_to([len(row) for row in self.actions], len(self.states))
        pair = np.repeat(np.arange(len(self.outcomes), dtype=np.int32), self.outcomes)
        self._check(pair, counts, where)
        origin = np.repeat(np.arange(len(counts), dtype=np.int32), counts)[pair]
        real = self.probability > 0
        lively = real & ((self.following != origin) | (self.reward != 0))
        absorbing = np.bincount(origin[lively], minlength=len(counts)) == 0
        chances = self._start(start)
        if not chances[~absorbing].any():
            first = self.states[int(chances.argmax())]
            message = f"the start {first!r} is an end, so episodes end at once: pass another start="
            warnings.warn(message, Notice, 3)
        columns = {
            "start": chances,
            "actions": counts,
            "outcomes": np.bincount(pair[real]),
            "probability": self.probability[real],
            "next": self.following[real],
            "reward": self.reward[real],
            "ends": (self.ends | absorbing[self.following])[real],
        }
        spec = {"continuing": True, **self._names(), "columns": packed(columns)}
        settings = dict(settings)
        if not isinstance(settings.get("features", ""), str):
            spec["features"] = _matrix(settings.pop("features"))
        if "weights" in settings:
            spec |= plain({"weights": settings.pop("weights")})
        spec |= {"settings": plain(settings)} if settings else {}
        return unnamed(build_world(spec, name))

    def _check(self, pair: Array, counts: Array, where: str) -> None:
        def fault(at: int, what: str) -> ValueError:
            state = int(np.searchsorted(counts.cumsum(), at, "right"))
            action = self.actions[state % len(self.actions)][at - counts[:state].sum()]
            return ValueError(f"{where.format(state=self.states[state], action=action)}: {what}")

        for name, low, high in ("probability", 0, 1 + SLACK), ("reward", -MAX_REWARD, MAX_REWARD):
            values = getattr(self, name)
            for k in np.flatnonzero(~((values >= low) & (values <= high)))[:1]:
                onward = f"the {name} of going to {self.states[self.following[k]]!r}"
                raise fault(
                    pair[k], f"{onward} must be from {low:g} to {high:g}, not {values[k]:g}"
                )
        totals = np.bincount(pair, self.probability, len(self.outcomes))
        for k in np.flatnonzero(abs(totals - 1) > SLACK)[:1]:
            raise fault(k, f"the probabilities sum to {totals[k]:.7g}, not 1")

    def _start(self, start: Any) -> Array:
        index = {state: k for k, state in enumerate(self.states)}
        start = start.tolist() if hasattr(start, "tolist") else start
        if isinstance(start, Mapping):
            given = list(start.items())
        elif isinstance(start, list | tuple) and not _among(start, index):
            if len(start) != len(index):
                raise ValueError(
                    f"start is not a state, nor {len(index):,} probabilities, one for each state: "
                    f"it is {brief(start)}"
                )
            given = list(zip(self.states, start, strict=True))
        else:
            given = [(self.states[0] if start == 0 and 0 not in index else start, 1)]
        chances = np.zeros(len(index))
        for state, chance in given:
            if not _among(state, index):
                hint = f": for a discount, pass gamma={start}" if isinstance(start, float) else ""
                raise ValueError(
                    f"the start {brief(state)} is not one of {brief(self.states)}{hint}"
                )
            chances[index[state]] = number(chance, f"the chance to start in {state!r}", 0, 1)
        sum_to_one(chances.tolist(), "start")
        return chances

    def _names(self) -> dict[str, Any]:
        """Numbers in their natural order need none."""
        names: dict[str, Any] = {}
        if list(self.states) != list(range(len(self.states))):
            names["states"] = list(map(str, self.states))
        widest = max(self.actions, key=len)
        if any(list(row) != list(widest[: len(row)]) for row in self.actions):
            names["action_names"] = [list(map(str, row)) for row in self.actions]
        elif list(widest) != list(range(len(widest))):
            names["action_names"] = [list(map(str, widest))]
        return names


def _matrix(features: Any) -> Any:
    """As a world file has it, from an array, a sparse one, or a dict of rows by state."""
    if isinstance(features, Mapping):
        return plain({str(state): row for state, row in features.items()})
    require_few(math.prod(getattr(features, "shape", ())))
    return plain({"": features.toarray() if hasattr(features, "toarray") else features})[""]


def _among(value: Any, index: Mapping[Hashable, int]) -> bool:
    try:
        return value in index
    except TypeError:
        return False
