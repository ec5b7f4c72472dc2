"""Any world as a Gymnasium environment."""

from typing import Any

from tuiplay.engine.chance import Chance, reseed
from tuiplay.engine.dynamics import dynamics_of, sample_outcome, sample_reward, sample_start
from tuiplay.engine.settings import Settings
from tuiplay.extras import require
from tuiplay.worlds.loading import load_world

gymnasium = require("gymnasium", "gym")


def to_gymnasium(world: Any = "cliff") -> "WorldEnv":
    return WorldEnv(world)


class WorldEnv(gymnasium.Env):  # type: ignore[misc, name-defined]
    """Where a state offers fewer actions, the action is taken modulo their number."""

    def __init__(self, world: Any) -> None:
        self.world = load_world(world)
        mdp = self.world.mdp
        self.observation_space = gymnasium.spaces.Discrete(mdp.states)
        self.action_space = gymnasium.spaces.Discrete(mdp.actions)
        self.initial_state_distrib = mdp.start
        self.max_steps = Settings(**self.world.defaults).max_steps
        self._dynamics, self._chance = dynamics_of(self.world), Chance()
        self._state = self._steps = self._length = 0

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[int, dict[str, Any]]:
        """Start an episode. A seed also winds back the clock of the world's timed changes."""
        super().reset(seed=seed)
        if seed is not None:
            self._steps = self._dynamics.phase = 0
        reseed(self._chance, int(self.np_random.integers(2**63)), 0)
        self._state, self._length = sample_start(self._dynamics, self._chance), 0
        return self._state, self._info()

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if not self.action_space.contains(action):
            raise ValueError(f"action must be in {self.action_space}, not {action!r}")
        world = self._dynamics
        offered = int(action) % int(self.world.mdp.action_counts[self._state])
        outcome = sample_outcome(world, self._chance, self._state, offered)
        reward, terminated = sample_reward(world, self._chance, outcome), world.terminated[outcome]
        self._state = world.next_state[outcome]
        self._steps += 1
        self._length += 1
        world.phase += self._steps >= world.phase_ends[world.phase]
        truncated = self._length >= self.max_steps and not terminated
        return self._state, reward, terminated, truncated, self._info()

    def _info(self) -> dict[str, Any]:
        return {"action_mask": self.world.mdp.available[self._state].astype("int8")}
