"""A continuous built-in as a Gymnasium environment."""

from typing import Any

import numpy as np

from tuiplay.engine.core.algorithm import usual
from tuiplay.engine.core.chance import Chance, reseed
from tuiplay.engine.core.loop import Transition
from tuiplay.engine.core.settings import unknown
from tuiplay.engine.storage import Array, view
from tuiplay.engine.world import World
from tuiplay.worlds.building import build_world, unnamed
from tuiplay.worlds.gym_export import WorldEnv, gymnasium


class PhysicsEnv(gymnasium.Env):  # type: ignore[misc]
    """Its space has no bounds, since a point may stray beyond the axes that features cover."""

    metadata = WorldEnv.metadata

    def __init__(self, world: Any, render_mode: str | None = None) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise unknown("render_mode", render_mode, self.metadata["render_modes"])
        self.world: Any = (
            world if isinstance(world, World) else unnamed(build_world(world, "world"))
        )
        self.render_mode, self.max_steps = render_mode, usual(self.world, "max_steps")
        kwargs = {"world": dict(self.world.spec), "render_mode": render_mode}
        self.spec = gymnasium.envs.registration.EnvSpec(
            "tuiplay/Physics-v0", f"{__name__}:PhysicsEnv", kwargs=kwargs
        )
        self.point, most = np.zeros(len(self.world.box)), float(np.finfo("float32").max)
        self.observation_space = gymnasium.spaces.Box(-most, most, self.point.shape, float)
        self.action_space = gymnasium.spaces.Discrete(self.world.mdp.actions)
        self._chance, self._length = Chance(), 0

    def reset(
        self, *, seed: int | None = None, options: Any = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        reseed(self._chance, int(self.np_random.integers(2**63)), 0)
        self.world.motion(0, view(self.point)).place(self._chance)
        self._length = 0
        return self._seen(), {}

    def step(self, action: int) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        if not self.action_space.contains(action):
            raise ValueError(f"action must be in {self.action_space}, not {action!r}")
        self.world.motion(0, view(self.point)).step(self._chance, step := Transition(A=int(action)))
        self._length += 1
        truncated = self._length >= self.max_steps and not step.terminated
        info = {"is_success": not step.fell} if step.terminated else {}
        return self._seen(), step.R, step.terminated, truncated, info

    def render(self) -> str | None:
        pairs = zip(self.world.box, self.point, strict=True)
        text = ", ".join(f"{axis.name} {value:.3f}" for axis, value in pairs) + "\n"
        if self.render_mode == "human":
            print(text)
        return text if self.render_mode == "ansi" else None

    def _seen(self) -> Array:
        if self.render_mode == "human":
            self.render()
        return self.point.copy()
