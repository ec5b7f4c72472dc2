"""From the plain data of a world file (its spec) to a checked world."""

import importlib
import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from tuiplay.engine.core.algorithm import COMMON, setting_named
from tuiplay.engine.core.settings import canonical, unknown
from tuiplay.engine.given import checked
from tuiplay.engine.parts.prediction import BEHAVIOUR
from tuiplay.engine.storage import Array
from tuiplay.engine.world import Grid, Phase, World
from tuiplay.worlds import features
from tuiplay.worlds.fields import Fields, label, place, whole
from tuiplay.worlds.maps import drawing
from tuiplay.worlds.tiles import declared_tiles

EDITED = "edited world"
KEYS = (
    *("title", "about", "curve", "continuing", "settings", "policies"),
    *("chapter", "algo", "drawn", *features.KEYS),
)
KINDS = {
    "map": "grids",
    "transitions": "tables",
    "columns": "columns",
    "computed": "computed",
    "bandit": "bandits",
    "physics": "physical",
}
"""The key that marks each kind of world, and the module with its `KEYS` and its `read_world`."""
CURVES = ("return", "steps")


def build_world(spec: Mapping[str, Any], name: str) -> World:
    kinds = [kind for kind in KINDS if kind in (str(key).lower() for key in spec)]
    # Without one, the keys that people write may show a misspelling.
    names = kinds or ("map", "transitions")
    readers = [importlib.import_module(f"tuiplay.worlds.{KINDS[kind]}") for kind in names]
    keys = dict.fromkeys(chain(KEYS, *(reader.KEYS for reader in readers)))
    if misplaced := COMMON.keys() & spec.keys() - keys.keys():
        raise ValueError(f"{min(misplaced)} belongs under [settings]")
    fields = Fields(spec, list(keys))
    if len(kinds) != 1:
        raise ValueError("a world needs either a map or transitions, and not both")
    world: World = features.with_features(fields, readers[0].read_world(fields, name))
    if not (world.stepped or fields.get("continuing", False)):
        for phase in world.phases:
            _require_goal(world, phase)
    curve = fields.get("curve", "return").lower()
    if curve not in CURVES:
        raise unknown("curve", curve, CURVES)
    with place("settings"):
        given = fields.get("settings", {})
        defaults = {
            setting_named(k).name: setting_named(k).parse(v)
            for k, v in zip(map(setting_name, given), given.values(), strict=True)
        }
        if len(defaults) < len(given):
            raise ValueError("a setting is given twice, in different spellings")
    return replace(
        world,
        title=label(fields.get("title", ""), "title") or name,
        about=label(" ".join(fields.get("about", "").split()), "about"),
        curve=curve,
        chapter=whole(fields.table.get("chapter", 0), "chapter", 0, 99),
        algo=label(fields.get("algo", ""), "algo"),
        drawn=label(fields.get("drawn", world.drawn), "drawn"),
        policies=_policies(fields, world),
        defaults=defaults if world.features is None else {"features": "given"} | defaults,
        spec=_as_read(fields.table, [phase.grid for phase in world.phases]),
    )


def _policies(fields: Fields, world: World) -> dict[str, Array]:
    policies: dict[str, Array] = {}
    for name, table in fields.get("policies", {}).items():
        with place(f"policies.{label(name, 'a policy')}"):
            if canonical(name) in (*BEHAVIOUR.choices, *policies):
                raise ValueError("that name is taken")
            policies[canonical(name)] = checked(world.mdp, table)
    return policies


def _as_read(table: Mapping[str, Any], drawn: list[Grid | None]) -> dict[str, Any]:
    """With maps and letters as they were understood, so that no later release reads them anew."""
    spec = (fields := Fields(table, [key.lower() for key in table])).table
    if "tiles" in spec:
        # With G declared too, g stays a tile of its own whatever the map holds.
        tiles = declared_tiles(fields)
        spec["tiles"] = {letter.upper(): {} for letter in tiles if letter in "sgch"} | tiles
    if "map" in spec and drawn[0]:
        spec["map"] = drawing(drawn[0].rows)
    if "changes" in spec:
        spec["changes"] = [_as_read(c, drawn[k:]) for k, c in enumerate(spec["changes"], 1)]
    if "picture" in spec:
        spec["picture"] = _as_read(spec["picture"], drawn)
    return spec


def setting_name(key: str) -> str:
    return "lam" if key.lower() == "lambda" else key.lower().replace("-", "_")


def unnamed(world: World) -> World:
    """A world that no name brings back gets one that is no other world's."""
    import hashlib
    import json

    fingerprint = hashlib.sha256(json.dumps(world.spec).encode()).hexdigest()[:8]
    return replace(world, name=f"{world.name}-{fingerprint}")


def is_unnamed(world: World) -> bool:
    return bool(re.search(r"-[0-9a-f]{8}$", world.name)) and not Path(world.name).is_file()


def _require_goal(world: World, phase: Phase) -> None:
    mdp = phase.mdp
    at_goal = np.bincount(mdp.state[mdp.terminated & ~mdp.fell], minlength=mdp.states) > 0
    starts = np.flatnonzero(mdp.start)
    if len(starts) > 1:
        stuck = starts[~mdp.spread(at_goal, backward=True)[starts]]
    else:
        stuck = starts[: int(not (at_goal & mdp.reachable).any())]
    if not len(stuck):
        return
    grid, when = phase.grid, f" from step {phase.step} on" if phase.step else ""
    if grid is None:
        raise ValueError(
            f"no end can be reached from the start {world.state_name(stuck[0])!r}; "
            "if that is meant, set continuing = true"
        )
    if not any(grid.tiles[c].ends and not grid.tiles[c].fall for c in set("".join(grid.rows))):
        raise ValueError(f"the map has no goal{when}: mark a cell with G")
    row, column = divmod(int(stuck[0]), grid.width)
    raise ValueError(
        f"the goal is unreachable from the start in row {row + 1}, column {column + 1}{when}"
    )
