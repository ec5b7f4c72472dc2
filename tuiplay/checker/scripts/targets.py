"""What a target may be made of. Each gives a number for each update, or a column for each that
would do."""

from collections.abc import Callable

import numpy as np

from tuiplay.checker.scripts.updates import Updates
from tuiplay.engine.storage import Array


def best(rows: Array) -> Array:
    return np.asarray(np.fmax.reduce(rows, 1))


def worst(rows: Array) -> Array:
    return np.asarray(np.fmin.reduce(rows, 1))


def at(rows: Array, actions: Array) -> Array:
    return np.asarray(rows[np.arange(len(rows)), actions])


def discounted(gamma: float, powers: Array, updates: Updates) -> Array:
    return np.asarray(updates.rewards @ np.where(np.isinf(powers), 0.0, gamma**powers))


def of_taken(rows: Array, updates: Updates) -> Array:
    """An A′ that is never taken could have been any, the best most likely."""
    return np.where(updates.A2[:, None] < 0, -np.sort(-rows), at(rows, updates.A2)[:, None])


def of_best(rows: Array, by: Array) -> Array:
    return np.column_stack(
        [at(rows, by.argmax(1)), np.where(by == best(by)[:, None], rows, np.nan)]
    )


def best_offered(updates: Updates) -> Array:
    """Whatever S′ offers, that includes the action taken there."""
    history, rows = updates.history, updates.ahead
    tried = np.isin(np.arange(history.size), history.pair).reshape(-1, history.width)
    likely = best(np.where(tried[history.S2[updates.step]], rows, np.nan))
    least = worst(of_taken(rows, updates))[:, None]
    return np.column_stack([likely, np.where(rows >= least, rows, np.nan)])


def best_of_all(updates: Updates) -> Array:
    history = updates.history
    entries = np.unique(np.append(history.changed, np.nanargmax(history.first)))[:3000]
    return best(history.value(entries[None, :], updates.made[:, None]))


def tree(gamma: float, updates: Updates) -> Array:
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


def shared(epsilon: Array, top: Array, total: Array, count: Array, ties: Array) -> Array:
    return np.asarray((1 - epsilon) * top + epsilon * total / count)


def among_the_rest(epsilon: Array, top: Array, total: Array, count: Array, ties: Array) -> Array:
    return np.asarray((1 - epsilon) * top + epsilon * (total - top) / (count - 1))


def expected(
    chances: Callable[..., Array], epsilon: Array, double: bool, updates: Updates
) -> Array:
    rows = updates.other if double else updates.ahead
    top = at(rows, updates.ahead.argmax(1)) if double else best(rows)
    counts = (~np.isnan(rows)).sum(1), (rows == top[:, None]).sum(1)
    return chances(epsilon[updates.made], top, np.nansum(rows, 1), *counts)


def weighed_as_in_s(epsilon: Array, updates: Updates) -> Array:
    rows, tied = updates.ahead, updates.here == best(updates.here)[:, None]
    top = np.column_stack([of_best(rows, updates.here), (rows * tied).sum(1) / tied.sum(1)])
    return np.asarray(top + epsilon[updates.made, None] * (rows.mean(1, keepdims=True) - top))


def softmax_mean(temperature: Array, updates: Updates) -> Array:
    rows = updates.ahead
    weights = np.exp((rows - best(rows)[:, None]) / temperature[updates.made, None])
    return np.asarray(np.nansum(weights * rows, 1) / np.nansum(weights, 1))
