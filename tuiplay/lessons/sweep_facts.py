"""The facts of a stage that is a sweep."""

from collections.abc import Sequence

from tuiplay.experiments.results import Result
from tuiplay.render import words


class SweepFacts:
    """One algorithm's line in a sweep."""

    def __init__(self, results: Sequence[Result], setting: str) -> None:
        self.results, self._setting = results, setting
        points = sorted((each.settings.get(setting) or 0, each.estimate().mean) for each in results)
        self._first, self._last = points[0], points[-1]
        self._best = max(points, key=lambda point: point[1])

    def objection(self, fact: str) -> str:
        setup = self.results[0].setup
        if fact.endswith("_at") and not setup.uses(self._setting):
            return f"{setup.algorithm.name} does not use {self._setting}"
        if fact.startswith("best") and setup.algorithm.follows:
            return "this rule only predicts, so learning does not change its return"
        return ""

    @property
    def name(self) -> str:
        """The algorithm"""
        return self.results[0].setup.algorithm.title

    @property
    def first_at(self) -> str:
        """The lowest value of the swept setting"""
        return words.plain(self._first[0])

    @property
    def first(self) -> str:
        """The mean return there"""
        return words.value(self._first[1])

    @property
    def best_at(self) -> str:
        """The value that did best"""
        return words.plain(self._best[0])

    @property
    def best(self) -> str:
        """The mean return there"""
        return words.value(self._best[1])

    @property
    def last_at(self) -> str:
        """The highest value"""
        return words.plain(self._last[0])

    @property
    def last(self) -> str:
        """The mean return there"""
        return words.value(self._last[1])
