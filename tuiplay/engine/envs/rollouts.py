"""Sampled episodes of a greedy policy, where there is no table or it is too large."""

from typing import Any, NamedTuple

import numpy as np

from tuiplay.engine.core.chance import Chance, below, reseed
from tuiplay.engine.core.loop import Transition
from tuiplay.engine.core.settings import Settings
from tuiplay.engine.envs.observations import Rows
from tuiplay.engine.envs.stepped import Stepped
from tuiplay.engine.envs.stepped_world import stepped
from tuiplay.engine.envs.table import Dynamics
from tuiplay.engine.routes import over_actions
from tuiplay.engine.storage import Array, Vector, view
from tuiplay.engine.world import World
from tuiplay.records import mutable


@mutable
class Rollouts:
    world: Dynamics | Stepped
    chance: Chance
    last: Transition
    greedy: Vector[bool]
    """For each pair."""
    max_steps: int
    episodes: int
    """Still to play."""
    budget: int = 0
    length: int = 0
    successes: int = 0
    reward: float = 0.0


def play(rollouts: Rollouts, _: object) -> None:
    world, chance, last = rollouts.world, rollouts.chance, rollouts.last
    while rollouts.budget > 0 and rollouts.episodes > 0:
        last.S = last.S2 if rollouts.length else world.start(chance)
        first, ties = world.first_pair[last.S], 0
        for A in range(world.first_pair[last.S + 1] - first):
            if rollouts.greedy[first + A]:
                ties += 1
                last.A = A if below(chance, ties) == 0 else last.A
        world.step(chance, last)
        rollouts.reward += last.R
        rollouts.length += 1
        rollouts.budget -= 1
        if last.terminated or world.cut or rollouts.length == rollouts.max_steps:
            rollouts.successes += last.terminated and not last.fell
            rollouts.episodes -= 1
            rollouts.length = 0


class Greedy(NamedTuple):
    """A policy in a stepped world."""

    marks: Array
    """Packed, for each pair of the rows in use."""
    pairs: int
    seen: dict[Any, int]

    @classmethod
    def of(cls, q: Array, rows: Rows | None = None) -> "Greedy":
        seen = {} if rows is None or rows.ranges else dict(rows)
        return cls(np.packbits(~(q < over_actions(np.maximum, q)[:, None])), q.size, seen)


def sample_stepped(
    world: World, settings: Settings, greedy: Greedy, budget: int, run: int
) -> tuple[float, ...]:
    """The mean success, return and length of the episodes that fit in `budget` steps, or of one.

    The episode that overruns is more often a long one, so counting it would bias them.
    """
    marks = np.ones(world.mdp.pairs, bool)
    marks[: greedy.pairs] = np.unpackbits(greedy.marks, count=greedy.pairs)
    place = stepped(world, settings.seed, ~run, greedy.seen)  # Streams that no learner has.
    state = Rollouts(place, Chance(), Transition(), view(marks), settings.max_steps, 0, budget)
    reseed(state.chance, settings.seed, ~run)
    state.episodes, state.budget, count = 1, settings.max_steps, 0
    with place.outside:
        play(state, None)
        state.budget += budget - settings.max_steps
        while not state.episodes:
            count += 1
            totals = state.successes, state.reward, budget - state.budget
            state.episodes = 1
            play(state, None)
    return tuple(total / count for total in totals)
