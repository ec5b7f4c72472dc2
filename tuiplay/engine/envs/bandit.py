"""A bandit: one state, and arms whose true values each run draws for itself."""

from dataclasses import KW_ONLY, dataclass, field, fields
from functools import lru_cache
from typing import Any

import numpy as np

from tuiplay.engine.core.chance import Chance, reseed
from tuiplay.engine.core.loop import Environment, Transition
from tuiplay.engine.envs.ziggurat import layer_widths, quick_normal
from tuiplay.engine.mdp import MDP
from tuiplay.engine.storage import INDEX, Array, Aside, Fixed, Saved, Vector, zeros
from tuiplay.engine.world import Phase, World
from tuiplay.records import mutable

STREAMS = 2**31
"""Added to the number of a run, it gives a stream that no learner has."""


class Undrawn(MDP):
    """A bandit's table but for its rewards, which only a run has."""

    has_table = False

    def __init__(self, arms: int) -> None:
        ones, none = np.ones(arms), np.zeros(arms, INDEX)
        vars(self).update(start=np.ones(1), action_counts=np.array([arms]))
        vars(self).update(first=np.arange(arms + 1), probability=ones, next_state=none)
        vars(self).update(noise=ones, terminated=ones > 0, fell=none > 0)

    def __getattr__(self, name: str) -> Any:
        if name == "reward":
            self.require_table("that")
        raise AttributeError(name)

    def __repr__(self) -> str:
        return f"Undrawn({self.actions})"

    @property
    def outcome_room(self) -> int:
        return self.actions

    def require_table(self, what: str) -> None:
        raise ValueError(
            f"{what} needs one table for all runs, and each run of a bandit draws its own arms: "
            "a result or a Simulation has them as true_values"
        )


@dataclass(frozen=True, eq=False, repr=False)
class BanditWorld(World):
    bandit = True
    mean: float = 0.0
    spread: float = 1.0
    drift: float = 0.0

    @property
    def drifts(self) -> bool:
        return self.drift > 0


def require_bandit(world: World) -> None:
    if not world.bandit:
        raise ValueError(f"only a bandit has true_values: for {world.name}, use tuiplay.solve")


def holding(world: World, true_values: Any) -> Phase:
    """The bandit as a whole table, with one run's arms at one moment."""
    return _holding(world, np.asarray(true_values).tobytes())


@lru_cache(maxsize=16)  # So that what was solved for these arms is found again.
def _holding(world: World, true_values: bytes) -> Phase:
    shared = {each.name: vars(world.mdp).get(each.name) for each in fields(MDP)}
    columns: dict[str, Any] = shared | {"reward": np.frombuffer(true_values).copy()}
    return Phase(0, MDP(**columns))


def greedy_returns(true_values: Array, greedy: Array) -> Array:
    """What each row of marked arms pays, with ties shared evenly."""
    return np.asarray((true_values * greedy).sum(axis=-1) / np.maximum(1, greedy.sum(axis=-1)))


@mutable
class Arms(Environment):
    """Its random numbers are its own and are drawn alike whichever arm is pulled, so
    every algorithm meets the same arms, the same drift and the same luck."""

    _: KW_ONLY
    mean: float
    spread: float
    drift: float
    steady: bool
    widths: Vector[float]
    first_pair: Aside[range]
    true_values: Saved[Vector[float]]
    best: Saved[float] = 0.0
    luck: Saved[Chance] = field(default_factory=Chance)
    states: Fixed[int] = 1

    def renew(self, seed: int, run: int) -> None:
        reseed(self.luck, seed, STREAMS + run)
        for arm in range(len(self.true_values)):
            self.true_values[arm] = self.mean
        self.wander(self.spread)

    def start(self, chance: Chance) -> int:
        return 0

    def step(self, chance: Chance, last: Transition) -> None:
        last.R = self.true_values[last.A] + quick_normal(self.luck, self.widths)
        last.S2, last.terminated, last.fell = 0, True, False

    def age(self, steps: int) -> None:
        self.wander(self.drift)

    def wander(self, deviation: float) -> None:
        self.best = -np.inf
        for arm in range(len(self.true_values)):
            self.true_values[arm] += deviation * quick_normal(self.luck, self.widths)
            self.best = max(self.best, self.true_values[arm])


def arms_of(world: World, seed: int, run: int) -> Arms:
    assert isinstance(world, BanditWorld)
    count = world.mdp.actions
    arms = Arms(
        mean=world.mean,
        spread=world.spread,
        drift=world.drift,
        steady=not world.drifts,
        widths=layer_widths(),
        first_pair=range(0, count + 1, count),
        true_values=zeros(count),
    )
    arms.renew(seed, run)
    return arms
