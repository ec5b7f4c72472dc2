"""Finding the guess that accounts for every one of a script's updates."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from tuiplay.checker.scripts.findings import Slip
from tuiplay.checker.scripts.guesses import Guess, usual_form
from tuiplay.checker.scripts.step_sizes import Precision, StepSizes, Terms, step_sizes
from tuiplay.checker.scripts.updates import Updates, so_far
from tuiplay.engine.storage import Array
from tuiplay.records import readonly

SAMPLE = 120
Guesses = Callable[[Updates, float], Iterable[Guess]]


@readonly
class Fit:
    guess: Guess
    updates: Updates
    precision: Precision
    sizes: StepSizes
    misfits: int

    @classmethod
    def of(cls, guess: Guess, updates: Updates, precision: Precision) -> "Fit":
        terms = guess.terms(updates, precision)
        return cls(guess, updates, precision, *step_sizes(updates, terms))

    def at(self, alpha: float) -> "Fit":
        every = np.full(len(self.updates), alpha)
        return replace(self, sizes=StepSizes("constant", every, every))

    @cached_property
    def terms(self) -> Terms:
        return self.guess.terms(self.updates, self.precision)

    @cached_property
    def alphas(self) -> Array:
        ratios, sizes = self.terms.moved / self.terms.errors[:, 0], self.sizes
        within = (sizes.low * (1 - self.precision.near) <= ratios) & (ratios <= sizes.high)
        return np.where(within, np.maximum(ratios, sizes.low), sizes.high)

    def agrees(self, guess: Guess | None = None, ends: bool | None = None) -> Array:
        """Which updates another guess accounts for, with these step sizes."""
        marked = None if ends is None else np.full(len(self.updates), ends)
        return self.sizes.fit((guess or self.guess).terms(self.updates, self.precision, marked))

    def telling(self, guess: Guess | None = None) -> int:
        """How many updates depend on what follows the first reward, and so put it to the test."""
        u = self.updates
        later = (
            np.abs((guess or self.guess).rest(u, u.terminated)[:, 0]) > 0 if u.n else u.length > 1
        )
        return int((later & (u.judged if u.n else u.moving)).sum())

    def slip(self, rows: Array, right: Guess) -> Slip:
        """The first of these updates, as the right guess would have made it."""
        h = self.updates.history
        if not self.updates.n:  # Several visits make one change, whose target is no step's return.
            visits = h.moment(h.pair, h.end)
            once = rows & ~np.isin(visits[self.updates.origin], visits[so_far(visits) > 1])
            rows = once if once.any() else rows
        k = np.flatnonzero(rows)[np.argmin(self.updates.made[rows])]
        u, alpha = self.updates.some(np.array([k])), float(self.alphas[k])
        old = float(u.old[0])
        earned, rest = float(right.earned(u)[0]), float(right.rest(u, u.terminated)[0, 0])
        discount = right.gamma ** int(u.length[0])
        onward = f" + {discount:.6g} × {rest / discount:.6g}" if u.n and not u.terminated[0] else ""
        return Slip(
            int((u.step if u.n else u.origin)[0]),
            int(u.made[0]),
            int(h.pair[u.origin[0]] + u.table[0] * h.size),
            old + alpha * (earned + rest - old),
            f"{old:.6g} + {alpha:.6g} × ({earned:.6g}{onward} - {old:.6g})".replace("- -", "+ "),
        )


def fits(updates: Updates, precision: Precision, guesses: Guesses) -> Iterator[Fit]:
    """Each guess that accounts for all, with each γ that the script might have."""
    sample = updates.some(_sample(updates))
    for gamma in filter(None, updates.history.fractions("gamma")):
        for guess in guesses(updates, gamma):
            if not Fit.of(guess, sample, precision).misfits:
                fit = Fit.of(guess, updates, precision)
                # With α = 1, several mistaken forms are the right one, and visits undo each other.
                plain = guess.form is usual_form and not guess.steady
                shared = fit.sizes.kind != "visits" or not guess.steady
                if not fit.misfits and shared and (plain or fit.sizes.low.min() < 0.999):
                    yield fit


def nearest(updates: Updates, precision: Precision, guesses: Guesses) -> Fit:
    sample = updates.some(_sample(updates))
    gammas = filter(None, updates.history.constants("gamma") or updates.history.fractions("gamma"))
    tried = (
        Fit.of(guess, sample, precision) for gamma in gammas for guess in guesses(updates, gamma)
    )
    return Fit.of(min(tried, key=lambda fit: fit.misfits).guess, updates, precision)


def _sample(updates: Updates) -> Array:
    """Those that change something, spread over the training."""
    moving = np.flatnonzero(updates.moving)
    return moving[:: 1 + len(moving) // SAMPLE]
