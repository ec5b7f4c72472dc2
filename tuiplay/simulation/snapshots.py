"""Copying out all that a run has learned and where it stands, and putting it back."""

from collections.abc import Iterator, Mapping
from dataclasses import Field, replace
from typing import Any

import numpy as np

from tuiplay.engine.core.agent import NO_ACTION
from tuiplay.engine.core.declarations import Context
from tuiplay.engine.core.loop import Run
from tuiplay.engine.core.runs import reconfigure
from tuiplay.engine.envs.stepped import Shape
from tuiplay.engine.features.path import STARTS
from tuiplay.engine.probes.watch import TRAIL
from tuiplay.engine.storage import declared_type, marked, part_names, stored_fields
from tuiplay.engine.world import Phase

Snapshot = Mapping[str, Any]


def saved(
    state: Any, prefix: str = "", whole: bool = False
) -> Iterator[tuple[str, Any, Field[Any]]]:
    """(path, owner, field) of what is marked Saved or lies inside that, unless it is derived."""
    parts = part_names(state)
    for field in stored_fields(state):
        wanted = whole or marked(field, "saved")
        if field.name in parts:
            yield from saved(getattr(state, field.name), f"{prefix}{field.name}.", wanted)
        elif wanted and "derived" not in field.metadata:
            yield prefix + field.name, state, field


def take(run: Run) -> Snapshot:
    snapshot = dict(run.spare)
    for path, owner, field in saved(run):
        value, about = getattr(owner, field.name), field.metadata
        if isinstance(value, memoryview | np.ndarray):
            value = np.asarray(value)[
                : getattr(owner, about["upto"]) if about.get("upto") else None
            ]
            unused = about.get("size") and not about["start"] and not about["upto"]
            value = value[: 0 if unused and not value.any() else None].copy()
        else:
            value = declared_type(field)(value)
        snapshot[path] = value
    return snapshot


def put_back(run: Run, snapshot: Snapshot, context: Context) -> None:
    """Settings that it lacks are taken from the context."""
    run.spare = dict(snapshot)
    for path, owner, field in saved(run):
        value = run.spare.pop(path, None)
        if isinstance(value, np.ndarray):
            value = None if value.ndim == 2 and not value.size else value.copy().data
        if value is not None:
            setattr(owner, field.name, value)
    held = filter(context.algorithm.has, vars(context.settings))  # A policy is held by no field.
    reconfigure(run, context, [k for k in held if f"agent.{k}" not in snapshot])


def same(a: Snapshot, b: Snapshot) -> bool:
    """In all that both have. Arrays may differ in their spare room."""

    def bits(value: Any) -> bytes:
        return np.asarray(value).tobytes().rstrip(b"\0")

    return all(bits(a[path]) == bits(b[path]) for path in a.keys() & b.keys())


def size(snapshot: Snapshot) -> int:
    return sum(value.nbytes for value in snapshot.values() if isinstance(value, np.ndarray))


def form(value: Any) -> Any:
    return (value.dtype, value.ndim) if isinstance(value, np.ndarray) else type(value)


def is_sound(snapshot: Snapshot, run: Run, context: Context) -> bool:
    """Whether a snapshot from a file fits a fresh run. Compiled code trusts every index in it."""
    s, mdp, own = snapshot, context.world.mdp, context.algorithm.source is not None
    for path, blank in take(run).items():
        # Format 1 has no settings, and empty tables in place of unused ones.
        value = s.get(path, blank) if path.startswith("agent.") else s[path]
        unused = not path.endswith(("agent.Q", ".w")) and np.ndim(value) == 2 and not len(value)
        alike = form(value) == form(blank) and (np.ndim(blank) < 2 or value.shape == blank.shape)
        if not (alike or unused or (own and np.ndim(blank) == 0)):
            return False
    starts = mdp.states * context.world.external
    if run.continuous:
        if not (rows := _rows_of_path(s, len(context.world.box))):
            return False
        mdp = Shape(mdp.states + rows, mdp.actions, "")
    put_back(run, snapshot, context)
    if run.continuous:  # Parts hold their states against the world's, which now has those rows.
        context = replace(context, world=replace(context.world, phases=(Phase(0, mdp),)))
    for path, owner, field in saved(run):
        value, upto = getattr(owner, field.name), field.metadata.get("upto")
        if upto and path in s and len(s[path]) != getattr(owner, upto):
            return False
        if not own and type(value) is int and "setting" not in field.metadata and value < -1:
            return False
        setting = None if own or field.name == "epsilon" else field.metadata.get("setting")
        if setting and value != setting.encode(getattr(context.settings, field.name)):
            return False
    parts = [run.agent, *(getattr(run.agent, name) for name in part_names(run.agent))]
    return (
        all(part.is_sound(context) for part in parts if hasattr(part, "is_sound"))
        and s.get("agent.window.length", 0) <= s["agent.steps"] - s["episode_start"]
        and mdp.offers(s["state"], 0 if s["action"] == NO_ACTION else s["action"])
        and not (run.continuous and s["state"] < mdp.states - rows)
        and mdp.offers(s["last.S"], s["last.A"])
        and mdp.offers(s["watch.last_fall_state"], s["watch.last_fall_action"])
        and mdp.offers(np.append(s["watch.trail"], s["last.S2"]), 0)
        and len(s["watch.trail"]) == TRAIL
        and len(s.get("world.started", ())) == starts
        and len(run.world.true_values) == mdp.actions * context.world.bandit
        and 0 <= s["world.phase"] < len(context.world.phases)
    )


def _rows_of_path(s: Snapshot, dimensions: int) -> int:
    """How many are in use, or 0 if it is unsound. A point that is NaN would have any tile."""
    points, now = s["agent.path.points"], s.get("world.point", np.zeros(dimensions))
    rows, rest = divmod(len(points), dimensions)
    numbers = np.isfinite(points).all() and len(now) == dimensions and (abs(now) < 1e6).all()
    placed = STARTS - 1 <= s["agent.path.row"] < rows and s["agent.path.start"] in range(rows)
    return rows if numbers and placed and not rest else 0
