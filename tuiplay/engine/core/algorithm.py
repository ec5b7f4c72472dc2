"""An algorithm: a module with a `learn` function, and what that module declares."""

import importlib
import re
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from types import MappingProxyType, ModuleType
from typing import TYPE_CHECKING, Any

from tuiplay.engine.algorithms import NAMES
from tuiplay.engine.core.agent import Core
from tuiplay.engine.core.assembly import declarations, settings_of
from tuiplay.engine.core.declarations import Context
from tuiplay.engine.core.loop import Learn
from tuiplay.engine.core.record import Record
from tuiplay.engine.core.settings import Setting, Settings, canonical, unknown
from tuiplay.engine.features import settings as features
from tuiplay.engine.parts.base import BaseAgent
from tuiplay.engine.parts.planning import Planner
from tuiplay.engine.parts.policies import Exploring
from tuiplay.engine.parts.prediction import Following, GivenPolicy

if TYPE_CHECKING:
    from tuiplay.engine.world import World

ORDER = (
    *("epsilon", "temperature", "alpha", "gamma", "", "exploration", "epsilon_schedule"),
    *("epsilon_decay", "epsilon_episodes", "epsilon_floor", "alpha_schedule", "alpha_power"),
    *features.SETTINGS,
    *("initial_q", "max_steps", "seed"),
)
"""Of settings, wherever they are listed. A rule's own take the place of ""."""
EXTRAS = (
    *("TITLE", "POLICY", "TABLE", "TARGET_POLICY", "NEEDS", "BY_WORLD", "DIFFERENTIAL"),
    *("explain", "flush"),
)
"""What a rule's module may define beside `learn`."""

_users_settings: dict[str, Setting] = {}


class AlgorithmError(ValueError):
    """A user's algorithm failed. The message names its file and line."""


