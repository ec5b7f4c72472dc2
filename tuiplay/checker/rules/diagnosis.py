"""Holding a user's updates to one built-in, and finding the mistakes that account for the rest."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, islice, takewhile

from tuiplay.checker.rules import following as by
from tuiplay.checker.rules.fitting import Fit, best_fit, fit
from tuiplay.checker.rules.mistakes import in_one_branch, mistakes, own_constants
from tuiplay.checker.rules.text import Text
from tuiplay.checker.rules.trials import REWARDS, SCENARIOS, WIDE, Scenario, Trial
from tuiplay.checker.rules.variations import Change, changed, sound_ways
from tuiplay.checker.rules.way import Pair, Way
from tuiplay.engine.core.algorithm import Algorithm
from tuiplay.records import readonly

LONG_RUN = 2000
MOST_PAIRED = 80
LUCK = 4
"""A mistake that accounts for fewer further steps than this may do so by chance."""


class Subject:
    """A user's rule. Its trials are run once, and serve for every built-in."""

    def __init__(self, own: Algorithm) -> None:
        self.own, self.text, self._trials = own, Text(own), dict[str, Trial]()
        self.scenarios = list(SCENARIOS)
        if self._ignores_the_start():
            self.scenarios = [replace(s, scrambled=False).but(initial_q=0.0) for s in SCENARIOS]
        self.first = self.run(self.scenarios[0])

    def _ignores_the_start(self) -> bool:
        """So does a rule that keeps a table of its own, and copies from it to the agent's."""
        wandering = replace(SCENARIOS[0], steps=20).but(epsilon=1.0)
        trials = (self.run(replace(wandering, scrambled=each)).steps for each in (False, True))
        alike = takewhile(lambda steps: steps[0].t == steps[1].t, zip(*trials, strict=False))
        same = [q == b.after["Q"][S][A] for a, b in alike for (S, A), q in a.changes("Q").items()]
        return len(same) > 2 and all(same)

    def run(self, scenario: Scenario) -> Trial:
        if (key := repr(scenario)) not in self._trials:
            self._trials[key] = Trial(self.own, scenario)
        return self._trials[key]

    def counts_on_four(self, trial: Trial) -> bool:
        """Whether that is why it fails in this trial, after it has passed those before."""
        return trial.scenario.spec == WIDE and bool({3, 4, 0.25} & {*self.text.numbers})

    def fits(self, rule: Algorithm) -> list[Fit]:
        """The best sound way in each trial, up to the first that has none.

        Empty if it lacks the tables that the built-in needs.
        """
        # These may share a tie or break it, and that choice shows only in later steps.
        chooses = rule.greedy_target and any(map(rule.has, ("window", "traces", "theta")))
        found = list[Fit]()
        for scenario, usual in zip(self.scenarios, SCENARIOS, strict=True):
            if usual.scrambled or not chooses:
                trial = self.run(scenario)
                if not (best := best_fit(sound_ways(rule, self.first), trial)):
                    break
                found.append(best)
                if trial.error or not best.whole:
                    break
        return found


@readonly
class Diagnosis:
    sound: Fit
    """The way that was meant, as far as it goes."""
    causes: tuple[str, ...] = ()
    mistaken: Fit | None = None

    @property
    def whole(self) -> bool:
        return bool(self.causes) and (self.mistaken is None or self.mistaken.whole)


def diagnose(subject: Subject, sound: Fit, thorough: bool) -> Diagnosis:
    """One mistake, or a second once the first is granted. If `thorough`, any two at once."""
    trial, rule = sound.trial, sound.way.rule
    if subject.counts_on_four(trial):
        return Diagnosis(sound, ("four-actions",))
    # Only Monte Carlo is commonly written with averages.
    sizes = {"set", sound.way.size, *["updates"] * (rule.has("window") and not rule.has("n"))}
    ways = [
        w
        for w in sound_ways(rule, subject.first)
        if w.size in sizes and "any order" not in w.quirks
    ]

    def changes(way: Way) -> Iterator[Change]:
        yield from mistakes(way)
        if way.follow is not by.by_built_in or sound.agreed or thorough:
            yield from own_constants(way, subject.text.numbers)

    def search(tries: Iterator[tuple[Way, Way]], best: Diagnosis) -> Diagnosis:
        for meant, way in tries:
            if best.whole:
                break
            if (found := fit(way, trial)).agreed > (best.mistaken or sound).agreed:
                best = Diagnosis(fit(meant, trial), way.causes, found)
        return best

    best = search(((w, changed(w, c)) for w in ways for c in changes(w)), Diagnosis(sound))
    best = search(((ways[0], each) for each in in_one_branch(ways[0])), best)
    for _ in range(2):
        if best.mistaken:
            meant, first = best.sound.way, best.mistaken.way
            best = search(((meant, changed(first, c)) for c in mistakes(meant)), best)
    if thorough and not (best.whole or rule.has("window") or rule.has("model")):
        pairs = combinations(islice(changes(way := sound.way), MOST_PAIRED), 2)
        tries = (changed(way, a, b) for a, b in pairs if a["causes"] != b["causes"])
        if (found := search(((way, each) for each in tries), best)).whole:
            best = found
    if best.whole:
        return best
    if _is_right_undiscounted(subject, sound):
        return Diagnosis(sound, ("missing-gamma",))
    return best if (best.mistaken or sound).agreed >= sound.agreed + LUCK else Diagnosis(sound)


def _is_right_undiscounted(subject: Subject, sound: Fit) -> bool:
    scenario, rule = sound.trial.scenario, sound.way.rule
    undiscounted = subject.run(scenario.but(gamma=1.0))
    found = best_fit(sound_ways(rule, subject.first), undiscounted)
    return bool(found and found.whole and not undiscounted.error)


def leaves_bounds(subject: Subject) -> bool:
    """No discounted sum of the world's rewards lies outside these bounds."""
    trial = subject.run(replace(subject.scenarios[0], steps=LONG_RUN))
    low, high = (pick(REWARDS.values()) / (1 - trial.settings["gamma"]) for pick in (min, max))
    return not all(low <= min(row) <= max(row) <= high for row in trial.steps[-1].after["Q"])


def neglect(found: Fit) -> str | None:
    """What no single step can show: a table or a model that is there, and is never used."""
    way, steps = found.way, found.trial.steps
    if way.follow is by.by_two_tables and not {*way.tables} <= {*found.trial.changing}:
        return "one-table"
    if not way.rule.has("model"):
        return None
    recent = set[Pair]()
    for step in steps:
        recent.add((step.t.S, step.t.A))
        if not step.t.terminated and step.changes("Q").keys() - recent:
            return None
        recent = set() if step.ends else recent
    return "one-step-only" if way.rule.has("theta") else "no-model"
