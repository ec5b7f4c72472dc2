"""The usual mistakes in a script's update, each as a change to a sound guess.

Of two that fit, the earlier is named. Monte Carlo's are in `returns.py`.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np

from tuiplay.checker.scripts.guesses import (
    Form,
    Guess,
    Part,
    epsilons,
    rarer_guesses,
    sound_guesses,
)
from tuiplay.checker.scripts.history import History
from tuiplay.checker.scripts.reading import inverted_end
from tuiplay.checker.scripts.source import Source
from tuiplay.checker.scripts.targets import (
    at,
    best,
    best_of_all,
    discounted,
    expected,
    of_best,
    of_taken,
    shared,
    weighed_as_in_s,
    worst,
)
from tuiplay.checker.scripts.updates import Updates
from tuiplay.engine.storage import Array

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
# From ε, the best value, the total of all, how many there are and how many tie.
MISTAKEN_CHANCES: list[tuple[str, Callable[..., Array]]] = [
    ("epsilon-not-divided", lambda e, top, total, n, ties: (1 - e) * top + e * total),
    ("epsilon-not-divided", lambda e, top, total, n, ties: (1 - e) * top + e * (total - top)),
    ("ties-not-shared", lambda e, top, total, n, ties: (1 - e) * top * ties + e * total / n),
    ("wrong-probabilities", lambda e, top, total, n, ties: (1 - e) * top + e * (total - top) / n),
    ("wrong-probabilities", lambda e, top, total, n, ties: top + e * (total - top) / n),
    ("wrong-probabilities", lambda e, top, total, n, ties: top + e * total / n),
]
CROSSED = "The table that is updated should pick the action, and the other give its value."
OF_TWO_TABLES: list[tuple[str, str, Part]] = [
    ("one-table", "", lambda u: best(u.ahead)),
    ("one-table", "", lambda u: best(u.other)),
    ("wrong-values", CROSSED, lambda u: of_best(u.ahead, u.other)),
    ("wrong-values", "It picks the best of S, and not of S′.", lambda u: of_best(u.other, u.here)),
    ("same-action", "", lambda u: at(u.other, u.A)),
    ("argmax-for-max", "", lambda u: u.ahead.argmax(1)),
]


def mistaken_guesses(updates: Updates, gamma: float) -> Iterator[Guess]:
    top, sampled = sound_guesses(updates, gamma)
    meant = [top, sampled]
    if inverted := inverted_end(updates.history.moves, updates.history.source):
        usual = list(sound_guesses(updates, inverted.gamma or gamma))
        named = chain(usual, rarer_guesses(updates, usual[0].gamma))
        right = next((each for each in named if each.rule == inverted.rule), usual[0])
        yield right.but("inverted-end", onward=lambda u: 0 * u.old)
    if top.rule == "double-q":
        yield from _wrong_roles(top)
    else:
        yield from _wrong_values(top, sampled, updates.history.source)
        for epsilon in epsilons(updates.history):
            onward = partial(expected, shared, epsilon, False)
            meant.append(replace(top, rule="expected-sarsa", onward=onward))
            yield from _wrong_expectations(meant[-1], epsilon)
    for guess in meant[:3]:  # With the likeliest ε only.
        yield from mistaken_forms(guess, updates.history)
        yield from _wrong_sums(guess, updates.n)


def mistaken_forms(guess: Guess, history: History) -> Iterator[Guess]:
    """With α = 0.5 some are alike, and only a `(1 - alpha)` in the text tells which it is."""
    blends = bool(
        re.search(r"\(\s*1[.0]*\s*-\s*[\w.]*(alpha|lr|rate|size)", history.source.text, re.I)
    )
    ordered = sorted(MISTAKEN_FORMS, key=lambda each: (each[0] in OF_BLENDS) != blends)
    return (guess.but(cause, form=form) for cause, form in ordered)


def _wrong_roles(right: Guess) -> Iterator[Guess]:
    for cause, words, wrong in OF_TWO_TABLES:
        for tables in (0, 1), (0,), (1,):
            only = " Only one of its two branches is wrong." * (len(tables) == 1)
            mixed = partial(_in_tables, tables, wrong, right.onward)
            yield right.but(cause, (words + only).strip(), onward=mixed)


def _in_tables(tables: tuple[int, ...], inside: Part, outside: Part, updates: Updates) -> Array:
    these, others = (part(updates).reshape(len(updates), -1) for part in (inside, outside))
    return np.where(np.isin(updates.table, tables)[:, None], these, others)


def _wrong_values(top: Guess, sampled: Guess, source: Source) -> Iterator[Guess]:
    yield top.but("same-action", onward=lambda u: at(u.ahead, u.A))
    yield top.but("argmax-for-max", onward=lambda u: u.ahead.argmax(1))
    # While no value is above 0, this is the same as a target of the reward alone.
    if re.search(r"(?i)\b(best|max|top)\w* = 0|max\(0", source.text + source.sums):
        words = "Its max is never less than 0. Start the search for it from -inf."
        yield top.but("wrong-values", words, onward=lambda u: np.maximum(0, best(u.ahead)))
    for guess, words, onward in [
        (top, "the max over Q(S, ·), and not over Q(S′, ·)", lambda u: best(u.here)),
        (sampled, "Q(S, A′), and not Q(S′, A′)", lambda u: of_taken(u.here, u)),
        (sampled, "Q(S, A), and not Q(S′, A′)", lambda u: at(u.here, u.A)),
        (top, "the min over Q(S′, ·), and not the max", lambda u: worst(u.ahead)),
        (top, "the plain mean of Q(S′, ·), as if it acted at random", lambda u: u.ahead.mean(1)),
        (top, "the sum of Q(S′, ·)", lambda u: np.nansum(u.ahead, 1)),
        (top, "the best action of S, and not of S′", lambda u: of_best(u.ahead, u.here)),
        (top, "the max over the whole table", best_of_all),
        (top, "nothing of S′: its target is the reward alone", lambda u: 0 * u.old),
        (top, "only the first action of S′, and not the best", lambda u: u.ahead[:, 0]),
        (top, "only the last action of S′, and not the best", lambda u: u.ahead[:, -1]),
    ]:
        yield guess.but("wrong-values", f"It uses {words}.", onward=onward)
    yield sampled.but("other-action", onward=lambda u: np.c_[of_taken(u.ahead, u)[:, 0], u.ahead])


def _wrong_expectations(right: Guess, epsilon: Array) -> Iterator[Guess]:
    words = "It weighs Q(S′, ·) by the probabilities of S, and not those of S′."
    yield right.but("wrong-values", words, onward=partial(weighed_as_in_s, epsilon))
    for cause, chances in MISTAKEN_CHANCES:
        yield right.but(cause, onward=partial(expected, chances, epsilon, False))


def _wrong_sums(right: Guess, n: int) -> Iterator[Guess]:
    """Each has a power of γ for each reward, and says by how much that of the rest is off."""
    steps = np.arange(n)
    ways = [("missing-gamma", "The first reward is discounted too.", steps + 1, k) for k in (0, 1)]
    if n > 1:
        but_last, but_first = (np.where(steps == k, np.inf, steps) for k in (n - 1, 0))
        power = "Q(S′, A′) needs γ to the power n."
        ways += [
            ("missing-gamma", "The rewards are not discounted.", 0 * steps, 0),
            ("missing-gamma", "The rewards are not discounted.", 0 * steps, 1 - n),
            ("missing-gamma", "The rewards are discounted in the wrong order.", steps[::-1], 0),
            *(("missing-gamma", power, steps, k) for k in (1 - n, -n, -1, 1)),
            ("wrong-return", "The last of the n rewards is left out.", but_last, 0),
            ("wrong-return", "The first of the n rewards is left out.", but_first, 0),
        ]
    for cause, words, powers, extra in ways:
        earned = partial(discounted, right.gamma, powers)
        yield right.but(cause, words, earned=earned, extra_power=extra)
