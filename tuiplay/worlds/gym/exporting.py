"""Any world as a Gymnasium environment."""

from bisect import bisect_right
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from tuiplay.engine.core.algorithm import usual
from tuiplay.engine.core.chance import Chance, reseed
from tuiplay.engine.core.loop import Environment, Transition
from tuiplay.engine.core.settings import unknown
from tuiplay.engine.envs.bandit import arms_of, holding
from tuiplay.engine.envs.table import dynamics_of
from tuiplay.engine.storage import Array, view
from tuiplay.engine.world import World
from tuiplay.extras import require
from tuiplay.worlds.building import build_world, unnamed
from tuiplay.worlds.maps import drawing

gymnasium = require("gymnasium", "gym")

Table = dict[int, dict[int, list[tuple[float, int, float, bool]]]]


def _take(world: Environment, chance: Chance, step: Transition, steps: int) -> None:
    world.step(chance, step)
    if not world.steady:
        world.age(steps + 1)


class Exported(gymnasium.Env):  # type: ignore[misc, name-defined]
    """What worlds of both kinds share. `world` may be its spec, as Gymnasium keeps it."""

    ID: ClassVar[str]
    metadata: ClassVar[dict[str, Any]] = {"render_modes": ["ansi", "human"], "render_fps": 4}

    def __init__(self, world: Any, render_mode: str | None = None) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise unknown("render_mode", render_mode, self.metadata["render_modes"])
        self.world = world if isinstance(world, World) else unnamed(build_world(world, "world"))
        self.render_mode, self.max_steps = render_mode, usual(self.world, "max_steps")
        kwargs = {"world": dict(self.world.spec), "render_mode": render_mode}
        entry = f"{__name__}:{self.ID}Env"
        self.spec = gymnasium.envs.registration.EnvSpec(
            f"tuiplay/{self.ID}-v0", entry, kwargs=kwargs
        )
        self.action_space = gymnasium.spaces.Discrete(self.world.mdp.actions)
        self._chance, self._length = Chance(), 0

    def render(self) -> str | None:
        if self.render_mode == "human":
            print(self._text())
        return self._text() if self.render_mode == "ansi" else None

    def _text(self) -> str:
        raise NotImplementedError

    def _begin(self, seed: int | None) -> None:
        super().reset(seed=seed)
        reseed(self._chance, int(self.np_random.integers(2**63)), 0)
        self._length = 0

    def _checked(self, action: int) -> int:
        if not self.action_space.contains(action):
            raise ValueError(f"action must be in {self.action_space}, not {action!r}")
        return int(action)

    def _count(self, step: Transition) -> tuple[float, bool, bool]:
        """Its reward, and whether it is terminated or truncated."""
        self._length += 1
        return step.R, step.terminated, self._length >= self.max_steps and not step.terminated

    def _show(self) -> None:
        if self.render_mode == "human":
            self.render()


class WorldEnv(Exported):
    """Where a state offers fewer actions, the action is taken modulo their number."""

    ID = "World"

    def __init__(self, world: Any, render_mode: str | None = None) -> None:
        super().__init__(world, render_mode)
        mdp = self.world.mdp
        self.observation_space = gymnasium.spaces.Discrete(mdp.states)
        self.initial_state_distrib = mdp.start.copy()
        self.s, self._steps, self._seed, self._tables = mdp.usual_start, 0, 0, dict[int, Table]()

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
        self._begin(seed)
        if seed is not None:
            self._steps, self._seed = 0, seed % 2**63
            self.__dict__.pop("_dynamics", None)
        self.s = self._dynamics.start(self._chance)
        return self.s, self._arrived()

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        offered = self._checked(action) % int(self.world.mdp.action_counts[self.s])
        world = self._dynamics
        world.phase = self._phase
        _take(world, self._chance, step := Transition(self.s, offered), self._steps)
        self.s, self._steps = step.S2, self._steps + 1
        return self.s, *self._count(step), self._arrived()

    def _text(self) -> str:
        """The map with @ for the agent, or the name of its state."""
        if not (grid := self.world.phases[self._phase].grid):
            return self.world.state_name(self.s) + "\n"
        text, at = drawing(grid.rows), self.s + self.s // grid.width
        return text[:at] + "@" + text[at + 1 :]

    def _arrived(self) -> dict[str, Any]:
        self._show()
        return {"action_mask": self.world.mdp.available[self.s].astype("int8")}


class PhysicsEnv(Exported):
    """Its space has no bounds, since a point may stray beyond the axes that features cover."""

    ID = "Physics"
    world: Any

    def __init__(self, world: Any, render_mode: str | None = None) -> None:
        super().__init__(world, render_mode)
        self.point, most = np.zeros(len(self.world.box)), float(np.finfo("float32").max)
        self.observation_space = gymnasium.spaces.Box(-most, most, self.point.shape, float)

    def reset(
        self, *, seed: int | None = None, options: Any = None
    ) -> tuple[Array, dict[str, Any]]:
        self._begin(seed)
        self.world.motion(states=0, point=view(self.point)).place(self._chance)
        self._show()
        return self.point.copy(), {}

    def step(self, action: int) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        step = Transition(A=self._checked(action))
        self.world.motion(states=0, point=view(self.point)).step(self._chance, step)
        self._show()
        info = {"is_success": not step.fell} if step.terminated else {}
        return self.point.copy(), *self._count(step), info

    def _text(self) -> str:
        pairs = zip(self.world.box, self.point, strict=True)
        return ", ".join(f"{axis.name} {value:.3f}" for axis, value in pairs) + "\n"
