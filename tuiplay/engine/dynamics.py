"""Sampling a world: where an episode starts and what an action leads to."""

from dataclasses import dataclass

import numpy as np

from tuiplay.engine.chance import Chance, normal, uniform
from tuiplay.engine.storage import INDEX, Array, Fixed, Vector, view
from tuiplay.engine.world import World

NEVER = 2**62


@dataclass(slots=True)
class Dynamics:
    """The arrays of a world's phases, end to end."""

    states: int
    actions: Fixed[int]
    pairs: int
    ragged: Fixed[bool]
    branching: Fixed[bool]
    noisy: Fixed[bool]
    changing: Fixed[bool]
    starts: Vector[int]
    start_cumulative: Vector[float]
    phase_ends: Vector[int]
    first_pair: Vector[int]
    first: Vector[int]
    cumulative: Vector[float]
    next_state: Vector[int]
    reward: Vector[float]
    noise: Vector[float]
    terminated: Vector[bool]
    fell: Vector[bool]
    phase: int = 0


def dynamics_of(world: World) -> Dynamics:
    mdps = [phase.mdp for phase in world.phases]

    def joined(name: str) -> Array:
        parts: list[Array] = [getattr(mdp, name) for mdp in mdps]
        return np.concatenate(parts) if len(parts) > 1 else parts[0]

    offsets = np.cumsum([0] + [len(mdp.reward) for mdp in mdps])
    first = [mdp.first[:-1] + offset for mdp, offset in zip(mdps, offsets, strict=False)]
    starts = np.flatnonzero(world.mdp.start)
    return Dynamics(
        states=world.mdp.states,
        actions=world.mdp.actions,
        pairs=world.mdp.pairs,
        ragged=world.mdp.ragged,
        branching=any(mdp.branching for mdp in mdps),
        noisy=any(mdp.noise.any() for mdp in mdps),
        changing=len(mdps) > 1,
        starts=view(starts, INDEX),
        start_cumulative=view(np.cumsum(world.mdp.start[starts]), np.float64),
        phase_ends=view([phase.step for phase in world.phases[1:]] + [NEVER], np.int64),
        first_pair=view(world.mdp.first_pair, INDEX),
        first=view(np.concatenate(first), INDEX),
        cumulative=view(joined("cumulative"), np.float64),
        next_state=view(joined("next_state"), INDEX),
        reward=view(joined("reward"), np.float64),
        noise=view(joined("noise"), np.float64),
        terminated=view(joined("terminated"), bool),
        fell=view(joined("fell"), bool),
    )


def sample_start(world: Dynamics, chance: Chance) -> int:
    low, high = 0, len(world.starts) - 1
    if high > 0:
        draw = uniform(chance)
        while low < high:
            middle = (low + high) >> 1
            if world.start_cumulative[middle] <= draw:
                low = middle + 1
            else:
                high = middle
    return world.starts[low]


def sample_outcome(world: Dynamics, chance: Chance, S: int, A: int) -> int:
    pair = (world.first_pair[S] if world.ragged else S * world.actions) + A
    if world.changing:
        pair += world.phase * world.pairs
    if not world.branching:
        return pair
    outcome, draw = world.first[pair], uniform(chance)
    while world.cumulative[outcome] <= draw:
        outcome += 1
    return outcome


def sample_reward(world: Dynamics, chance: Chance, outcome: int) -> float:
    if world.noisy and world.noise[outcome] > 0:
        return world.reward[outcome] + world.noise[outcome] * normal(chance)
    return world.reward[outcome]
