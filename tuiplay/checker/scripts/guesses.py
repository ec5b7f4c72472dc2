"""A guess at how a script updates, and the sound and the mistaken ways to make a target."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np

from tuiplay.checker.scripts.history import History
from tuiplay.checker.scripts.step_sizes import Precision, Terms
from tuiplay.checker.scripts.updates import Updates
from tuiplay.engine.storage import Array

Part = Callable[[Updates], Array]
Form = Callable[[Array, Array, Array, Array, float], tuple[Array, Array]]
"""From the old value, the new, the rewards, the discounted rest and γ: a move, and its error."""

MISTAKEN_FORMS: list[tuple[str, Form]] = [
    ("assigned-not-added", lambda old, new, R, rest, _: (new, R + rest - old)),
    ("out-of-bounds", lambda old, new, R, rest, _: (new - old, R + rest)),
    ("subtracted-twice", lambda old, new, R, rest, _: (new - old, R + rest - 2 * old)),
    ("added-not-assigned", lambda old, new, R, rest, _: (new - 2 * old, R + rest - old)),
    ("misplaced-bracket", lambda old, new, R, rest, _: (new, R + rest)),
    ("misplaced-bracket", lambda old, new, R, rest, _: (new - rest, R + 0 * rest)),
    ("misplaced-bracket", lambda old, new, R, rest, _: (new - old - rest, R - old + 0 * rest)),
    ("missing-gamma", lambda old, new, R, rest, gamma: (new - old, R + rest - gamma * old)),
    ("wrong-sign", lambda old, new, R, rest, _: (old - new, R + rest - old)),
    ("wrong-sign", lambda old, new, R, rest, _: (new - old, R - rest - old)),
    ("wrong-sign", lambda old, new, R, rest, _: (new - old, R + rest + old)),
    ("wrong-sign", lambda old, new, R, rest, _: (new - old, rest - R - old)),
    ("wrong-return", lambda old, new, R, rest, _: (new - old, rest - old)),
]
OF_BLENDS = "subtracted-twice", "added-not-assigned"


def usual_form(old: Array, new: Array, R: Array, rest: Array, _: float) -> tuple[Array, Array]:
    return new - old, R + rest - old


@dataclass(frozen=True)
class Guess:
    rule: str
    """The nearest one-step built-in, or "monte-carlo"."""
    gamma: float
    earned: Part
    """The discounted sum of the rewards."""
    onward: Part
    """What it bootstraps from: a column for each value that would do, the likeliest first."""
    extra_power: Callable[[Array], Array] = lambda length: 0 * length
    """By how much the exponent of γ is off."""
    form: Form = usual_form
    cause: str | None = None
    detail: str = ""
    """What there is to add about a mistake, or about a sound variation."""
    mended: "Guess | None" = None
    steady: bool = False
    """Whether it holds only for an α that all pairs share."""

    def rest(self, updates: Updates, ends: Array) -> Array:
        discount = self.gamma ** (updates.length + self.extra_power(updates.length))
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
    make = partial(Guess, gamma=gamma, earned=partial(_discounted, gamma, np.arange(updates.n)))
    if len(updates.history.tables) == 2:
        yield make("double-q", onward=lambda u: _of_best(u.other, u.ahead))
        yield make("double-q", onward=lambda u: _of_taken(u.other, u), detail="with SARSA's target")
    else:
        yield make("q-learning", onward=lambda u: best(u.ahead))
        yield make("sarsa", onward=lambda u: _of_taken(u.ahead, u))


def rarer_guesses(updates: Updates, gamma: float) -> Iterator[Guess]:
    """Sound too, but there are many more of them to try."""
    usual, history = next(sound_guesses(updates, gamma)), updates.history
    double = usual.rule == "double-q"
    expecting = replace(usual, rule=usual.rule if double else "expected-sarsa")
    for epsilon in epsilons(history):
        for chances in (_shared, _among_the_rest):
            yield replace(expecting, onward=partial(_expected, chances, epsilon, double))
    written = {
        v for each in (1, *history.source.numbers[:20]) if each > 0 for v in (each, 1 / each)
    }
    unnamed = [np.full(len(history.S), each) for each in sorted(written)]
    for temperature in history.called("temperature") + unnamed * ("exp(" in history.source.text):
        yield replace(expecting, onward=partial(_softmax_mean, temperature))
    if not double:
        yield replace(usual, onward=_best_offered, detail="over the actions that S′ offers")
    if updates.n > 1:
        yield replace(
            usual, rule="tree-backup", earned=partial(_tree, gamma), onward=lambda u: 0 * u.old
        )


def mistaken_guesses(updates: Updates, gamma: float) -> Iterator[Guess]:
    sound, n = list(sound_guesses(updates, gamma)), updates.n
    top, sampled = sound
    if top.rule == "double-q":
        crossed = "The table that is updated should pick the action, and the other give its value."
        for cause, words, wrong in [
            ("one-table", "", lambda u: best(u.ahead)),
            ("one-table", "", lambda u: best(u.other)),
            ("wrong-values", crossed, lambda u: _of_best(u.ahead, u.other)),
            (
                "wrong-values",
                "It picks the best of S, and not of S′.",
                lambda u: _of_best(u.other, u.here),
            ),
            ("same-action", "", lambda u: at(u.other, u.A)),
            ("argmax-for-max", "", lambda u: u.ahead.argmax(1)),
        ]:
            for tables in (0, 1), (0,), (1,):
                only = " Only one of its two branches is wrong." * (len(tables) == 1)
                mixed = partial(_in_tables, tables, wrong, top.onward)
                yield top.but(cause, (words + only).strip(), onward=mixed)
    else:
        yield top.but("same-action", onward=lambda u: at(u.ahead, u.A))
        yield top.but("argmax-for-max", onward=lambda u: u.ahead.argmax(1))
        for guess, words, onward in [
            (top, "the max over Q(S, ·), and not over Q(S′, ·)", lambda u: best(u.here)),
            (sampled, "Q(S, A′), and not Q(S′, A′)", lambda u: _of_taken(u.here, u)),
            (sampled, "Q(S, A), and not Q(S′, A′)", lambda u: at(u.here, u.A)),
            (top, "the min over Q(S′, ·), and not the max", lambda u: -best(-u.ahead)),
            (
                top,
                "the plain mean of Q(S′, ·), as if it acted at random",
                lambda u: u.ahead.mean(1),
            ),
            (top, "the sum of Q(S′, ·)", lambda u: np.nansum(u.ahead, 1)),
            (top, "the best action of S, and not of S′", lambda u: _of_best(u.ahead, u.here)),
            (top, "the max over the whole table", _best_of_all),
            (top, "nothing of S′: its target is the reward alone", lambda u: 0 * u.old),
        ]:
            yield guess.but("wrong-values", f"It uses {words}.", onward=onward)
        yield sampled.but(
            "other-action", onward=lambda u: np.c_[_of_taken(u.ahead, u)[:, 0], u.ahead]
        )
        for epsilon in epsilons(updates.history):
            right = replace(
                top, rule="expected-sarsa", onward=partial(_expected, _shared, epsilon, False)
            )
            words = "It weighs Q(S′, ·) by the probabilities of S, and not those of S′."
            yield right.but("wrong-values", words, onward=partial(_weighed_as_in_s, epsilon))
            for cause, chances in MISTAKEN_CHANCES:
                yield right.but(cause, onward=partial(_expected, chances, epsilon, False))
    named = [replace(top, rule="expected-sarsa", onward=partial(_expected, _shared, each, False))
             for each in epsilons(updates.history)[:1] if top.rule != "double-q"]  # fmt: skip
    steps = np.arange(n)
    for guess in sound + named:
        yield from mistaken_forms(guess, updates.history)
        for words, powers, extra in [
            ("The first reward is discounted too.", steps + 1, 0),
            ("The first reward is discounted too.", steps + 1, 1),
            *[
                ("The rewards are not discounted.", 0 * steps, 0),
                ("The rewards are not discounted.", 0 * steps, 1 - n),
                ("The rewards are discounted in the wrong order.", steps[::-1], 0),
                *(("Q(S′, A′) needs γ to the power n.", steps, k) for k in (1 - n, -n, -1, 1)),
            ]
            * (n > 1),
        ]:
            earned = partial(_discounted, gamma, powers)
            yield guess.but(
                "missing-gamma", words, earned=earned, extra_power=partial(_plus, extra)
            )
        for words, weights in [
            ("The last of the n rewards is left out.", np.where(steps < n - 1, steps, np.inf)),
            ("The first of the n rewards is left out.", np.where(steps > 0, steps, np.inf)),
        ] * (n > 1):
            yield guess.but("wrong-return", words, earned=partial(_discounted, gamma, weights))


def mistaken_forms(guess: Guess, history: History) -> Iterator[Guess]:
    """With α = 0.5 some are alike, and only a `(1 - alpha)` in the text tells which it is."""
    blends = bool(
        re.search(r"\(\s*1[.0]*\s*-\s*[\w.]*(alpha|lr|rate|size)", history.source.text, re.I)
    )
    ordered = sorted(MISTAKEN_FORMS, key=lambda each: (each[0] in OF_BLENDS) != blends)
    return (guess.but(cause, form=form) for cause, form in ordered)


@lru_cache(1)
def epsilons(history: History) -> list[Array]:
    """The ε of each step, for each that the script might use."""
    named = [*history.called("epsilon", before=True), *history.called("epsilon")]
    series = [*named, *(1 - each for each in named)]
    written = [each for each in history.fractions("epsilon") if 0 < each < 1 + (not named)]
    series += (np.full(len(history.S), each) for each in written)
    return list({each.tobytes(): each for each in series if 0 < np.nanmax(each) <= 1}.values())


def best(rows: Array) -> Array:
    return np.asarray(np.fmax.reduce(rows, 1))


def at(rows: Array, actions: Array) -> Array:
    return np.asarray(rows[np.arange(len(rows)), actions])


def _plus(extra: int, length: Array) -> Array:
    return np.maximum(extra, -length)


def _discounted(gamma: float, powers: Array, updates: Updates) -> Array:
    return np.asarray(updates.rewards @ np.where(np.isinf(powers), 0.0, gamma**powers))


def _of_taken(rows: Array, updates: Updates) -> Array:
    """An A′ that is never taken could have been any, the best most likely."""
    return np.where(updates.A2[:, None] < 0, -np.sort(-rows), at(rows, updates.A2)[:, None])


def _of_best(rows: Array, by: Array) -> Array:
    return np.column_stack(
        [at(rows, by.argmax(1)), np.where(by == best(by)[:, None], rows, np.nan)]
    )


def _in_tables(tables: tuple[int, ...], inside: Part, outside: Part, updates: Updates) -> Array:
    these, others = (part(updates).reshape(len(updates), -1) for part in (inside, outside))
    return np.where(np.isin(updates.table, tables)[:, None], these, others)


def _best_offered(updates: Updates) -> Array:
    """Whatever S′ offers, that includes the action taken there."""
    history, rows = updates.history, updates.ahead
    tried = np.isin(np.arange(history.size), history.pair).reshape(-1, history.width)
    likely = best(np.where(tried[history.S2[updates.step]], rows, np.nan))
    least = -best(-_of_taken(rows, updates))[:, None]
    return np.column_stack([likely, np.where(rows >= least, rows, np.nan)])


def _best_of_all(updates: Updates) -> Array:
    history = updates.history
    entries = np.unique(np.append(history.changed, np.nanargmax(history.first)))[:3000]
    return best(history.value(entries[None, :], updates.made[:, None]))


def _tree(gamma: float, updates: Updates) -> Array:
    """Tree backup with a greedy target: follow the steps taken for as long as they were greedy."""
    history, total = updates.history, np.zeros(len(updates))
    for k in reversed(range(updates.n)):
        step = np.minimum(updates.origin + k, updates.step)
        rows = history.row(history.S2[step], updates.made)
        top, ties = best(rows), (rows == best(rows)[:, None]).sum(1)
        share = (at(rows, history.A2[step]) == top) / ties * (step < updates.step)
        total = updates.R[step] + gamma * np.where(
            history.terminated[step], 0, top + share * (total - top)
        )
    return total


# Expectations, from ε, the best value, the total of all, how many there are and how many tie.


def _shared(epsilon: Array, top: Array, total: Array, count: Array, ties: Array) -> Array:
    return np.asarray((1 - epsilon) * top + epsilon * total / count)


def _among_the_rest(epsilon: Array, top: Array, total: Array, count: Array, ties: Array) -> Array:
    return np.asarray((1 - epsilon) * top + epsilon * (total - top) / (count - 1))


MISTAKEN_CHANCES: list[tuple[str, Callable[..., Array]]] = [
    ("epsilon-not-divided", lambda e, top, total, count, ties: (1 - e) * top + e * total),
    ("epsilon-not-divided", lambda e, top, total, count, ties: (1 - e) * top + e * (total - top)),
    (
        "ties-not-shared",
        lambda e, top, total, count, ties: (1 - e) * top * ties + e * total / count,
    ),
    (
        "wrong-probabilities",
        lambda e, top, total, count, ties: (1 - e) * top + e * (total - top) / count,
    ),
    ("wrong-probabilities", lambda e, top, total, count, ties: top + e * (total - top) / count),
    ("wrong-probabilities", lambda e, top, total, count, ties: top + e * total / count),
]


def _expected(
    chances: Callable[..., Array], epsilon: Array, double: bool, updates: Updates
) -> Array:
    rows = updates.other if double else updates.ahead
    top = at(rows, updates.ahead.argmax(1)) if double else best(rows)
    counts = (~np.isnan(rows)).sum(1), (rows == top[:, None]).sum(1)
    return chances(epsilon[updates.made], top, np.nansum(rows, 1), *counts)


def _weighed_as_in_s(epsilon: Array, updates: Updates) -> Array:
    rows, tied = updates.ahead, updates.here == best(updates.here)[:, None]
    top = np.column_stack([_of_best(rows, updates.here), (rows * tied).sum(1) / tied.sum(1)])
    return np.asarray(top + epsilon[updates.made, None] * (rows.mean(1, keepdims=True) - top))


def _softmax_mean(temperature: Array, updates: Updates) -> Array:
    rows = updates.ahead
    weights = np.exp((rows - best(rows)[:, None]) / temperature[updates.made, None])
    return np.asarray(np.nansum(weights * rows, 1) / np.nansum(weights, 1))
