"""What the loop has of a user's environment: the size of its tables, and calls to step it."""

from collections.abc import Callable
from copy import copy
from dataclasses import KW_ONLY, fields
from functools import cached_property
from operator import call
from typing import TYPE_CHECKING, Any

import numpy as np

from tuiplay.engine.core.chance import Chance
from tuiplay.engine.core.loop import Environment, Run, Transition
from tuiplay.engine.envs.observations import Rows
from tuiplay.engine.mdp import MDP
from tuiplay.engine.storage import INDEX, Array, Aside, Saved, Vector
from tuiplay.records import mutable

if TYPE_CHECKING:
    from tuiplay.engine.envs.outside import Outside

MOST_STEPS = 2**14
"""At a time, since any of them may show an outcome that a model needs room for."""


class Shape(MDP):
    """The size of a world's tables. Asked for any more, it says why there is none."""

    ragged, branching, noisy, outcome_room = False, True, True, MOST_STEPS
    usual_start, has_falls, has_table = 0, False, False

    def __init__(self, states: int, actions: int, why: str) -> None:
        counts = np.full(states, actions, INDEX)
        vars(self).update(action_counts=counts, actions=actions, why=why)

    def __getattr__(self, name: str) -> Any:
        if name in (each.name for each in fields(MDP)):
            self.require_table("that")
        raise AttributeError(name)

    def __repr__(self) -> str:
        return f"Shape({self.states}, {self.actions})"

    def require_table(self, what: str) -> None:
        raise ValueError(f"{what} needs a table of transitions, and {self.why}")

    def seen(self, reachable: Array, started: Array) -> "Shape":
        """As one learner has found it so far."""
        known = copy(self)
        start = started / started.sum()
        vars(known).update(reachable=reachable, start=start, usual_start=int(start.argmax()))
        return known

    @property
    def states(self) -> int:
        return len(self.action_counts)

    @property
    def pairs(self) -> int:
        return self.states * self.actions

    @cached_property
    def available(self) -> Array:
        return np.ones((self.states, self.actions), bool)

    @cached_property
    def reachable(self) -> Array:
        return np.ones(self.states, bool)


@mutable
class Stepped(Environment):
    """Compiled code comes back to Python for each `call`.

    Each run has a batch to itself, and so a fresh copy that needs no renewing.
    """

    _: KW_ONLY
    outside: Aside["Outside"]
    reset: Callable[[int], Any]
    move: Callable[[int], Any]
    first_pair: Aside[range]
    started: Saved[Vector[int]]
    """How many episodes have begun in each state."""
    point: Vector[float]
    states: int
    """For a batch to go through: a mesh, or none. Most rows of a table are never used."""
    cut: bool = False

    def start(self, chance: Chance) -> int:
        S: int = call(self.reset, 0)[0]
        self.started[S] += 1
        return S

    def step(self, chance: Chance, last: Transition) -> None:
        last.S2, last.R, last.terminated, self.cut, last.fell = call(self.move, last.A)


def outside_of(run: Run) -> "Outside | None":
    return run.world.outside if isinstance(run.world, Stepped) else None


def rows_of(run: Run) -> Rows:
    assert isinstance(run.world, Stepped)
    return run.world.outside.rows
