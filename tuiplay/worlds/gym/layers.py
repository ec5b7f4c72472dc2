"""An environment as its wrappers and the core inside them, and how far those can be trusted."""

from typing import Any

from tuiplay.worlds.gym.exporting import WorldEnv, gymnasium

HARMLESS = (
    gymnasium.wrappers.TimeLimit,
    gymnasium.wrappers.OrderEnforcing,
    gymnasium.wrappers.PassiveEnvChecker,
    gymnasium.wrappers.RecordEpisodeStatistics,
    gymnasium.wrappers.RenderCollection,
)
TOYS = "gymnasium.envs.toy_text."
STOCK = TOYS, "gymnasium.envs.classic_control."
TRUSTED = ("gymnasium.core", "gymnasium.wrappers.", *STOCK, WorldEnv.__module__)
"""Modules whose `step` and `reset` are known to follow the table, and need not be played."""


class Layers:
    def __init__(self, env: Any) -> None:
        self.env, self.core, self.all = env, env.unwrapped, [env]
        """From the outside in."""
        while self.all[-1] is not self.all[-1].unwrapped:
            self.all.append(self.all[-1].env)
        self.odd = [each for each in self.all[:-1] if not isinstance(each, HARMLESS)]
        """The wrappers that may change what it does."""
        spec = getattr(self.core, "spec", None)
        self.kind = str(spec.id) if spec else type(self.core).__name__
        self.trusted = all(map(is_trusted, self.all))
        self.stock = self.trusted and not self.odd and type(self.core).__module__.startswith(STOCK)
        """Whether it is just as Gymnasium makes it."""
        timed = (each for each in self.all if isinstance(each, gymnasium.wrappers.TimeLimit))
        limits = [int(each._max_episode_steps) for each in timed]
        limits += [self.core.max_steps] if isinstance(self.core, WorldEnv) else []
        self.limit: int | None = min(limits, default=None)

    def is_a(self, kind: str) -> bool:
        return any(each.__name__ == kind for each in type(self.core).__mro__)

    def only(self, *kinds: type) -> bool:
        """Whether each odd wrapper is of one of these kinds."""
        return all(isinstance(each, kinds) for each in self.odd)


def is_trusted(layer: Any) -> bool:
    """Goes by where the code was defined, since a patch may copy `__module__`."""
    return all(
        getattr(method, "__self__", None) is layer
        and getattr(method, "__globals__", {}).get("__name__", "").startswith(TRUSTED)
        for method in (getattr(layer, name, None) for name in ("step", "reset"))
    )
