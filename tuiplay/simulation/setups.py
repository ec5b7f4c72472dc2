"""A world, an algorithm and settings, checked together."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tuiplay.engine.algorithm import Algorithm, built_in
from tuiplay.engine.algorithms import NAMES
from tuiplay.engine.settings import SETTINGS, Settings, parse_settings
from tuiplay.engine.world import World
from tuiplay.simulation.shell import command_line
from tuiplay.simulation.user_code import from_source, load_algorithm
from tuiplay.worlds.loading import load_world

RESTARTING = ("world", "seed", "initial_q")
"""Choosing one of these anew means learning from scratch."""


@dataclass(frozen=True)
class Setup:
    world: World
    algorithm: Algorithm
    given: Mapping[str, Any]
    """What the user chose; the world's defaults and the usual ones fill in the rest."""

    @classmethod
    def of(cls, world: Any = "cliff", algo: Any = "sarsa", **settings: Any) -> "Setup":
        given = parse_settings(settings)
        return cls(load_world(world), load_algorithm(algo), given)

    @cached_property
    def settings(self) -> Settings:
        return Settings(**{**self.world.defaults, **self.given})

    def __reduce__(self) -> tuple[Any, ...]:
        """For other processes: a module cannot be pickled, but its text can."""
        return _rebuilt, (self.world, self.algorithm.name, self.algorithm.source, self.given)

    def but(self, **changes: Any) -> "Setup":
        return Setup.of(**{"world": self.world, "algo": self.algorithm, **self.given, **changes})

    def uses(self, name: str) -> bool:
        return self.settings.uses(name, self.algorithm.reads)

    @property
    def in_effect(self) -> dict[str, Any]:
        """Keywords that give this very setup again."""
        used = {name: getattr(self.settings, name) for name in SETTINGS if self.uses(name)}
        return {"world": self.world.name, "algo": self.algorithm.name, **used}

    @property
    def unusual(self) -> dict[str, Any]:
        """The settings in effect that differ from the defaults."""
        usual = Settings(**self.world.defaults)
        chosen = {name: value for name, value in self.given.items() if self.uses(name)}
        return {name: value for name, value in chosen.items() if value != getattr(usual, name)}

    def misfit(self, new: "Setup") -> str | None:
        """Why what was learned here cannot carry over to `new`, if it cannot."""
        if (new.settings.seed, new.settings.initial_q) != (
            self.settings.seed,
            self.settings.initial_q,
        ):
            return "seed and initial_q only matter at the start"
        a, b = self.world, new.world
        if a is b or (a.grid and b.grid and a.grid.moves == b.grid.moves):
            return None
        if a.grid or b.grid or (a.state_names, a.action_names) != (b.state_names, b.action_names):
            return "the new world has other actions or states"
        return None

    def differences(self, before: "Setup") -> dict[str, Any]:
        now, then = self.in_effect, vars(before.settings)
        changed = {name: now[name] for name in SETTINGS if now.get(name, then[name]) != then[name]}
        if self.algorithm is not before.algorithm:
            changed = {"algo": self.algorithm.name, **changed}
        return changed if self.world is before.world else {"world": self.world.name, **changed}


def _rebuilt(world: World, name: str, source: str | None, given: Mapping[str, Any]) -> Setup:
    return Setup(world, built_in(name) if source is None else from_source(name, source), given)


def require_used(names: Iterable[str], setups: Sequence[Setup]) -> None:
    """Refuse a setting that would do nothing: the user meant something by it."""
    for name in names:
        if name not in SETTINGS or any(setup.uses(name) for setup in setups):
            continue
        setting = SETTINGS[name]
        if setting.own:
            chosen = " or ".join(dict.fromkeys(setup.algorithm.name for setup in setups))
            users = ", ".join(each for each in NAMES if name in built_in(each).reads)
            raise ValueError(f"{name} is not used by {chosen}: it is for {users}")
        needs = " and ".join(f"{other} {' or '.join(values)}" for other, *values in setting.needs)
        raise ValueError(f"{name} is not used here: it needs {needs}")


def command_for(setups: Sequence[Setup], world: str, episodes: int) -> str:
    """What repeats these learners with their present settings: one command, if one can."""

    def command(group: Sequence[Setup]) -> str:
        options = {name: value for setup in group for name, value in setup.unusual.items()}
        algos = dict.fromkeys(setup.algorithm.name for setup in group)
        return run_command(
            world, algos, [*options.items(), ("episodes", min(episodes, 10**8) or 500)]
        )

    return (
        command(setups)
        if not varied(setups, "algo")
        else " && ".join(command([each]) for each in setups)
    )


def varied(setups: Sequence[Setup], ignoring: str = "") -> list[str]:
    """The settings that take more than one value."""
    values: dict[str, set[Any]] = {}
    for setup in setups:
        for name, value in setup.in_effect.items():
            values.setdefault(name, set()).add(value)
    return [name for name, seen in values.items() if len(seen) > 1 and name != ignoring]


def run_command(world: str, algos: Iterable[str], options: Iterable[tuple[str, Any]]) -> str:
    """A `tuiplay run` command line, quoted for a shell."""
    words = ["tuiplay", "run", "--world", world]
    for name, value in [*(("algo", algo) for algo in algos), *options]:
        flag = SETTINGS[name].flag if name in SETTINGS else "--" + name.replace("_", "-")
        words += flag, "follow" if value is None else str(value)
    return command_line(words)
