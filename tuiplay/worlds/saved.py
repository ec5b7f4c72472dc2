"""A world inside a saved file, which must come back as it was whatever has changed since."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from tuiplay.engine.world import World
from tuiplay.worlds.building import build_world, setting_name, unnamed
from tuiplay.worlds.fields import label
from tuiplay.worlds.loading import load_world

REVISION = 2


def stored_world(world: World) -> dict[str, Any]:
    return {"name": world.name, "spec": json.dumps(world.spec), "revision": REVISION}


def restored_world(stored: Mapping[str, Any]) -> World:
    spec, name = json.loads(stored["spec"]), label(stored["name"], "name")
    if "revision" in stored:
        return build_world(spec, name)
    world = build_world(_upgraded(spec), name)
    if not re.fullmatch(r"frozen-lake(-8x8)?|gym:[\w./-]+", name):
        return world
    # The lakes have other defaults now, and a gym: name used to leave out the options. A command
    # with that name must still repeat the learner, whose own settings are saved beside the world.
    with suppress(ValueError):
        today = load_world(name)
        same = all(today.spec.get(k) == spec.get(k) for k in ("map", "start", "transitions"))
        if same and today.defaults.get("max_steps") == world.defaults.get("max_steps"):
            return today
    return unnamed(build_world(world.spec, name.replace("gym:", "custom-")))


def _upgraded(spec: dict[str, Any]) -> dict[str, Any]:
    """Revision 1 ignored letter case, and every line of a map that was not all tiles."""
    tiles: dict[str, dict[str, Any]] = {}
    for letter, tile in spec.get("tiles", {}).items():
        tiles.setdefault(letter.upper(), {}).update(_lowered(tile))

    def redrawn(table: dict[str, Any]) -> dict[str, Any]:
        if "map" not in (table := _lowered(table)):
            return table
        lines = [line for line in table["map"].splitlines() if not line.startswith(("sep=", "```"))]
        rows = [re.sub(r'[\s,;|"]', "", line.upper()) for line in lines]
        known = {*"SG.#CHF", *tiles}
        return table | {"map": "".join(f"{row}\n" for row in rows if row and known >= set(row))}

    parts = {
        "tiles": tiles,
        "settings": {setting_name(key): value for key, value in spec.get("settings", {}).items()},
        "changes": [redrawn(change) for change in spec.get("changes", [])],
        "picture": redrawn(spec.get("picture", {})),
    }
    return {key: parts.get(key, value) for key, value in redrawn(spec).items()}


def _lowered(table: dict[str, Any]) -> dict[str, Any]:
    return {key.lower(): value for key, value in table.items()}
