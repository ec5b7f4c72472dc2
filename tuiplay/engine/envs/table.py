"""Sampling a world: where an episode starts and what an action leads to."""

from dataclasses import KW_ONLY, replace
from weakref import WeakKeyDictionary

import numpy as np

from tuiplay.engine.core.chance import MASK, Chance, below, normal, uniform
from tuiplay.engine.core.loop import Environment, Transition
from tuiplay.engine.storage import INDEX, Array, Fixed, Vector, view
from tuiplay.engine.world import World
from tuiplay.records import mutable

NEVER = 2**62
FEW = 8
"""Outcomes that are quicker to go through than to halve."""


@mutable
class Dynamics(Environment):
    """The arrays of a world's phases, end to end."""

    _: KW_ONLY
    width: Fixed[int]
    """How many actions every state offers; 0 if they differ."""
    pairs: int
    steady: Fixed[bool]
    """Whether it has neither noise nor changes, and every state offers the same actions."""
    certain: Fixed[bool]
    """Whether it is steady, and each action has one outcome."""
    branching: bool
    even: int
    """If every action has equally many outcomes, all equally likely: that number. Else 0."""
    starts: Vector[int]
    start_cumulative: Vector[float]
    phase_ends: Vector[int]
    first_pair: Vector[int]
    first: Vector[int]
    probability: Vector[float]
    cumulative: Vector[float]
    next_state: Vector[int]
    reward: Vector[float]
    noise: Vector[float]
    terminated: Vector[bool]
    fell: Vector[bool]

    def start(self, chance: Chance) -> int:
        low, high = 0, len(self.starts) - 1
        if high > 0:
            draw = uniform(chance)
            while low < high:
                middle = (low + high) >> 1
                if self.start_cumulative[middle] <= draw:
                    low = middle + 1
                else:
                    high = middle
        return self.starts[low]

    def step(self, chance: Chance, last: Transition) -> None:
        outcome = (last.S * self.width if self.width else self.first_pair[last.S]) + last.A
        if not self.steady:
            outcome += self.phase * self.pairs
        if not self.certain and (self.steady or self.branching):
            if self.even:  # The search would end there too, after jumps that no CPU can foresee.
                outcome = (outcome * self.even + below(chance, self.even)) & MASK
            else:
                draw = uniform(chance)
                outcome = self.near(outcome, draw)
                while self.cumulative[outcome] <= draw:
                    outcome += 1
        last.R, last.S2 = self.reward[outcome], self.next_state[outcome]
        last.terminated, last.fell = self.terminated[outcome], self.fell[outcome]
        if not self.steady and self.noise[outcome] > 0:
            last.R += self.noise[outcome] * normal(chance)

    def near(self, pair: int, draw: float) -> int:
        """An outcome of that pair, at most a few before the one on which the draw falls."""
        low, end = self.first[pair] & MASK, self.first[pair + 1] & MASK
        if end - low == 3:  # As where moves slip. Counting spares a jump that no CPU can foresee.
            low += (self.cumulative[low] <= draw) + (self.cumulative[low + 1] <= draw)
        while end - low > FEW:
            middle = (low + end) >> 1
            if self.cumulative[middle] <= draw:
                low = middle
            else:
                end = middle
        return low & MASK

    def age(self, steps: int) -> None:
        if steps >= self.phase_ends[self.phase]:
            self.phase += 1


_made: WeakKeyDictionary[World, Dynamics] = WeakKeyDictionary()


def dynamics_of(world: World) -> Dynamics:
    if world not in _made:
        _made[world] = _make(world)
    return replace(_made[world])


def _make(world: World) -> Dynamics:
    mdps = [phase.mdp for phase in world.phases]

    def joined(name: str) -> Array:
        parts: list[Array] = [getattr(mdp, name) for mdp in mdps]
        return np.concatenate(parts) if len(parts) > 1 else parts[0]

    offsets = np.cumsum([0] + [len(mdp.reward) for mdp in mdps])
    first = [mdp.first[:-1] + offset for mdp, offset in zip(mdps, offsets, strict=False)]
    starts = np.flatnonzero(world.mdp.start)
    counts = np.concatenate([np.diff(mdp.first) for mdp in mdps])
    steady = not (world.mdp.noisy or world.mdp.ragged or len(mdps) > 1)
    return Dynamics(
        states=world.mdp.states,
        width=0 if world.mdp.ragged else world.mdp.actions,
        pairs=world.mdp.pairs,
        steady=steady,
        certain=steady and not world.mdp.branching,
        branching=any(mdp.branching for mdp in mdps),
        even=int(counts[0]) * bool(np.ptp(counts) == 0 and np.ptp(joined("probability")) == 0),
        starts=view(starts, INDEX),
        start_cumulative=view(np.cumsum(world.mdp.start[starts]), np.float64),
        phase_ends=view([phase.step for phase in world.phases[1:]] + [NEVER], np.int64),
        first_pair=view(world.mdp.first_pair, INDEX),
        first=view(np.concatenate([*first, offsets[-1:]]), INDEX),
        probability=view(joined("probability"), np.float64),
        cumulative=view(joined("cumulative"), np.float64),
        next_state=view(joined("next_state"), INDEX),
        reward=view(joined("reward"), np.float64),
        noise=view(joined("noise"), np.float64),
        terminated=view(joined("terminated"), bool),
        fell=view(joined("fell"), bool),
    )
