"""Any world as a Gymnasium environment."""

from bisect import bisect_right
from functools import cached_property
from typing import Any, ClassVar

from tuiplay.engine.core.algorithm import usual
from tuiplay.engine.core.chance import Chance, reseed
from tuiplay.engine.core.loop import Environment, Transition
from tuiplay.engine.core.settings import unknown
from tuiplay.engine.envs.bandit import arms_of, holding
from tuiplay.engine.envs.table import dynamics_of
from tuiplay.engine.world import World
from tuiplay.extras import require
from tuiplay.worlds.building import build_world, unnamed

gymnasium = require("gymnasium", "gym")

Table = dict[int, dict[int, list[tuple[float, int, float, bool]]]]


def _take(world: Environment, chance: Chance, step: Transition, steps: int) -> None:
    world.step(chance, step)
    if not world.steady:
        world.age(steps + 1)


class WorldEnv(gymnasium.Env):  # type: ignore[misc, name-defined]
    """Where a state offers fewer actions, the action is taken modulo their number."""

    metadata: ClassVar[dict[str, Any]] = {"render_modes": ["ansi", "human"], "render_fps": 4}

    def __init__(self, world: Any, render_mode: str | None = None) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise unknown("render_mode", render_mode, self.metadata["render_modes"])
        self.world = world if isinstance(world, World) else unnamed(build_world(world, "world"))
        self.render_mode = render_mode
        self.spec = gymnasium.envs.registration.EnvSpec(
            "tuiplay/World-v0",
            f"{__name__}:WorldEnv",
            kwargs={"world": dict(self.world.spec), "render_mode": render_mode},
        )
        mdp = self.world.mdp
        self.observation_space = gymnasium.spaces.Discrete(mdp.states)
        self.action_space = gymnasium.spaces.Discrete(mdp.actions)
        self.initial_state_distrib = mdp.start.copy()
        self.max_steps = usual(self.world, "max_steps")
        self._chance, self._tables = Chance(), dict[int, Table]()
        self.s, self._steps, self._length = mdp.usual_start, 0, 0
        self._seed = 0

    def __getstate__(self) -> dict[str, Any]:
        """Views of arrays cannot be pickled, and are made again when needed."""
        return {name: value for name, value in vars(self).items() if name != "_dynamics"}

    @cached_property
    def _dynamics(self) -> Environment:
        if not self.world.bandit:
            return dynamics_of(self.world)
        arms = arms_of(self.world, self._seed, 0)
        for step in range(self._steps):  # After pickling. It matters not which arms were pulled.
            _take(arms, self._chance, Transition(), step)
        return arms

    @property
    def _phase(self) -> int:
        return bisect_right(self.world.phases, self._steps, key=lambda phase: phase.step) - 1

    @property
    def P(self) -> Table:
        """P[state][action] lists (probability, next, mean reward, done), as the world is now."""
        if self.world.bandit or self._phase not in self._tables:
            mdp = self.world.phases[self._phase].mdp
            if self.world.bandit:
                mdp = holding(self.world, self._dynamics.true_values).mdp
            columns = mdp.probability, mdp.next_state, mdp.reward, mdp.terminated
            rows = list(zip(*(column.tolist() for column in columns), strict=True))
            self._tables[self._phase] = {
                s: {a: [rows[k] for k in mdp.outcomes(s, a % count)] for a in range(mdp.actions)}
                for s, count in enumerate(mdp.action_counts.tolist())
            }
        return self._tables[self._phase]

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[int, dict[str, Any]]:
        """Start an episode. A seed also winds back the clock of the world's timed changes, and
        gives a bandit the arms of that seed's run 0."""
        super().reset(seed=seed)
        if seed is not None:
            self._steps, self._seed = 0, seed % 2**63
            self.__dict__.pop("_dynamics", None)
        reseed(self._chance, int(self.np_random.integers(2**63)), 0)
        self.s, self._length = self._dynamics.start(self._chance), 0
        return self.s, self._arrived()

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if not self.action_space.contains(action):
            raise ValueError(f"action must be in {self.action_space}, not {action!r}")
        world = self._dynamics
        world.phase = self._phase
        offered = int(action) % int(self.world.mdp.action_counts[self.s])
        _take(world, self._chance, step := Transition(self.s, offered), self._steps)
        self.s, reward, terminated = step.S2, step.R, step.terminated
        self._steps += 1
        self._length += 1
        truncated = self._length >= self.max_steps and not terminated
        return self.s, reward, terminated, truncated, self._arrived()

    def render(self) -> str | None:
        """The map with @ for the agent, or the name of its state."""
        grid, text = self.world.phases[self._phase].grid, self.world.state_name(self.s) + "\n"
        if grid:
            text, at = "\n".join(grid.rows) + "\n", self.s + self.s // grid.width
            text = text[:at] + "@" + text[at + 1 :]
        if self.render_mode == "human":
            print(text)
        return text if self.render_mode == "ansi" else None

    def _arrived(self) -> dict[str, Any]:
        if self.render_mode == "human":
            self.render()
        return {"action_mask": self.world.mdp.available[self.s].astype("int8")}
