"""What to run: every combination of the settings given, cut into pieces of work."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from os import PathLike
from typing import Any

import numpy as np

from tuiplay.engine.core.algorithm import Algorithm, setting_named
from tuiplay.engine.core.settings import Setting, canonical, count, unknown
from tuiplay.engine.probes.measure import new_readings
from tuiplay.engine.storage import Array
from tuiplay.experiments import KEEP, machine
from tuiplay.rules.fit import require_fit, usual_for
from tuiplay.rules.loading import load_algorithm, named_apart
from tuiplay.rules.rivals import require_used, usual_curve
from tuiplay.rules.setup import Setup
from tuiplay.worlds.loading import is_one_world, load_world

MAX_COMBINATIONS = 100_000
MAX_LENGTH = {"episode": 10**8, "step": 10**9}
MAX_RUNS = 10**9
PIECE = {"episode": 2**16, "step": 2**19}
PULLS = 2**18
LEDGER_ROWS = PULLS // 2
"""A longer run is always a piece by itself."""
POINTS_PER_DECADE = 100
MAX_STEP_POINTS = 10_000
SCORES = ("return", "final_return", "steps", "falls")
MIN_PIECES = 16
ENOUGH_PIECES = 1000
"""In all. Each costs about a millisecond, so many setups are cut into fewer each."""
JUDGED_RUNS = 200
JUDGED_WEIGHTS = 2**23
RESULT_NUMBERS = 1000
"""About the memory that a result takes besides its arrays."""


@dataclass(frozen=True)
class Plan:
    setups: tuple[Setup, ...]
    length: int
    """Of each run, in the unit."""
    runs: int
    keep: str = "curves"
    evaluate_every: int = 0
    unit: str = "episode"
    """Or "step"."""
    measures: tuple[str, ...] = ()
    """Those of the probes: return and length are always there."""
    asked: tuple[str, ...] = ()
    fewest_pieces: int = MIN_PIECES
    """For each setup, if there are runs enough."""
    sweeping: bool = False
    """Whether all the rules of its job are planners."""
    pulls: int = 0
    """In each piece, if all are bandits: a smaller one would go mostly on setting it up."""
    judged: int = JUDGED_RUNS
    """Runs that keep their greedy policy. In a continuous world that takes all the weights."""

    def __post_init__(self) -> None:
        if any(setup.world.external for setup in self.setups):  # Each run gets a fresh copy of it.
            object.__setattr__(self, "fewest_pieces", self.runs)

    @property
    def noun(self) -> str:
        """The unit, for people."""
        if self.sweeping and self.unit == "episode":
            return "sweep"
        return "pull" if all(setup.world.bandit for setup in self.setups) else self.unit

    @property
    def plotted(self) -> tuple[str, ...]:
        by_steps = all(setup.world.curve == "steps" for setup in self.setups)
        return self.asked or ("length" if by_steps else "return",)

    @property
    def measure(self) -> str:
        """The score that plots and verdicts go by."""
        return "steps" if self.plotted[0] == "length" else self.plotted[0]

    @property
    def scores(self) -> tuple[str, ...]:
        return (*SCORES, *(each for name in self.measures for each in (name, f"final_{name}")))

    @property
    def stride(self) -> int:
        return 1 if self.unit == "episode" else -(-self.length // MAX_STEP_POINTS)

    @property
    def points(self) -> int:
        return len(self.x) if self.keep == "log" else -(-self.length // self.stride)

    @property
    def rows(self) -> int:
        """In the ledger, for each run. Where few episodes are kept, it is emptied on the way."""
        few = self.unit == "episode" and self.keep in ("log", "summary")
        return min(self.length, LEDGER_ROWS) if few else self.points

    @property
    def keeps_runs(self) -> bool:
        return self.keep in ("runs", "log")

    @property
    def x(self) -> Array:
        """The episode or step of each point of a curve."""
        if self.keep == "log":
            powers = np.arange(math.log10(self.length) * POINTS_PER_DECADE) / POINTS_PER_DECADE
            return np.unique(np.append(10**powers, self.length).round().astype(int))
        return np.minimum(np.arange(1, self.points + 1) * self.stride, self.length)

    @property
    def total(self) -> int:
        return len(self.setups) * self.runs * self.length

    @property
    def block(self) -> int:
        """Runs in a piece. It ignores the number of workers, so sums always round the same way."""
        if self.pulls:
            return max(1, self.pulls // self.length)
        return max(1, min(PIECE[self.unit] // self.length, self.runs // self.fewest_pieces))

    @property
    def bin(self) -> int:
        """Points of a curve in each of a plot: more where there are few runs to average."""
        if self.keep == "log":
            return 1
        if self.sweeping:  # There is no noise to average away.
            return max(1, self.points // 1000)
        return max(1, self.points // (100 if self.runs >= 200 else 50))

    def binned(self, values: Array) -> Array:
        """The mean of each bin, along the last axis."""
        starts = np.arange(0, self.points, self.bin)
        return np.add.reduceat(values, starts, axis=-1) / np.diff(starts, append=self.points)

    def kept_runs(self, array: str) -> int:
        """How many of the first runs have a row in the result's array of that name."""
        if array in ("policies", "phases", "judged"):
            return min(self.runs, self.judged)
        return self.runs if self.keeps_runs and array != "behaviour" else 1

    def pieces(self) -> Iterator[tuple[int, int]]:
        """(first run, index of the setup): all setups advance together."""
        for first in range(0, self.runs, self.block):
            for index in range(len(self.setups)):
                yield first, index

    def require_memory(self, workers: int) -> None:
        tables = [setup.world.table_size + setup.weight_count for setup in self.setups]
        kept_runs = self.runs if self.keeps_runs else 0
        # Episodes may be short, and with a budget of steps nobody knows how short.
        episodes = self.rows if self.unit == "episode" else max(self.points, self.length // 10)
        numbers = sum(tables) * (4 + kept_runs) + 8 * workers * (episodes + max(tables))
        paired = 2 * len(self.scores) * min(self.runs, len(tables))
        policies = sum(tables) * self.kept_runs("policies") // 8
        numbers += policies + len(tables) * (paired + RESULT_NUMBERS)
        per_episode = (2 + len(self.measures)) * (kept_runs + 3 * (self.keep != "summary"))
        if self.evaluate_every:
            per_episode += math.ceil(2 * self.kept_runs("judged") / self.evaluate_every)
        needed = 8 * (
            numbers
            + len(self.setups) * (episodes if self.keep == "runs" else self.points) * per_episode
        )
        if needed > (memory := machine.memory()) * 0.75:
            less = {"runs": "keep only curves", "curves": "keep only a summary"}.get(self.keep)
            raise ValueError(
                f"this needs {needed / 1e9:,.1f} GB of memory and the machine has "
                f"{memory / 1e9:.1f} GB: ask for less" + f", or {less}" * bool(less)
            )


def is_several(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def values_of(name: str, given: object, *algorithms: Algorithm) -> list[Any]:
    """The distinct values in one value, a range "from:to:step", or a list of either."""
    setting = setting_named(name, *algorithms)
    values: list[Any] = []
    listed: list[Any] = [given] if setting.is_one(given) else _listed(name, given)
    for each in listed:
        ranged = isinstance(each, str) and ":" in each and not setting.choices
        values += map(setting.parse, _range(setting, each) if ranged else [each])
        _require_few(len(values))
    return list(dict.fromkeys(values))


def _listed(name: str, given: Any) -> list[Any]:
    listed = list(itertools.islice(given, MAX_COMBINATIONS + 1)) if is_several(given) else [given]
    if not listed:
        raise ValueError(f"{name} needs at least one value")
    _require_few(len(listed))
    return listed


def _range(setting: Setting, text: str) -> list[str]:
    parts = text.split(":") + ["1"] * (text.count(":") == 1 and setting.whole)
    try:
        low, high, step = map(Decimal, parts)  # Decimal, so that 0.1:0.3:0.1 ends at exactly 0.3.
        steps = int((high - low) / step) if (high - low) / step >= 0 else -1
    except (ArithmeticError, ValueError):
        steps = -1
    if steps < 0:
        raise ValueError(f"{setting.name}: a range is from:to:step, as in 0.1:1:0.1, not {text!r}")
    _require_few(steps + 1)
    return [str(low + k * step) for k in range(steps + 1)]


def _require_few(combinations: int) -> None:
    if combinations > MAX_COMBINATIONS:
        raise ValueError(f"that is more than the limit of {MAX_COMBINATIONS:,} combinations")


def make_plan(
    world: Any = "cliff",
    algo: Any = None,
    *,
    episodes: Any = None,
    steps: Any = None,
    measures: Any = (),
    runs: Any = 1,
    keep: Any = "curves",
    evaluate_every: Any = 0,
    **settings: Any,
) -> Plan:
    """A setting is varied only for the algorithms that use it."""
    if keep not in KEEP:
        raise unknown("keep", keep, KEEP)
    if steps is not None and episodes is not None:
        raise ValueError("the budget is either episodes or steps, not both")
    unit, budget = ("episode", episodes) if steps is None else ("step", steps)
    length = count(f"{unit}s", 500 if budget is None else budget, 1, MAX_LENGTH[unit])
    runs = count("runs", runs, 1, MAX_RUNS)
    evaluate_every = count("evaluate_every", evaluate_every, 0, length)
    asked = tuple(dict.fromkeys(map(curve_name, measures if is_several(measures) else [measures])))
    probes = tuple(name for name in asked if name not in ("return", "length"))
    if keep == "log" and unit == "step":
        raise ValueError("keep log picks episodes, so it needs a budget of episodes")
    if evaluate_every and keep in ("log", "summary"):
        raise ValueError("evaluate_every makes a curve, so keep must be curves or runs")
    # First, since a world's file may name their settings.
    algorithms = [] if algo is None else named_apart(map(load_algorithm, _listed("algo", algo)))
    sources = [world] if is_one_world(world) else _listed("world", world)
    distinct = {each if isinstance(each, str | PathLike) else id(each): each for each in sources}
    worlds = list(dict.fromkeys(map(load_world, distinct.values())))
    algorithms = algorithms or [usual_for(worlds[0])]
    for algorithm, place in itertools.product(algorithms, worlds):
        require_fit(algorithm, place)
        if evaluate_every and algorithm.follows:
            raise ValueError(f"{algorithm.name} has no greedy policy for evaluate_every to judge")
        if "return" in asked:
            algorithm.require_acting("the return")
    values = {name: values_of(name, given, *algorithms) for name, given in settings.items()}
    # Vary only what an algorithm can use, so that the other settings multiply nothing.
    grids = {a: {k: v if k in a.settings else v[:1] for k, v in values.items()} for a in algorithms}
    _require_few(len(worlds) * sum(math.prod(map(len, own.values())) for own in grids.values()))
    setups: dict[object, Setup] = {}
    for place, (algorithm, own) in itertools.product(worlds, grids.items()):
        for chosen in itertools.product(*own.values()):
            setup = Setup(place, algorithm, dict(zip(own, chosen, strict=True)))
            setups.setdefault((place, *setup.in_effect.items()), setup)
    require_used(values, list(setups.values()))
    if not asked:
        asked = probes = _unasked(list(setups.values()))
    _require_answers(probes, setups.values())
    pulls = 0
    if all(each.bandit for each in worlds):  # A step is an episode, so one budget is the other.
        unit, length = "episode", count(f"{unit}s", length, 1, MAX_LENGTH["episode"])
        pulls = PULLS // max(1, *(each.mdp.actions // 10 for each in worlds))
    sizes = length, runs, keep, evaluate_every, unit
    pieces = max(1, min(MIN_PIECES, ENOUGH_PIECES // len(setups)))
    sweeping = all(each.plans for each in algorithms)
    weights = sum(each.weight_count for each in setups.values() if each.world.box)
    judged = max(1, min(JUDGED_RUNS, JUDGED_WEIGHTS // max(1, weights)))
    return Plan(tuple(setups.values()), *sizes, probes, asked, pieces, sweeping, pulls, judged)


def _require_answers(measures: Iterable[str], setups: Iterable[Setup]) -> None:
    """Refuse now what has no exact answer to measure against. The answers are kept."""
    for name, setup in itertools.product(measures, setups):
        new_readings([name], setup.context(setup.algorithm), 0)


def _unasked(setups: list[Setup]) -> tuple[str, ...]:
    """A planner has no returns to plot, and those of predictions do not tell them apart."""
    change = ("value_change",) * any(each.algorithm.plans for each in setups)
    if len(setups) > 1 and (usual := usual_curve(setups)).endswith("error"):
        with suppress(ValueError):
            _require_answers([usual], setups)
            return usual, *change
    return change


def curve_name(name: object) -> str:
    name = canonical(str(name)).replace("-", "_")
    return "length" if name == "steps" else name
