"""How far a way of learning accounts for the steps of a trial.

Each step starts from the user's own values, so that neither rounding nor a mistake compounds.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import compress, count, pairwise
from operator import ne
from typing import Any

from tuiplay.checker.rules.trials import LEANING, Rows, Step, Trial
from tuiplay.checker.rules.way import Moment, Pair, Way
from tuiplay.checker.verdict import Difference
from tuiplay.engine.core.agent import NO_ACTION
from tuiplay.records import readonly

TOLERANCE = 1e-6
"""Enough for a rule that works in single precision."""
Entry = tuple[int, int, int]
"""A table's place in `Way.tables`, a state and an action."""


@readonly
class Fit:
    way: Way
    trial: Trial
    agreed: int
    """Steps, from the first."""
    memory: Any = None
    """What the way remembers after those."""

    @property
    def whole(self) -> bool:
        return self.agreed == len(self.trial.steps)

    def difference(self) -> Difference:
        """Between the next step and the nearest thing that the way allows."""
        way, trial, step = self.way, self.trial, self.trial.steps[self.agreed]
        x = next(_moments(way, trial, step, self.memory))
        tried = [(list(_wrong(x, tables)), tables) for tables, _ in way.follow(x, self.memory)]
        wrong, tables = min(tried, key=lambda each: len(each[0]))
        k, S, A = min(wrong, key=lambda entry: entry[1:] != (step.t.S, step.t.A))
        t, name, setup = step.t, way.tables[k], trial.setup.but(algo=way.rule)
        given = trial.scenario.settings | (
            {"policy": LEANING, "behaviour": "random"} if trial.off_policy else {}
        )
        return Difference(
            {k: v for k, v in given.items() if setup.uses(k) and k != "seed"},
            self.agreed + 1,
            t.S,
            t.A,
            t.R,
            t.S2,
            None if step.next_action == NO_ACTION else step.next_action,
            t.terminated,
            t.truncated,
            step.before[name][t.S2],
            table=name,
            pair=(S, A) if len(tables[k][S]) > 1 else (S,),
            before=step.before[name][S][A],
            expected=tables[k][S][A],
            got=step.after[name][S][A],
        )


def fit(way: Way, trial: Trial) -> Fit:
    memory, sizes = None, dict[Pair, list[float]]()
    for done, step in enumerate(trial.steps):
        for x in _moments(way, trial, step, memory):
            agreeing = ([m] for tables, m in way.follow(x, memory) if not any(_wrong(x, tables)))
            if found := next(agreeing, None):
                break
        else:
            return Fit(way, trial, done, memory)
        (memory,) = found
        if way.size == "falling" and step.before != step.after:
            sizes.setdefault((step.t.S, step.t.A), []).append(x.alpha(0, 0))
    if way.size == "falling" and not _falls(sizes.values()):
        return Fit(way, trial, 0)
    return Fit(way, trial, len(trial.steps), memory)


def likeness(way: Way, trial: Trial) -> int:
    """For how many steps it moves the same values as the user's rule, by whatever amounts."""
    memory = None
    for done, step in enumerate(trial.steps):
        moved = [step.changes(name).keys() for name in way.tables]
        for tables, kept in way.follow(next(_moments(way, trial, step, memory)), memory):
            due = replace(step, after=dict(zip(way.tables, tables, strict=True)))
            if moved == [due.changes(name).keys() for name in way.tables]:
                memory = kept
                break
        else:
            return done
    return len(trial.steps)


def best_fit(ways: Iterable[Way], trial: Trial) -> Fit | None:
    """The first of those that go furthest."""
    best = None
    for way in ways:
        found = fit(way, trial)
        if found.whole:
            return found
        # A size that is read off each step proves nothing unless it fits them all.
        if way.size != "falling" and (best is None or found.agreed > best.agreed):
            best = found
    return best


def _falls(sizes: Iterable[list[float]]) -> bool:
    """Whether each pair's step size never rises, and some pair's falls."""
    changes = [b / a - 1 for each in sizes for a, b in pairwise(each)]
    return bool(changes) and max(changes) < 1e-5 and min(changes) < -1e-5


def _moments(way: Way, trial: Trial, step: Step, memory: Any) -> Iterator[Moment]:
    """One for each step size that the way allows."""
    if way.branch and way.branch[0] == step.t.terminated:
        way = way.branch[1]
    x = Moment(way, trial, step, way.ends(step.t), trial.settings | dict(way.settings), 1.0)
    sizes: list[float | Rows] = step.sizes
    if "alpha" in way.settings:
        sizes = [way.settings["alpha"]]
    elif way.size == "visits":
        sizes = [[[1 / max(1, count) for count in row] for row in step.visits]]
    elif way.size == "falling":
        sizes = _implied(x, memory)
    for x.size in sizes:
        yield x


def _implied(x: Moment, memory: Any) -> list[float | Rows]:
    """The sizes that would move some value as the user's rule did."""
    sizes: set[float] = {1.0} if x.step.before == x.step.after else set()
    for tables, _ in x.way.follow(x, memory):
        for k, S, A in _wrong(x, tables):
            before, after = (each[x.way.tables[k]][S][A] for each in (x.step.before, x.step.after))
            if tables[k][S][A] != before:
                sizes.add((after - before) / (tables[k][S][A] - before))
    return [each for each in (*sizes, 1.0) if 0 < each <= 1]


def _wrong(x: Moment, tables: list[Rows]) -> Iterator[Entry]:
    """A terminal state's values are the rule's to set: the book makes them 0."""
    for k, table in enumerate(tables):
        if table == (after := x.step.after[x.way.tables[k]]):
            continue
        for S in compress(count(), map(ne, table, after)):
            if not (x.step.t.terminated and x.step.t.S2 == S):
                for A, value in enumerate(table[S]):
                    if not abs(after[S][A] - value) <= TOLERANCE * (1 + abs(value)):
                        yield k, S, A
