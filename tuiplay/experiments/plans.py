"""What to run: every combination of the settings given, cut into pieces of work."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from tuiplay.engine.settings import SETTINGS, count, unknown
from tuiplay.experiments import KEEP, machine
from tuiplay.simulation.setups import Setup, require_used
from tuiplay.simulation.user_code import load_algorithm
from tuiplay.worlds.loading import load_world

MAX_COMBINATIONS = 1000
MAX_EPISODES = 10**8
MAX_RUNS = 10**9
PIECE_EPISODES = 2**16
MIN_PIECES = 16
JUDGED_RUNS = 200


@dataclass(frozen=True)
class Plan:
    setups: tuple[Setup, ...]
    episodes: int
    runs: int
    keep: str = "curves"
    evaluate_every: int = 0
    measure: str = "return"
    """What plots and verdicts go by: "steps" if all its worlds ask for that."""

    @property
    def total_episodes(self) -> int:
        return len(self.setups) * self.runs * self.episodes

    @property
    def block(self) -> int:
        """Runs in a piece. It ignores the number of workers, so sums always round the same way."""
        return max(1, min(PIECE_EPISODES // self.episodes, self.runs // MIN_PIECES))

    @property
    def bin(self) -> int:
        """Episodes in each point of a plot: more where there are few runs to average."""
        return max(1, self.episodes // (100 if self.runs >= 200 else 50))

    def kept_runs(self, array: str) -> int:
        """How many of the first runs have a row in the result's array of that name."""
        if array in ("policies", "phases", "judged"):
            return min(self.runs, JUDGED_RUNS)
        return self.runs if self.keep == "runs" else 1

    def pieces(self) -> Iterator[tuple[int, int]]:
        """(first run, index of the setup): all setups advance together."""
        for first in range(0, self.runs, self.block):
            for index in range(len(self.setups)):
                yield first, index

    def require_memory(self, workers: int) -> None:
        tables = [setup.world.mdp.available.size for setup in self.setups]
        kept_runs = self.runs if self.keep == "runs" else 0
        numbers = sum(tables) * (4 + kept_runs) + 8 * workers * (self.episodes + max(tables))
        per_episode = 2 * kept_runs + 6 * (self.keep != "summary")
        if self.evaluate_every:
            per_episode += math.ceil(2 * self.kept_runs("judged") / self.evaluate_every)
        needed = 8 * (numbers + len(self.setups) * self.episodes * per_episode)
        if needed > (memory := machine.memory()) * 0.75:
            less = {"runs": "keep only curves", "curves": "keep only a summary"}.get(self.keep)
            raise ValueError(
                f"this needs {needed / 1e9:,.1f} GB of memory and the machine has "
                f"{memory / 1e9:.1f} GB: ask for less" + f", or {less}" * bool(less)
            )


def is_several(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def values_of(name: str, given: object) -> list[Any]:
    """The distinct values in one value, a range "from:to:step", or a list of either."""
    if name not in SETTINGS:
        raise unknown("setting", name, SETTINGS)
    values: list[Any] = []
    for each in _listed(name, given):
        ranged = isinstance(each, str) and ":" in each and not SETTINGS[name].choices
        values += map(SETTINGS[name].parse, _range(name, each) if ranged else [each])
        _require_few(len(values))
    return list(dict.fromkeys(values))


def _listed(name: str, given: Any) -> list[Any]:
    listed = list(itertools.islice(given, MAX_COMBINATIONS + 1)) if is_several(given) else [given]
    if not listed:
        raise ValueError(f"{name} needs at least one value")
    _require_few(len(listed))
    return listed


def _range(name: str, text: str) -> list[str]:
    parts = text.split(":") + ["1"] * (text.count(":") == 1 and SETTINGS[name].whole)
    try:
        low, high, step = map(Decimal, parts)  # Decimal, so that 0.1:0.3:0.1 ends at exactly 0.3.
        steps = int((high - low) / step) if (high - low) / step >= 0 else -1
    except (ArithmeticError, ValueError):
        steps = -1
    if steps < 0:
        raise ValueError(f"{name}: a range is from:to:step, as in 0.1:1:0.1, not {text!r}")
    _require_few(steps + 1)
    return [str(low + k * step) for k in range(steps + 1)]


def _require_few(combinations: int) -> None:
    if combinations > MAX_COMBINATIONS:
        raise ValueError(f"that is more than the limit of {MAX_COMBINATIONS:,} combinations")


def make_plan(
    world: Any = "cliff",
    algo: Any = "sarsa",
    *,
    episodes: Any = 500,
    runs: Any = 1,
    keep: Any = "curves",
    evaluate_every: Any = 0,
    **settings: Any,
) -> Plan:
    """A setting is varied only for the algorithms that use it."""
    if keep not in KEEP:
        raise unknown("keep", keep, KEEP)
    episodes, runs = count("episodes", episodes, 1, MAX_EPISODES), count("runs", runs, 1, MAX_RUNS)
    evaluate_every = count("evaluate_every", evaluate_every, 0, episodes)
    if evaluate_every and keep == "summary":
        raise ValueError("evaluate_every makes a curve, so keep must be curves or runs")
    values = {name: values_of(name, given) for name, given in settings.items()}
    sources = [load_world(w) if isinstance(w, Mapping) else w for w in _listed("world", world)]
    worlds = [load_world(each) for each in dict.fromkeys(sources)]
    algorithms = list(dict.fromkeys(map(load_algorithm, _listed("algo", algo))))
    _require_few(math.prod(map(len, values.values())) // MAX_COMBINATIONS)
    setups: dict[object, Setup] = {}
    for place, algorithm in itertools.product(worlds, algorithms):
        # Vary only what this algorithm can use, so that the other settings multiply nothing.
        own = {
            n: v if n in algorithm.reads or not SETTINGS[n].own else v[:1]
            for n, v in values.items()
        }
        for chosen in itertools.product(*own.values()):
            setup = Setup(place, algorithm, dict(zip(own, chosen, strict=True)))
            setups.setdefault((place, *setup.in_effect.items()), setup)
            _require_few(len(setups))
    require_used(values, list(setups.values()))
    measure = "steps" if all(place.curve == "steps" for place in worlds) else "return"
    return Plan(tuple(setups.values()), episodes, runs, keep, evaluate_every, measure)
