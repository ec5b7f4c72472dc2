"""Sampled episodes of a greedy policy, for worlds that are too large to judge exactly."""

from dataclasses import dataclass

from tuiplay.engine.algorithm import Learn
from tuiplay.engine.chance import Chance, below
from tuiplay.engine.dynamics import Dynamics, sample_outcome, sample_start
from tuiplay.engine.storage import Vector


@dataclass(slots=True)
class Rollouts:
    world: Dynamics
    chance: Chance
    greedy: Vector[bool]
    """For each pair."""
    max_steps: int
    episodes: int
    """Still to play."""
    budget: int = 0
    state: int = 0
    length: int = 0
    successes: int = 0
    reward: float = 0.0


def play(rollouts: Rollouts, _: Learn) -> None:
    world, chance = rollouts.world, rollouts.chance
    while rollouts.budget > 0 and rollouts.episodes > 0:
        S = rollouts.state if rollouts.length else sample_start(world, chance)
        first, A, ties = world.first_pair[S], 0, 0
        for action in range(world.first_pair[S + 1] - first):
            if rollouts.greedy[first + action]:
                ties += 1
                A = action if below(chance, ties) == 0 else A
        outcome = sample_outcome(world, chance, S, A)
        rollouts.state = world.next_state[outcome]
        rollouts.reward += world.reward[outcome]
        rollouts.length += 1
        rollouts.budget -= 1
        if world.terminated[outcome] or rollouts.length == rollouts.max_steps:
            rollouts.successes += world.terminated[outcome] and not world.fell[outcome]
            rollouts.episodes -= 1
            rollouts.length = 0