class Algorithm:
    absent = draws_at_random = declares_nothing = False
    may_keep_states = False
    """Whether it has room of its own for them, beside the toolkit's window and traces."""
    imports: Mapping[str, str] = MappingProxyType({})
    """The text of each file that a user's file imports."""

    def __init__(self, name: str, module: ModuleType, agent: type[Core], source: str | None = None):
        """`agent` annotates the first parameter of `learn`. `source` is a user's file's text."""
        self.name, self.module, self.agent, self.source = name, module, agent, source
        self.original = self
        own = settings_of(agent)
        self.takes_features = (
            "alpha" in own and "features" not in own and "lookup" not in self.needs
        )
        self.settings = in_order(features.SETTINGS | own if self.takes_features else own)
        for each in self.settings.values() if source else ():
            _users_settings[each.name] = _users_settings[each.name.lower()] = each

    @property
    def learn(self) -> Learn:
        learn: Learn = self.module.learn
        return learn

    @property
    def title(self) -> str:
        return str(getattr(self.module, "TITLE", self.name))

    @property
    def summary(self) -> str:
        return (self.module.__doc__ or "").strip().partition("\n")[0]

    @property
    def formulas(self) -> list[str]:
        """The second paragraph of its docstring."""
        paragraphs = (self.module.__doc__ or "").strip().split("\n\n")
        return paragraphs[1].splitlines() if len(paragraphs) > 1 else [self.summary]

    @property
    def section(self) -> tuple[int, ...]:
        """Where the book has it: the first numbers in its summary."""
        return tuple(map(int, re.findall(r"(\d+)\.(\d+)", self.summary)[0]))

    @property
    def needs(self) -> list[str]:
        needs = getattr(self.module, "NEEDS", ())
        return [needs] if isinstance(needs, str) else [*needs]

    @property
    def keeps_tables(self) -> bool:
        """Whether it declares anything by state that features cannot stand in for."""
        fields = (each.metadata for k, each in declarations(self.agent).items() if k != "visits")
        return any(about.get("by_state") and not about["linear"] for about in fields)

    def defaults_in(self, world: "World") -> dict[str, Any]:
        """The world's own, and those that the rule works out from the world."""
        worked_out = getattr(self.module, "BY_WORLD", {}).items()
        with self.blaming():
            return {**{name: how(world) for name, how in worked_out}, **world.defaults}

    def approximates(self, settings: Settings) -> bool:
        return self.takes_features and vars(settings).get("features") not in (None, features.TABLE)

    def uses(self, name: str, settings: Settings) -> bool:
        """Whether one setting has any effect beside the others."""
        if name not in self.settings or (name == "gamma" and self.differential):
            return False
        values, needs = vars(settings), self.settings[name].needs
        return all(values[other] in allowed for other, *allowed in needs if other in values)

    def objection_to(self, name: str, choice: Any) -> str | None:
        """Why a setting that it has would be chosen in vain. Asking may run the rule."""
        return None

    @property
    def greedy_target(self) -> bool:
        return getattr(self.module, "TARGET_POLICY", None) == "greedy"

    def hides_greedy_target(self, settings: Settings, trying: bool = True) -> bool:
        """Whether it learns the greedy policy's values, and its file does not say so. Without
        `trying`, which runs the rule, only what an earlier call has found counts."""
        return False

    def has_unknown_target(self, settings: Settings) -> bool:
        """Whether the policy whose values it learns is one that no setting describes."""
        return False

    @property
    def explores_by_itself(self) -> bool:
        """Whether it explores with no regard to ε. Asking may run the rule."""
        return False

    @property
    def predicts(self) -> bool:
        """Whether it finds the values of a given policy, and so has no greedy one of its own."""
        return issubclass(self.agent, GivenPolicy) and not self.greedy_target

    @property
    def plans(self) -> bool:
        """Whether it backs up each state in turn from the world's table, and never acts."""
        return issubclass(self.agent, Planner)

    @property
    def improves(self) -> bool:
        """Whether it plans with a policy of its own, which need not be greedy on Q."""
        return self.plans and self.agent.target not in (Core.target, GivenPolicy.target)

    def require_acting(self, what: str) -> None:
        if self.plans:
            raise ValueError(f"{what} needs a rule that takes actions, and {self.name} only plans")

    @property
    def follows(self) -> bool:
        """Whether it predicts from experience, so that `agent.Q` means nothing."""
        return issubclass(self.agent, Following)

    @property
    def only_v(self) -> bool:
        """Whether what it learns is V, and not Q."""
        return self.follows or self.plans

    @property
    def differential(self) -> bool:
        """Whether it seeks the most reward per step, and so has no discount."""
        return bool(getattr(self.module, "DIFFERENTIAL", False)) and self.has("R_bar")

    @property
    def starts_elsewhere(self) -> bool:
        """Whether it picks its own starts, so that its returns are not those of its policy."""
        return self.agent.first_state is not Core.first_state

    @property
    def table(self) -> str:
        """What the numbers in `agent.Q` are called, if they are not action values."""
        return str(getattr(self.module, "TABLE", "Q"))

    @property
    def own_policy(self) -> str | None:
        """What it calls its behaviour, if that is neither ε-greedy nor softmax by the settings."""
        usual = (self.agent.act, self.agent.behaviour) == (Exploring.act, Exploring.behaviour)
        return None if usual else str(getattr(self.module, "POLICY", "its own"))

    @property
    def tells_behaviour(self) -> bool:
        """False if it has a way to act of its own, and does not give the probabilities."""
        usual = (Core, Exploring, Following)
        own_act = all(self.agent.act is not each.act for each in usual)
        return not own_act or all(self.agent.behaviour is not each.behaviour for each in usual)

    @property
    def has_usual_value(self) -> bool:
        """Whether V is the mean of Q under a target policy that the engine provides."""
        return self.agent.value is Core.value and self.agent.target in (
            Core.target,
            Exploring.target,
        )

    def tells_value(self, settings: Settings) -> bool:
        """False if V would be the mean over chances that it does not give, and no ε stands for."""
        usual = self.has_usual_value
        told = self.tells_behaviour or not usual or self.target_epsilon(settings) is not None
        return told or not self.explores_by_itself

    def has(self, name: str) -> bool:
        return name in declarations(self.agent)

    def declared(self, name: str) -> Mapping[str, Any]:
        """What its agent class says of that field."""
        return declarations(self.agent)[name].metadata

    def target_epsilon(self, settings: Settings) -> float | None:
        """ε of the policy whose values it learns, or None if that is the behaviour policy."""
        return 0.0 if self.greedy_target else getattr(settings, "target_epsilon", None)

    def final_epsilon(self, settings: Settings) -> float:
        """Its values head for those of the best ε-greedy policy at this ε."""
        epsilon = 0.0 if self.hides_greedy_target(settings) else self.target_epsilon(settings)
        if epsilon is not None or self.own_policy:
            return epsilon or 0.0
        if settings.exploration == "softmax":
            raise ValueError(
                f"under softmax, {self.name} has no one fixed point to measure against"
            )
        return self.final_exploring(settings)

    def final_exploring(self, settings: Settings) -> float:
        """The ε that its behaviour ends with; 0 if that is not ε-greedy."""
        if self.own_policy or settings.exploration == "softmax":
            return 0.0
        floor = min(settings.epsilon_floor, settings.epsilon)
        ends = {"constant": settings.epsilon, "linear": floor}
        ends["exponential"] = floor if settings.epsilon_decay < 1 else settings.epsilon
        return float(ends.get(settings.epsilon_schedule, 0.0))

    def explain(self, record: Record) -> list[str]:
        explain = getattr(self.module, "explain", Record.plainly)
        return [str(line) for line in explain(record)]

    # A user's file has variables of its own, and errors to point at.

    def try_hooks(self, context: Context) -> None:
        """Raises AlgorithmError if one of its own gives a wrong answer."""

    def cause_of_overflow(self, context: Context) -> str | None:
        """None if its values only grow too large."""
        return None

    def private(self) -> "Algorithm":
        """A copy whose variables no other learner sees."""
        return self

    def borrowed(self) -> AbstractContextManager["Algorithm"]:
        """The same for a while, which is cheaper."""
        return nullcontext(self)

    def blaming(self) -> AbstractContextManager[None]:
        return nullcontext()

    def remember(self, agent: Core | None) -> Any:
        """Its variables, which may refer to the agent. None if they are as at first."""

    def recall(
        self, variables: Any, seed: int = 0, run: int = 0, agent: Core | None = None
    ) -> None:
        """Given None, those that this run starts with."""


