"""Monte Carlo's targets, sound and mistaken."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tuiplay.checker.scripts.guesses import Guess
from tuiplay.checker.scripts.mistakes import mistaken_forms
from tuiplay.checker.scripts.updates import Updates, so_far
from tuiplay.engine.storage import Array


class Visits:
    """Each episode's visits to each pair, and a return for every step."""

    def __init__(self, updates: Updates, returns: Array) -> None:
        self.updates, self.returns, h = updates, returns, updates.history
        _, self.group, self.count = np.unique(
            h.moment(h.pair, h.end), return_inverse=True, return_counts=True
        )
        self.rank = so_far(self.group) - 1
        """0 for a first visit."""
        self.later = self.count[self.group] - 1 - self.rank

    def guess(self, gamma: float, weights: Array, detail: str) -> Guess:
        """An update whose error is the weighted sum of those of all its visits."""
        total, weight = (
            np.bincount(self.group, weights * self.returns),
            np.bincount(self.group, weights),
        )

        def earned(u: Updates) -> Array:
            return np.asarray(
                total[self.group[u.origin]] + (1 - weight[self.group[u.origin]]) * u.old
            )

        return Guess("monte-carlo", gamma, earned, lambda u: np.zeros(len(u)), detail=detail)

    def sound(self, gamma: float) -> Iterator[Guess]:
        yield self.guess(gamma, 1.0 * (self.rank == 0), "first-visit")
        yield self.guess(gamma, np.ones(len(self.rank)), "every-visit")
        # With a step size, each visit wears down those that were learned from before it.
        left = 1 - self._step_sizes()
        for order in self.later, self.rank:
            yield replace(self.guess(gamma, left**order, "every-visit"), steady=True)

    def _step_sizes(self) -> Array:
        """That of each step's episode, from the pairs that it visited only once."""
        u, sizes = self.updates, np.full(len(self.rank), np.nan)
        ratios = (u.new - u.old) / (self.returns[u.origin] - u.old)
        once = (self.count[self.group[u.origin]] == 1) & (ratios > 0) & (ratios <= 1)
        once &= np.abs(u.new - u.old) > 1e-4 * np.abs(u.old)
        sizes[u.made[once]] = ratios[once]
        sizes = sizes[u.history.end]
        return np.where(np.isnan(sizes), np.median(ratios[once]) if once.any() else 0.0, sizes)


def sound_returns(updates: Updates, gamma: float) -> Iterator[Guess]:
    return Visits(updates, _backward(updates.R, updates.history.last, gamma)).sound(gamma)


def mistaken_returns(updates: Updates, gamma: float) -> Iterator[Guess]:
    h, R = updates.history, updates.R
    right = Visits(updates, G := _backward(R, h.last, gamma))
    sound = list(right.sound(gamma))
    yield sound[0].but("last-visit", earned=right.guess(gamma, 1.0 * (right.later == 0), "").earned)
    for guess in sound[:2]:
        yield from mistaken_forms(guess, h)
    age, starts, plain = h.step - h.begin, h.step == h.begin, _backward(R, h.last, 1.0)
    onward, carried = np.where(h.last, 0, np.roll(G, -1)), np.lexsort((h.step, -h.episode))
    unreset = _backward(R[carried], 0 * h.last, gamma)[np.argsort(carried)]
    earlier = "It sums those before the step, and not those after."
    whole = "Every step gets the return of the whole episode."
    wrong_rewards = [
        (earlier, _backward(R[::-1], starts[::-1], gamma)[::-1]),
        (earlier, G[h.begin] - gamma ** (age + 1) * onward),
        (whole, G[h.begin]),
        (whole, plain[h.begin]),
        ("It takes only the step's own reward.", R),
        ("It leaves out the step's own reward.", onward),
        ("G is not set to 0 for each episode.", unreset),
    ]
    from_the_end = _backward(R * gamma ** (h.end - h.step), h.last, 1.0)
    wrong_discounts = [
        ("Its powers of γ count from the episode's start, not from the step.", gamma**age * G),
        ("The first reward is discounted too.", gamma * G),
        ("It multiplies the reward by γ, where G ← γG + R multiplies G.", gamma * plain),
        ("The rewards are discounted in the wrong order.", from_the_end),
    ]
    for cause, words, returns in [
        *(("wrong-return", *each) for each in wrong_rewards),
        *(("missing-gamma", *each) for each in wrong_discounts),
    ]:
        for guess, wrong in zip(sound, Visits(updates, returns).sound(gamma), strict=True):
            yield guess.but(cause, words, earned=wrong.earned)


def _backward(rewards: Array, last: Array, gamma: float) -> Array:
    returns, G = [], 0.0
    for R, ends in zip(rewards[::-1].tolist(), last[::-1].tolist(), strict=True):
        G = R + (0.0 if ends else gamma * G)
        returns.append(G)
    return np.array(returns[::-1])
