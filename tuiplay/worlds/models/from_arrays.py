"""A world from a matrix of probabilities for each action, as pymdptoolbox takes them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tuiplay.engine.storage import Array
from tuiplay.engine.world import MAX_OUTCOMES, World
from tuiplay.worlds.fields import MAX_REWARD, brief
from tuiplay.worlds.models.model import Model
from tuiplay.worlds.tables import SLACK, require_size


def from_arrays(P: Any, R: Any, start: Any = 0, **settings: Any) -> World:
    """A world from P[a][s, s′], dense or sparse, and R[s, a], R[a][s, s′] or R[s].

    `start` is a state, a probability for each state, or a dict of states and probabilities.
    `settings`, such as gamma or max_steps, become the world's defaults. `features` may also be a
    row of numbers for each state, and `weights` then gives theirs at the start.

    >>> from_arrays([[[0.5, 0.5], [0.0, 1.0]]], [[-1.0], [0.0]])
    """
    names = list(P) if isinstance(P, Mapping) else None
    if names and isinstance(R, Mapping) and set(R) == set(names):
        R = [R[name] for name in names]
    matrices, shape = _numbers("P", [P[name] for name in names] if names else P)
    if len(shape) != 3 or shape[1] != shape[2] or 0 in shape:
        hint = ": pass P.transpose(1, 0, 2)" if len(shape) == 3 and shape[0] == shape[2] else ""
        hint = ": pass P.transpose(2, 0, 1)" if len(shape) == 3 and shape[0] == shape[1] else hint
        raise ValueError(f"P must have the shape (actions, states, states), not {shape}{hint}")
    actions, states, _ = shape
    require_size(states, actions)
    names, layers = names or list(range(actions)), _layers(matrices)
    if (
        sum(each.nnz if _is_sparse(each) else np.count_nonzero(each) for each in layers)
        > MAX_OUTCOMES
    ):
        raise ValueError(f"P has more than the limit of {MAX_OUTCOMES:,} entries that are not 0")
    entries = list(map(_entries, layers))
    # A state with no way on under any action is an end, which stays put.
    ends = np.flatnonzero(sum(np.bincount(s, minlength=states) for s, _, _ in entries) == 0)
    for name, (state, following, chance) in zip(names, entries, strict=True):
        rows, columns = (np.bincount(each, chance, states) for each in (state, following))
        if abs(columns - 1).max() <= SLACK < abs(rows - 1).max():
            raise ValueError(
                f"the columns of P[{name!r}] sum to 1, but its rows must: transpose it, "
                "so that P[a][s, s′] is the chance of going from s to s′"
            )
    entries = [
        (np.append(state, ends), np.append(following, ends), np.append(chance, np.ones(len(ends))))
        for state, following, chance in entries
    ]
    reward = np.concatenate(_rewards(R, states, entries))
    pair = np.concatenate([state * actions + a for a, (state, _, _) in enumerate(entries)])
    following, chance = (np.concatenate([each[k] for each in entries]) for k in (1, 2))
    order = np.argsort(pair, kind="stable")
    model = Model(
        range(states),
        [names],
        np.bincount(pair, minlength=states * actions),
        chance[order],
        following[order],
        reward[order],
        np.isin(pair[order] // actions, ends),
    )
    return model.world("arrays", "P[{action!r}], row {state}", start, settings)


def _is_sparse(matrix: Any) -> bool:
    return hasattr(matrix, "tocoo")


def _numbers(name: str, given: Any) -> tuple[Any, tuple[int, ...]]:
    """An array, a sparse one, or a list of sparse and dense matrices; and the shape of it all."""
    if _is_sparse(given):
        return given, given.shape
    loose = isinstance(given, list | tuple) or getattr(given, "dtype", None) == object  # noqa: E721
    if loose and any(_is_sparse(each) or getattr(each, "ndim", 0) == 2 for each in given):
        parts, shapes = zip(
            *(_numbers(f"{name}[{k}]", v) for k, v in enumerate(given)), strict=True
        )
        for k in (k for k, shape in enumerate(shapes) if shape != shapes[0]):
            raise ValueError(f"{name}[{k}] has the shape {shapes[k]} but {name}[0] has {shapes[0]}")
        return parts, (len(parts), *shapes[0])
    try:
        dense = np.asarray(list(given) if loose else given)
        if given is not None and dense.dtype.kind in "biufO":
            return np.asarray(dense, float if dense.dtype == object else None), dense.shape
    except (TypeError, ValueError):
        pass
    raise ValueError(f"{name} must be numbers in rows of one length, not {brief(given)}")


def _layers(matrices: Any) -> list[Any]:
    stack = matrices.tocoo() if _is_sparse(matrices) else matrices
    layers = [stack[a] for a in range(stack.shape[0])] if _is_sparse(stack) else stack
    return [each.tocsr() if _is_sparse(each) else each for each in layers]


def _entries(matrix: Any) -> tuple[Array, Array, Array]:
    """The row, column and value of all that is not 0, in one order however it is stored."""
    if _is_sparse(matrix):
        (matrix := matrix.copy()).sum_duplicates()
    rows, columns = matrix.nonzero()
    return rows, columns, _at(matrix, rows, columns)


def _at(matrix: Any, rows: Array, columns: Array) -> Array:
    return np.asarray(matrix[rows, columns] if len(rows) else (), float).ravel()


def _rewards(R: Any, states: int, entries: list[tuple[Array, Array, Array]]) -> list[Array]:
    """For each action, the reward of each of its entries."""
    (given, shape), actions = _numbers("R", R), len(entries)
    if shape == (actions, states, states):
        layers = _layers(given)
        for action, layer in enumerate(layers):
            _require_rewards(f"R[{action}]", layer)
        return [_at(layer, *each[:2]) for layer, each in zip(layers, entries, strict=True)]
    if shape not in ((states, actions), (states,), (states, 1)):
        hints = {(actions, states): "R.T", (states, actions, states): "R.transpose(1, 0, 2)"}
        raise ValueError(
            f"R must have the shape (states, actions) = {states, actions}, "
            f"(actions, states, states) = {actions, states, states} or (states,), not {shape}"
            + (f": pass {hints[shape]}" if shape in hints else "")
        )
    table = given.toarray() if _is_sparse(given) else given
    _require_rewards("R", table)
    table = np.broadcast_to(table.reshape(states, -1), (states, actions))
    return [table[each[0], action].astype(float) for action, each in enumerate(entries)]


def _require_rewards(name: str, table: Any) -> None:
    values = (table := table.tocoo()).data if (sparse := _is_sparse(table)) else table
    for first in np.argwhere(~((values >= -MAX_REWARD) & (values <= MAX_REWARD)))[:1]:
        place = [int(each[first[0]]) for each in table.coords] if sparse else first.tolist()
        value = values[tuple(first)]
        hint = ": with from_table, a state can leave an action out" * bool(value == -np.inf)
        raise ValueError(f"{name}{place} must be within ±{MAX_REWARD:g}, not {value:g}{hint}")
