"""The sound ways to write each built-in."""

import math
from collections.abc import Iterator
from itertools import permutations, product
from typing import Any

from tuiplay.checker.rules import following as by
from tuiplay.checker.rules.trials import Trial
from tuiplay.checker.rules.way import Way
from tuiplay.engine.core.algorithm import Algorithm, built_in_settings

Change = dict[str, Any]
"""To the fields of a `Way`. Its quirks, notes and causes are added to."""


def quirk(*words: str, note: str = "") -> Change:
    return {"quirks": frozenset(words), "notes": (note,) * bool(note)}


def changed(way: Way, *changes: Change) -> Way:
    for each in filter(None, changes):
        more = {name: getattr(way, name) + each.get(name, ()) for name in ("notes", "causes")}
        more["quirks"] = way.quirks | each.get("quirks", frozenset())
        more["settings"] = {**way.settings, **each.get("settings", {})}
        way = Way(**vars(way) | each | more)
    return way


def _noted(note: str, **fields: Any) -> Change:
    return fields | {"notes": (note,)}


AVERAGES = "It averages its targets, with a step size of 1/N in place of α."
BY_VISITS, BY_UPDATES = _noted(AVERAGES, size="visits"), _noted(AVERAGES, size="updates")
FALLING = _noted("Its step size falls by a formula of its own.", size="falling")
SIZES = [{}, BY_VISITS, FALLING]
ONE_STEP = {"follow": by.by_returns, "settings": {"n": 1}}
LATE = [{}, quirk("late")]
FIRST_VISIT = quirk("first visit", note="It is first-visit, and the built-in is every-visit.")
WHOLE = quirk(
    "whole returns",
    note="At a time-out its returns stop short. The built-in adds γᵏ Q(S′, A′) for the rest.",
)
SWAPPED = quirk("swapped", note="The table that it updates gives the value, and the other picks.")
MARKS = [{}, quirk("accumulates"), quirk("clears the state"), quirk("dutch")]
RATIOS = [quirk("ratios anew"), quirk("not the last ratio")]

FAMILIES: dict[str, tuple[Change, list[list[Change]]]] = {
    "q-learning": (ONE_STEP, [SIZES]),
    "sarsa": (ONE_STEP | {"onward": by.sampled}, [SIZES, LATE]),
    "expected-sarsa": (ONE_STEP | {"onward": by.expected}, [SIZES]),
    "n-step-sarsa": (
        {"follow": by.by_returns, "onward": by.sampled},
        [[*SIZES, BY_UPDATES], LATE],
    ),
    "monte-carlo": (
        {"follow": by.by_returns, "onward": by.sampled, "settings": {"n": math.inf}},
        [[*SIZES, BY_UPDATES], [{}, FIRST_VISIT], [{}, WHOLE]],
    ),
    "sarsa-lambda": ({"follow": by.by_traces, "onward": by.sampled}, [SIZES, MARKS]),
    "q-lambda": ({"follow": by.by_traces}, [SIZES, MARKS, [quirk("cuts"), quirk("cuts ahead")]]),
    "double-q": ({"follow": by.by_two_tables}, [SIZES, [{}, SWAPPED]]),
    "dyna-q": ({"follow": by.by_planning}, [SIZES[:2]]),
    "dyna-q-plus": (
        {"follow": by.by_planning} | quirk("bonus"),
        [
            [{}, quirk("clock ahead"), quirk("clock behind")],
            [{}, quirk("untried since 1"), quirk("untried since seen")],
        ],
    ),
    "off-policy-n-step-sarsa": (
        {"follow": by.by_returns, "onward": by.sampled} | quirk("ratios"),
        [[{}, each] for each in RATIOS],
    ),
    "prioritized-sweeping": ({}, [[{}, {"follow": by.by_planning} | quirk("any order")]]),
    "ucb": (ONE_STEP, [[{"size": "visits"}, {}]]),
}
"""What a built-in is, and choices that each leave it sound. The commonest rules come first.

One that is not listed is held to its own `learn`.
"""
OWN_NAMES = "alpha", "gamma", "lam", "n", "planning_steps", "kappa"
"""Settings for which a class may declare its own, under another name."""


def sound_ways(rule: Algorithm, trial: Trial) -> Iterator[Way]:
    """The built-in's own way is the first. There are none if the rule lacks its tables."""
    family, choices = FAMILIES.get(rule.name, ({}, []))
    way = changed(Way(rule, by.by_built_in), family)
    for tables, settings, *picked in product(_tables(rule, trial), _renamed(rule, trial), *choices):
        yield changed(way, {"tables": tables, "settings": settings}, *picked)


def _tables(rule: Algorithm, trial: Trial) -> list[tuple[str, ...]]:
    """Which of the user's tables may be the built-in's."""
    usual, own = by.tables_of(rule), trial.start

    def fits(names: tuple[str, ...]) -> bool:
        widths = [len(own[name][0]) == 1 if name in own else None for name in names]
        return widths == [name == "V" for name in usual] and bool({*names} & {*trial.changing})

    others = permutations(trial.changing, len(usual)) if len(usual) > 1 else ()
    return list(dict.fromkeys(filter(fits, [usual, *others])))


def _renamed(rule: Algorithm, trial: Trial) -> Iterator[dict[str, Any]]:
    extra = [trial.settings[name] for name in trial.own.settings.keys() - built_in_settings()]
    yield {}
    for name, value in product(OWN_NAMES, extra):
        if name in rule.settings and type(value) is type(rule.settings[name].default):
            yield {name: value}
