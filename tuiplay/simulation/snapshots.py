"""Copying out all that a run has learned and where it stands, and putting it back."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tuiplay.engine.agent import NO_ACTION
from tuiplay.engine.loop import TRAIL, Run
from tuiplay.engine.storage import Array, array, leaves, view

Snapshot = Mapping[str, Any]

# These paths are the keys of saved files: renaming one needs a new format version.
KEPT = (
    *("agent.Q", "agent.visits", "agent.steps", "agent.explored", "agent.chance."),
    *("agent.window.", "agent.traces.", "agent.model.", "world.phase", "last."),
    *("watch.trail", "watch.discount", "watch.last_fall"),
    *("state", "action", "episode", "truncations"),
)
DERIVED = ("world.phase_ends", "agent.model.stochastic", "agent.model.noisy")


def _kept(run: Run) -> list[tuple[str, Any, str]]:
    return [
        (path, owner, field.name)
        for path, owner, field in leaves(run)
        if path.startswith(KEPT) and path not in DERIVED
    ]


def take(run: Run) -> Snapshot:
    snapshot = {}
    for path, owner, name in _kept(run):
        value = getattr(owner, name)
        if isinstance(value, memoryview | np.ndarray):
            value = np.asarray(value)[: getattr(owner, "length", None)].copy()
        snapshot[path] = value.item() if isinstance(value, np.generic) else value
    return snapshot


def put_back(run: Run, snapshot: Snapshot) -> None:
    """The run has to be configured again afterwards."""
    for path, owner, name in _kept(run):
        value = snapshot[path]
        setattr(owner, name, view(value.copy()) if isinstance(value, np.ndarray) else value)


def size(snapshot: Snapshot) -> int:
    return sum(value.nbytes for value in snapshot.values() if isinstance(value, np.ndarray))


def is_sound(snapshot: Snapshot, fresh: Run) -> bool:
    """Whether a snapshot from a file fits a run. Compiled code trusts every index in it."""
    s, blank = snapshot, take(fresh)
    states, actions = fresh.world.states, fresh.world.actions
    counts = array(fresh.agent.action_counts)

    def form(value: Any) -> Any:
        return (value.dtype, value.ndim) if isinstance(value, np.ndarray) else type(value)

    def pairs(S: Any, A: Any) -> bool:
        return _within(S, states) and _within(A, counts[S])

    def listed(part: str, *names: str) -> bool:
        same = all(len(s[f"{part}.{name}"]) == s[f"{part}.length"] for name in names)
        return same and pairs(s[f"{part}.S"], s[f"{part}.A"])

    tables = ("agent.Q", "agent.Q1", "agent.Q2", "agent.visits")
    return (
        {path: form(value) for path, value in s.items()} == {p: form(v) for p, v in blank.items()}
        and all(-1 <= value < 2**62 for value in s.values() if isinstance(value, int))
        and all(s[path].shape == blank[path].shape for path in tables)
        and _within(s["agent.visits"], 2**62)
        and listed("agent.window", "S", "A", "R", "G")
        and s["agent.window.length"] <= s["agent.steps"] - s["episode_start"]
        and listed("agent.traces", "S", "A", "z")
        and _distinct(s["agent.traces.S"].astype(int) * actions + s["agent.traces.A"])
        and pairs(s["state"], 0 if s["action"] == NO_ACTION else s["action"])
        and pairs(s["last.S"], s["last.A"])
        and pairs(s["watch.last_fall_state"], s["watch.last_fall_action"])
        and _within(s["last.S2"], states)
        and _within(s["watch.trail"], states)
        and len(s["watch.trail"]) == TRAIL
        and _within(s["world.phase"], len(fresh.world.phase_ends))
        and _sound_model({p[12:]: v for p, v in s.items() if "model." in p}, counts, actions)
    )


def _within(values: Any, limit: Any) -> bool:
    return bool(np.all((values >= 0) & (values < limit)))


def _distinct(values: Array) -> bool:
    return len(np.unique(values)) == len(values)


def _sound_model(model: Snapshot, counts: Array, actions: int) -> bool:
    sizes = {name: len(value) for name, value in model.items() if isinstance(value, np.ndarray)}
    if not any(sizes.values()):
        return bool(model["seen"] == model["extras"] == 0)
    states, pairs, entries = len(counts), len(counts) * actions, sizes["count"]
    expected = dict.fromkeys(sizes, entries) | dict.fromkeys(
        ("seen_states", "tried_counts"), states
    )
    if sizes != expected | dict.fromkeys(("tried_actions", "last_tried", "total"), pairs):
        return False
    known, link = model["count"][:pairs] > 0, model["link"]
    tried = np.arange(actions) < model["tried_counts"][:, None]
    listed = np.arange(states)[:, None] * actions + model["tried_actions"].reshape(-1, actions)
    if not (
        _within(model["extras"], entries - pairs + 1)
        and _within(model["S2"], states)
        and _within(model["count"], 2**62)
        and _within(model["tried_counts"], counts + 1)
        and _within(model["tried_actions"].reshape(-1, actions), counts[:, None])
        and np.array_equal(np.sort(listed[tried]), np.flatnonzero(known))
        and np.array_equal(
            np.sort(model["seen_states"][: model["seen"]]), np.flatnonzero(model["tried_counts"])
        )
        and _within(model["seen"], states + 1)
    ):
        return False
    entry = owner = np.flatnonzero(model["total"])
    left = model["total"].copy()
    while len(entry):  # Each chain must lead onward, and add up to its total.
        left[owner] -= model["count"][entry]
        onward = link[entry] > 0
        following = link[entry][onward]
        if not _within(following, pairs + model["extras"]) or (following <= entry[onward]).any():
            return False
        entry, owner = following, owner[onward]
    return bool((left <= 0).all() and (model["total"] >= 0).all())
