"""Every setting, declared once: the Python keyword, the flag and the control all come from here."""

import difflib
import numbers
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

EPSILON_SCHEDULES = ("constant", "inverse", "linear", "exponential", "visits")
FOLLOW = "follow"
SEVERAL = " (for several, repeat the flag)"


def canonical(name: str) -> str:
    """Letter case, and `_` or a space for `-`, do not matter in names."""
    return re.sub(r"[\s_]+", "-", name.strip().lower())


def unknown(what: str, name: object, choices: Iterable[str]) -> ValueError:
    choices = list(choices)
    close = difflib.get_close_matches(str(name).lower(), choices, n=1)
    hint = f" (did you mean {close[0]}?)" if close else ""
    hint = SEVERAL if "," in str(name) else hint
    return ValueError(f"unknown {what} {name!r}{hint}: choose from {', '.join(choices)}")


@dataclass(frozen=True)
class Setting:
    name: str
    default: Any
    label: str
    help: str
    low: float = 0
    high: float = 1
    above_low: bool = False
    choices: tuple[str, ...] = ()
    stops: tuple[float, ...] = ()
    """Where a slider for it stops."""
    own: bool = False
    """Only for algorithms whose code reads it."""
    needs: tuple[tuple[str, ...], ...] = ()
    """Only while each (other setting, value, value, …) holds."""

    @property
    def flag(self) -> str:
        return "--lambda" if self.name == "lam" else "--" + self.name.replace("_", "-")

    @property
    def whole(self) -> bool:
        return isinstance(self.default, int)

    @property
    def valid(self) -> str:
        """The valid values, in words."""
        if self.choices:
            return "one of " + ", ".join(self.choices)
        if self.whole:
            return f"a whole number from {self.low} to {self.high}"
        interval = f"a number in {'(' if self.above_low else '['}{self.low:g}, {self.high:g}]"
        return interval + (f" or '{FOLLOW}'" if self.default is None else "")

    def parse(self, value: object) -> Any:
        """The value, typed or given from Python, as this setting's type."""
        word = canonical(value) if isinstance(value, str) else value
        if self.default is None and (value is None or (isinstance(word, str) and word == FOLLOW)):
            return None
        if self.choices:
            if isinstance(word, str) and word in self.choices:
                return word
        elif (number := _number(value)) is not None and self._admits(number):
            return int(number) if self.whole else float(number) + 0.0  # Adding 0 drops a −0.
        comma = isinstance(value, str) and re.fullmatch(r"-?\d*,\d+", value) and not self.whole
        hint = " (write decimals with a point)" if comma else SEVERAL * ("," in str(value))
        shown = value if isinstance(value, numbers.Real) else repr(value)
        raise ValueError(f"{self.name} must be {self.valid}, not {shown}{hint}")

    def _admits(self, number: float) -> bool:
        if not self.low <= number <= self.high or (self.above_low and number == self.low):
            return False
        return not self.whole or number == int(number)


def _number(value: object) -> float | None:
    if isinstance(value, bool) or not isinstance(value, str | numbers.Real):
        return None
    text = str(value).replace("−", "-")
    try:
        return int(text) if re.fullmatch(r"\s*[-+]?\d+\s*", text) else float(text)
    except ValueError:
        return None


def count(name: str, value: object, low: int = 0, high: int = 10**15) -> int:
    """A whole number that is not a setting, checked in the same words."""
    return int(Setting(name, 0, "", "", low, high).parse(value))


def _setting(default: Any, label: str, help: str, **limits: Any) -> Any:
    return field(default=default, metadata={"label": label, "help": help, **limits})


_SMALL = (
    0,
    0.001,
    0.002,
    0.005,
    0.01,
    0.02,
    0.05,
    0.08,
    0.1,
    0.12,
    0.15,
    0.2,
    0.25,
    0.3,
    0.4,
    0.5,
    0.7,
    1,
)
_EVEN = (0.01, 0.02, 0.05, *(k / 10 for k in range(1, 11)))
_NEAR_ONE = (0, 0.2, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995, 0.999, 1)
_COUNTS = (1, 2, 3, 4, 5, 8, 10, 16, 32, 50, 100)
_GREEDY = ("exploration", "epsilon-greedy")


