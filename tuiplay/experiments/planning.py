"""From what a user asks for to a checked plan of every combination."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from os import PathLike
from typing import Any

from tuiplay.engine.core.algorithm import Algorithm, setting_named
from tuiplay.engine.core.settings import Setting, count, unknown
from tuiplay.engine.probes.measure import curve_name, new_readings
from tuiplay.engine.world import World
from tuiplay.experiments import KEEP
from tuiplay.experiments.plans import ALWAYS, JUDGED_RUNS, MIN_PIECES, PULLS, Plan
from tuiplay.rules.fit import require_fit, usual_for
from tuiplay.rules.loading import load_algorithm, named_apart
from tuiplay.rules.rivals import require_used, usual_curve
from tuiplay.rules.setup import Setup
from tuiplay.worlds.loading import is_one_world, load_world

MAX_COMBINATIONS = 100_000
MAX_LENGTH = {"episode": 10**8, "step": 10**9}
MAX_RUNS = 10**9
ENOUGH_PIECES = 1000
"""In all. Each costs about a millisecond, so many setups are cut into fewer each."""
JUDGED_WEIGHTS = 2**23
KEYWORDS = ("world", "algo", "episodes", "steps", "runs", "measures", "jobs")
"""Those that are most often meant by a keyword that is no setting."""


def is_several(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def values_of(name: str, given: object, *algorithms: Algorithm) -> list[Any]:
    """The distinct values in one value, a range "from:to:step", or a list of either."""
    setting = setting_named(name, *algorithms, besides=KEYWORDS)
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
    if keep not in KEEP:
        raise unknown("keep", keep, KEEP)
    if steps is not None and episodes is not None:
        raise ValueError("the budget is either episodes or steps, not both")
    unit, budget = ("episode", episodes) if steps is None else ("step", steps)
    length = count(f"{unit}s", 500 if budget is None else budget, 1, MAX_LENGTH[unit])
    runs = count("runs", runs, 1, MAX_RUNS)
    evaluate_every = count("evaluate_every", evaluate_every, 0, length)
    asked = tuple(dict.fromkeys(map(curve_name, measures if is_several(measures) else [measures])))
    if keep == "log" and unit == "step":
        raise ValueError("keep log picks episodes, so it needs a budget of episodes")
    if evaluate_every and keep in ("log", "summary"):
        raise ValueError("evaluate_every makes a curve, so keep must be curves or runs")
    worlds, algorithms = _loaded(world, algo)
    for algorithm, place in itertools.product(algorithms, worlds):
        require_fit(algorithm, place)
        if evaluate_every and algorithm.follows:
            raise ValueError(f"{algorithm.name} has no greedy policy for evaluate_every to judge")
        if "return" in asked:
            algorithm.require_acting("the return")
    setups = _combinations(worlds, algorithms, settings)
    _require_answers(asked, setups)
    pulls = 0
    if all(each.bandit for each in worlds):  # A step is an episode, so one budget is the other.
        unit, length = "episode", count(f"{unit}s", length, 1, MAX_LENGTH["episode"])
        pulls = PULLS // max(1, *(each.mdp.actions // 10 for each in worlds))
    weights = sum(each.weight_count for each in setups if each.world.box)
    return Plan(
        setups,
        length,
        runs,
        keep,
        evaluate_every,
        unit,
        asked or _unasked(setups),
        fewest_pieces=max(1, min(MIN_PIECES, ENOUGH_PIECES // len(setups))),
        sweeping=all(each.plans for each in algorithms),
        pulls=pulls,
        judged=max(1, min(JUDGED_RUNS, JUDGED_WEIGHTS // max(1, weights))),
    )


def _loaded(world: Any, algo: Any) -> tuple[list[World], list[Algorithm]]:
    # First, since a world's file may name their settings.
    algorithms = [] if algo is None else named_apart(map(load_algorithm, _listed("algo", algo)))
    sources = [world] if is_one_world(world) else _listed("world", world)
    distinct = {each if isinstance(each, str | PathLike) else id(each): each for each in sources}
    worlds = list(dict.fromkeys(map(load_world, distinct.values())))
    return worlds, algorithms or [usual_for(worlds[0])]


def _combinations(
    worlds: list[World], algorithms: list[Algorithm], settings: Mapping[str, Any]
) -> tuple[Setup, ...]:
    """A setting is varied only for the algorithms that use it, so it multiplies no other."""
    values = {name: values_of(name, given, *algorithms) for name, given in settings.items()}
    grids = {a: {k: v if k in a.settings else v[:1] for k, v in values.items()} for a in algorithms}
    _require_few(len(worlds) * sum(math.prod(map(len, own.values())) for own in grids.values()))
    setups: dict[object, Setup] = {}
    for place, (algorithm, own) in itertools.product(worlds, grids.items()):
        for chosen in itertools.product(*own.values()):
            setup = Setup(place, algorithm, dict(zip(own, chosen, strict=True)))
            setups.setdefault((place, *setup.in_effect.items()), setup)
    require_used(values, distinct := tuple(setups.values()))
    return distinct


def _require_answers(measures: Iterable[str], setups: Iterable[Setup]) -> None:
    """Refuse now what has no exact answer to measure against. The answers are kept."""
    for name, setup in itertools.product(measures, setups):
        if name not in ALWAYS:
            new_readings([name], setup.context(setup.algorithm), 0)


def usual_error(setups: Sequence[Setup]) -> tuple[str, ...]:
    """The error that shows their progress, if one does and there are exact values for it."""
    if (usual := usual_curve(setups)).endswith("error"):
        with suppress(ValueError):
            _require_answers([usual], setups)
            return (usual,)
    return ()


def _unasked(setups: Sequence[Setup]) -> tuple[str, ...]:
    """A planner has no returns to plot, and those of predictions do not tell them apart."""
    change = ("value_change",) * any(each.algorithm.plans for each in setups)
    _require_answers(change, setups)
    return usual_error(setups) + change if len(setups) > 1 else change