def built_in(name: str) -> Algorithm:
    if not isinstance(name, str) or canonical(name) not in NAMES:
        raise unknown("algorithm", name, NAMES)
    return _load(canonical(name))


@cache
def _load(name: str) -> Algorithm:
    module = importlib.import_module(f"tuiplay.engine.algorithms.{name.replace('-', '_')}")
    return Algorithm(name, module, module.learn.__annotations__["agent"])


@cache
def built_ins() -> list[Algorithm]:
    """In the order of the book."""
    return sorted(map(built_in, NAMES), key=lambda each: each.section)


def in_order(settings: Mapping[str, Setting]) -> dict[str, Setting]:
    return dict(sorted(settings.items(), key=lambda x: ORDER.index(x[0] if x[0] in ORDER else "")))


COMMON = in_order(settings_of(BaseAgent) | features.SETTINGS)


def usual(world: "World", name: str) -> Any:
    """What one of the COMMON settings is in a world, unless it is given."""
    return world.defaults.get(name, COMMON[name].default)


@cache
def built_in_settings() -> dict[str, Setting]:
    return in_order({k: v for each in built_ins() for k, v in each.settings.items()} | COMMON)


def setting_named(name: str, *algorithms: Algorithm, besides: Iterable[str] = ()) -> Setting:
    """As the first of these algorithms declares it that has it, or else as any other does.

    `besides` are the other names that could have stood in its place.
    """
    for settings in (*(each.settings for each in algorithms), COMMON):
        if name in settings:
            return settings[name]
    if found := built_in_settings().get(name) or _users_settings.get(name):
        return found
    own = {k: v for each in algorithms for k, v in each.settings.items()}
    raise unknown("setting", name, [*built_in_settings() | own, *besides])
