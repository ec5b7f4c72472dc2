"""A guess at how a script updates, and the sound ways to make a target."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from tuiplay.checker.scripts.history import History
from tuiplay.checker.scripts.step_sizes import Precision, Terms
from tuiplay.checker.scripts.targets import (
    among_the_rest,
    best,
    best_offered,
    discounted,
    expected,
    of_best,
    of_taken,
    shared,
    softmax_mean,
    tree,
)
from tuiplay.checker.scripts.updates import Updates
from tuiplay.engine.storage import Array
from tuiplay.records import readonly

Part = Callable[[Updates], Array]
Form = Callable[[Array, Array, Array, Array, float], tuple[Array, Array]]
"""From the old value, the new, the rewards, the discounted rest and γ: a move, and its error."""


def usual_form(old: Array, new: Array, R: Array, rest: Array, _: float) -> tuple[Array, Array]:
    return new - old, R + rest - old


@readonly
class Guess:
    rule: str
    """The nearest one-step built-in, or "monte-carlo"."""
    gamma: float
    earned: Part
    """The discounted sum of the rewards."""
    onward: Part
    """What it bootstraps from: a column for each value that would do, the likeliest first."""
    extra_power: int = 0
    """By how much the exponent of γ is off."""
    form: Form = usual_form
    cause: str | None = None
    detail: str = ""
    """What there is to add about a mistake, or about a sound variation."""
    mended: "Guess | None" = None
    steady: bool = False
    """Whether it holds only for an α that all pairs share."""

    def rest(self, updates: Updates, ends: Array) -> Array:
        discount = self.gamma ** np.maximum(0, updates.length + self.extra_power)
        onward = self.onward(updates).reshape(len(updates), -1)
        return np.where(ends[:, None], 0.0, discount[:, None] * onward)

    def terms(self, updates: Updates, precision: Precision, ends: Array | None = None) -> Terms:
        """`ends` marks the updates that do not bootstrap: by default, those that should not."""
        rest = self.rest(updates, updates.terminated if ends is None else ends)
        old, new, earned = updates.old[:, None], updates.new[:, None], self.earned(updates)[:, None]
        moved, errors = self.form(old, new, earned, rest, self.gamma)
        size = np.abs(old) + np.abs(new) + np.abs(earned) + np.nan_to_num(np.abs(rest[:, :1]))
        slack = precision.absolute + precision.relative * size[:, 0]
        return Terms(moved[:, 0], errors, slack, precision.near)

    def but(self, cause: str, detail: str = "", **changes: object) -> "Guess":
        return replace(self, cause=cause, detail=detail, mended=self, **changes)  # type: ignore[arg-type]


def sound_guesses(updates: Updates, gamma: float) -> Iterator[Guess]:
    make = partial(Guess, gamma=gamma, earned=partial(discounted, gamma, np.arange(updates.n)))
    if len(updates.history.tables) == 2:
        yield make("double-q", onward=lambda u: of_best(u.other, u.ahead))
        yield make("double-q", onward=lambda u: of_taken(u.other, u), detail="with SARSA's target")
    else:
        yield make("q-learning", onward=lambda u: best(u.ahead))
        yield make("sarsa", onward=lambda u: of_taken(u.ahead, u))


def rarer_guesses(updates: Updates, gamma: float) -> Iterator[Guess]:
    """Sound too, but there are many more of them to try."""
    usual, history = next(sound_guesses(updates, gamma)), updates.history
    double = usual.rule == "double-q"
    expecting = replace(usual, rule=usual.rule if double else "expected-sarsa")
    for epsilon in epsilons(history):
        for chances in (shared, among_the_rest):
            yield replace(expecting, onward=partial(expected, chances, epsilon, double))
    numbers = [each for each in (1, *history.source.numbers[:20]) if each > 0]
    written = {*numbers, *(1 / each for each in numbers)}
    unnamed = [np.full(len(history.S), each) for each in sorted(written)]
    for temperature in history.called("temperature") + unnamed * ("exp(" in history.source.text):
        yield replace(expecting, onward=partial(softmax_mean, temperature))
    if not double:
        yield replace(usual, onward=best_offered, detail="over the actions that S′ offers")
    if updates.n > 1:
        yield replace(
            usual, rule="tree-backup", earned=partial(tree, gamma), onward=lambda u: 0 * u.old
        )


@lru_cache(1)
def epsilons(history: History) -> list[Array]:
    """The ε of each step, for each that the script might use."""
    named = [*history.called("epsilon", before=True), *history.called("epsilon")]
    series = [*named, *(1 - each for each in named)]
    written = [each for each in history.fractions("epsilon") if 0 < each < 1 + (not named)]
    series += (np.full(len(history.S), each) for each in written)
    return list({each.tobytes(): each for each in series if 0 < np.nanmax(each) <= 1}.values())
