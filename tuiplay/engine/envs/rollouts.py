"""Sampled episodes of a greedy policy, for worlds that are too large to judge exactly."""

from dataclasses import dataclass

from tuiplay.engine.core.chance import Chance, below
from tuiplay.engine.core.loop import Transition
from tuiplay.engine.envs.table import Dynamics
from tuiplay.engine.storage import Vector


@dataclass(slots=True)
class Rollouts:
    world: Dynamics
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
        if last.terminated or rollouts.length == rollouts.max_steps:
            rollouts.successes += last.terminated and not last.fell
            rollouts.episodes -= 1
            rollouts.length = 0
