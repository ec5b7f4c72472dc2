"""A setting: the Python keyword, the flag and the control all come from its one declaration."""

import numbers
import re
from collections.abc import Iterable, Mapping
from types import SimpleNamespace
from typing import Any

from tuiplay.records import readonly

FOLLOW = "follow"
TRUTH = {"true": True, "yes": True, "false": False, "no": False}
SEVERAL = " (for several, repeat the flag)"
OTHER_NAMES = {
    "alpha": "learning_rate lr step_size α",
    "policy_alpha": "actor_lr policy_lr",
    "gamma": "discount discount_factor discount_rate γ",
    "epsilon": "eps exploration_rate epsilon_start ε",
    "epsilon_decay": "eps_decay decay_rate",
    "epsilon_floor": "epsilon_min min_epsilon eps_min epsilon_end final_epsilon",
    "lam": "lambda trace_decay λ",
    "n": "n_steps",
    "temperature": "tau τ",
    "initial_q": "q0 q_init initial_value",
    "max_steps": "max_episode_steps time_limit",
    "seed": "random_state random_seed",
    "algo": "algorithm agent method",
    "world": "env environment",
    "episodes": "num_episodes n_episodes",
    "runs": "seeds trials repeats",
    "jobs": "workers n_jobs threads processes",
}
"""What other books and libraries call them. They are suggested, and never accepted."""


def canonical(name: str) -> str:
    """Letter case, and `_` or a space for `-`, do not matter in names."""
    return re.sub(r"[\s_]+", "-", name.strip().lower())


def flag_of(name: str) -> str:
    return "--lambda" if name == "lam" else "--" + name.replace("_", "-")


def meant(name: str, choices: Iterable[str]) -> str | None:
    """The choice of which that is another name, a slip of the pen or the start, if any."""
    import difflib

    name, own = canonical(name), {canonical(each): each for each in choices}
    others = {canonical(other): k for k, each in OTHER_NAMES.items() for other in each.split()}
    known = {other: k for other, k in others.items() if k in own.values()} | own
    close = difflib.get_close_matches(name, known, n=1, cutoff=0.75)
    close += difflib.get_close_matches(name, [k for k in own if k[:1] == name[:1]], 1, 0.65)
    close += [each for each in own if len(name) > 3 and each.startswith(name)]
    close += [each for each in own if len(each) > 3 and name.startswith(each)]
    return known[close[0]] if close else None


def unknown(what: str, name: object, choices: Iterable[str]) -> ValueError:
    choices = list(choices)
    close = meant(str(name), choices)
    hint = f" (did you mean {close}?)" if close else ""
    hint = SEVERAL if "," in str(name) else hint
    listed = f": choose from {', '.join(choices)}"
    # Beside a near miss, a long list would only bury the answer.
    return ValueError(f"unknown {what} {name!r}{hint}{listed * (not close or len(listed) < 200)}")


@readonly
class Setting:
    name: str
    default: Any
    label: str
    help: str
    low: float = 0
    high: float = 1
    above_low: bool = False
    choices: tuple[str | bool, ...] = ()
    stops: tuple[float, ...] = ()
    """Where a slider for it stops."""
    sweep: str = ""
    """The range that the Sweep screen offers first."""
    everyday: bool = True
    """Whether its control comes before the world's, or after."""
    needs: tuple[tuple[str, ...], ...] = ()
    """Only while each (other setting, value, value, …) holds."""
    stretch: float = 0
    """A higher limit, which holds with tiles."""

    @property
    def range_to_sweep(self) -> str:
        return self.sweep or " ".join(f"{each:g}" for each in self.stops * self.everyday)

    @property
    def whole(self) -> bool:
        return type(self.default) is int

    @property
    def valid(self) -> str:
        """The valid values, in words."""
        if self.choices:
            return "one of " + ", ".join(str(each).lower() for each in self.choices)
        if self.whole:
            return f"a whole number from {self.low} to {self.high}"
        interval = f"a number in {'(' if self.above_low else '['}{self.low:g}, {self.high:g}]"
        interval += f", or up to {self.stretch:g} with tiles" if self.stretch else ""
        return interval + (f" or '{FOLLOW}'" if self.default is None else "")

    def parse(self, value: object) -> Any:
        """The value, typed or given from Python, as this setting's type."""
        word = canonical(value) if isinstance(value, str) else value
        if self.default is None and (value is None or (isinstance(word, str) and word == FOLLOW)):
            return None
        if self.choices:
            word = TRUTH.get(str(word).lower()) if type(self.default) is bool else word
            if isinstance(word, str | bool) and word in self.choices:
                return word
        elif (number := _number(value)) is not None and self.admits(number):
            return int(number) if self.whole else float(number) + 0.0  # Adding 0 drops a −0.
        comma = isinstance(value, str) and re.fullmatch(r"-?\d*,\d+", value) and not self.whole
        hint = " (write decimals with a point)" if comma else SEVERAL * ("," in str(value))
        shown = value if isinstance(value, numbers.Real) else repr(value)
        raise ValueError(f"{self.name} must be {self.valid}, not {shown}{hint}")

    def is_one(self, value: object) -> bool:
        """Whether that is one value, and not several to sweep."""
        return not isinstance(value, Iterable) or isinstance(value, str | bytes | Mapping)

    def encode(self, value: Any) -> float:
        """As an agent holds it: a choice by its place in the list, and `follow` as −1."""
        if isinstance(value, str):
            return self.choices.index(value)
        return -1.0 if value is None else value

    def admits(self, number: float) -> bool:
        if not self.low <= number <= (self.stretch or self.high):
            return False
        if self.above_low and number == self.low:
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


class Settings(SimpleNamespace):
    """The values of an algorithm's settings, by name."""


# Where sliders stop.
SMALL = tuple(
    k / 1000 for k in (0, 1, 2, 5, 10, 20, 50, 80, 100, 120, 150, 200, 250, 300, 400, 500)
)
SMALL += 0.7, 1
EVEN = (0.01, 0.02, 0.05, *(k / 10 for k in range(1, 11)))
NEAR_ONE = (0, 0.2, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995, 0.999, 1)
COUNTS = (1, 2, 3, 4, 5, 8, 10, 16, 32, 50, 100)