@dataclass(frozen=True)
class Settings:
    epsilon: float = _setting(
        0.1, "ε explore", "Chance of a random action.", stops=_SMALL, needs=(_GREEDY,)
    )
    temperature: float = _setting(
        1.0,
        "τ softmax",
        "Softmax temperature: higher explores more.",
        low=1e-6,
        high=1e6,
        stops=(*_EVEN, 2, 5, 10, 100),
        needs=(("exploration", "softmax"),),
    )
    alpha: float = _setting(0.5, "α step", "Step size.", stops=_EVEN, above_low=True)
    gamma: float = _setting(1.0, "γ discount", "Discount.", stops=_NEAR_ONE)
    n: int = _setting(
        4, "n steps", "Steps before bootstrapping.", low=1, high=10_000, stops=_COUNTS, own=True
    )
    lam: float = _setting(0.9, "λ decay", "Decay of eligibility traces.", stops=_NEAR_ONE, own=True)
    trace: str = _setting(
        "replacing",
        "traces",
        "What a visit does to its trace: set it to 1, or add 1.",
        choices=("replacing", "accumulating"),
        own=True,
    )
    target_epsilon: float | None = _setting(
        None,
        "target ε",
        "ε of Expected SARSA's target policy; 0 makes it Q-learning.",
        stops=_SMALL,
        own=True,
    )
    planning_steps: int = _setting(
        5,
        "planning",
        "Dyna's replayed updates for each real step.",
        high=10_000,
        stops=(0, *_COUNTS),
        own=True,
    )
    kappa: float = _setting(
        0.001,
        "κ bonus",
        "Weight of Dyna-Q+'s bonus κ√τ.",
        high=100,
        stops=(0, 1e-4, *_SMALL[1:9]),
        own=True,
    )
    exploration: str = _setting(
        "epsilon-greedy",
        "explore by",
        "How the behaviour policy explores.",
        choices=("epsilon-greedy", "softmax"),
    )
    epsilon_schedule: str = _setting(
        "constant",
        "ε schedule",
        "How ε falls: by episode (inverse is ε/k) or by visits.",
        choices=EPSILON_SCHEDULES,
        needs=(_GREEDY,),
    )
    epsilon_decay: float = _setting(
        0.99,
        "ε factor",
        "What the exponential schedule multiplies ε by each episode.",
        above_low=True,
        stops=_NEAR_ONE[3:],
        needs=(_GREEDY, ("epsilon_schedule", "exponential")),
    )
    epsilon_episodes: int = _setting(
        500,
        "ε episodes",
        "Episodes that the linear schedule takes to reach its floor.",
        low=1,
        high=10**9,
        stops=(10, 50, 100, 200, 500, 1000, 5000, 10_000, 100_000),
        needs=(_GREEDY, ("epsilon_schedule", "linear")),
    )
    epsilon_floor: float = _setting(
        0.0,
        "ε floor",
        "Where the linear and exponential schedules stop.",
        stops=_SMALL,
        needs=(_GREEDY, ("epsilon_schedule", "linear", "exponential")),
    )
    alpha_schedule: str = _setting(
        "constant",
        "α schedule",
        "visits: α / N(S, A)^power, which meets Robbins-Monro.",
        choices=("constant", "visits"),
    )
    alpha_power: float = _setting(
        0.7,
        "α power",
        "The power in the α schedule.",
        low=0.5,
        above_low=True,
        stops=_EVEN[8:],
        needs=(("alpha_schedule", "visits"),),
    )
    initial_q: float = _setting(
        0.0,
        "initial Q",
        "Every Q-value at the start.",
        low=-1e9,
        high=1e9,
        stops=(-100, -50, -20, -10, -1, 0, 1, 10, 100),
    )
    max_steps: int = _setting(
        10_000,
        "max steps",
        "An episode is truncated after this many steps.",
        low=1,
        high=10**7,
        stops=(10, 20, 50, 100, 200, 500, 1000, 10_000, 100_000),
    )
    seed: int = _setting(0, "seed", "Seed of the random numbers.", high=2**63 - 1)

    def uses(self, name: str, reads: Collection[str]) -> bool:
        """Whether a setting has any effect on an algorithm whose code mentions `reads`."""
        setting = SETTINGS[name]
        if setting.own and name not in reads:
            return False
        return all(getattr(self, other) in values for other, *values in setting.needs)


SETTINGS = {
    each.name: Setting(each.name, each.default, **each.metadata) for each in fields(Settings)
}


def parse_settings(given: Mapping[str, object]) -> dict[str, Any]:
    for name in given:
        if name not in SETTINGS:
            raise unknown("setting", name, SETTINGS)
    return {name: SETTINGS[name].parse(value) for name, value in given.items()}
