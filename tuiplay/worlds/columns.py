"""A table of transitions as columns of numbers, which is how a world made in Python is kept."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tuiplay.engine.core.settings import canonical
from tuiplay.engine.mdp import MDP
from tuiplay.engine.storage import Array
from tuiplay.engine.world import World
from tuiplay.worlds.fields import MAX_REWARD, Fields, label
from tuiplay.worlds.tables import SLACK, Table, require_size, world_of

KEYS = ("columns", "states", "action_names", "start")
COLUMNS = {
    "start": "<f8",  # For each state.
    "actions": "<i4",
    "outcomes": "<i4",  # For each state's each action.
    "probability": "<f8",  # For each outcome.
    "next": "<i4",
    "reward": "<f8",
    "ends": "?",
}
MOST_LISTED = 10_000
"""A longer column is kept as its bytes in Base64, which is many times smaller and quicker."""


def packed(columns: Mapping[str, Array]) -> dict[str, Any]:
    typed = {name: np.asarray(columns[name], kind) for name, kind in COLUMNS.items()}
    return {
        name: each.tolist() if len(each) <= MOST_LISTED else base64.b64encode(each.data).decode()
        for name, each in typed.items()
    }


def read_world(spec: Fields, name: str) -> World:
    return world_of(read_columns(spec), name)


def read_columns(spec: Fields) -> Table:
    given = Fields(spec.table["columns"], list(COLUMNS))
    start, actions, outcomes, probability, following, reward, ends = (
        _column(name, given.required(name)) for name in COLUMNS
    )
    if not (
        0 < len(start) == len(actions)
        and actions.sum() == len(outcomes)
        and {outcomes.sum()} == set(map(len, (probability, following, reward, ends)))
        and min(actions.min(), outcomes.min(initial=1)) > 0
        and 0 <= following.min() <= following.max() < len(start)
    ):
        raise ValueError("the columns do not fit together")
    require_size(len(start), int(actions.max()))
    first = np.concatenate([[0], np.cumsum(outcomes)])
    totals = np.append(np.add.reduceat(probability, first[:-1]), start.sum())
    if not (min(probability.min(), start.min()) >= 0 and abs(totals - 1).max() <= SLACK):
        raise ValueError("the columns have probabilities that are negative, or do not sum to 1")
    if not abs(reward).max() <= MAX_REWARD:
        raise ValueError(f"the columns have a reward that is not within ±{MAX_REWARD:g}")
    mdp = MDP(
        start=start / totals[-1],
        action_counts=actions.astype(int),
        first=first,
        probability=probability / np.repeat(totals[:-1], outcomes),
        next_state=following.astype(np.uint32),
        reward=reward,
        noise=np.zeros(len(reward)),
        terminated=ends,
        fell=np.zeros(len(reward), bool),
    )
    states, action_names = _names(spec, mdp)
    if "start" in spec:
        mdp = replace(mdp, start=_only(spec.table["start"], states or range(mdp.states)))
    return mdp, states, action_names


def _only(start: object, states: Sequence[object]) -> Array:
    """The chances of starting, if it is always in the state of that name."""
    names, wanted = list(map(str, states)), label(start, "start")
    found = [name == wanted for name in names]
    if not any(found):
        found = [canonical(name) == canonical(wanted) for name in names]
    if sum(found) != 1:
        import difflib

        like = difflib.get_close_matches(wanted, names[:MOST_LISTED], n=1) or names
        raise ValueError(f"the start {wanted!r} is not the name of a state, as {like[0]!r} is")
    return np.array(found, float)


def _column(name: str, stored: Any) -> Array:
    try:
        if isinstance(stored, str):
            return np.frombuffer(bytearray(base64.b64decode(stored)), COLUMNS[name])
        column = np.fromiter(stored, COLUMNS[name])
        if column.tolist() == stored:
            return column
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError(f"the column {name} is damaged")


def _names(spec: Fields, mdp: MDP) -> tuple[tuple[str, ...], tuple[tuple[str, ...], ...]]:
    states = tuple(label(name, "a state") for name in spec.get("states", []))
    rows = spec.get("action_names", [list(range(mdp.actions))])
    sizes = [len(row) if isinstance(row, list) else 0 for row in rows]
    if len(states) not in (0, mdp.states) or sizes not in (
        [mdp.actions],
        mdp.action_counts.tolist(),
    ):
        raise ValueError("the names of the states or actions do not fit the columns")
    return states, tuple(tuple(label(name, "an action") for name in row) for row in rows)
