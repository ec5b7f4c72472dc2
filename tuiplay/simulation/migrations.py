"""Bringing the document of a saved file from any released format to the present one."""

import json
import re
from contextlib import suppress
from typing import Any

from tuiplay.engine.world import World
from tuiplay.worlds.building import build_world, setting_name, unnamed
from tuiplay.worlds.fields import label
from tuiplay.worlds.loading import load_world

Document = dict[str, Any]


def stored_world(world: World) -> dict[str, str]:
    return {"name": world.name, "spec": json.dumps(world.spec)}


def _from_format_1(document: Document) -> None:
    """Its greedy curve was sampled episodes. The true one is worked out from its tables."""
    document["worlds"] = [stored_world(world_of_format_1(each)) for each in document["worlds"]]
    for algorithm in document["algorithms"]:
        algorithm["imports"] = {}
    for checkpoint in document["checkpoints"]:
        curve = checkpoint["curve"]
        curve["sums"], curve["recent"] = curve["sums"][:4], curve["recent"][:4]
        checkpoint["snapshot"].pop("evaluation_steps", None)


def up_to_date(document: Document) -> Document:
    for migrate in [_from_format_1][document["format"] - 1 :]:
        migrate(document)
    return document


def world_of_format_1(saved: dict[str, str]) -> World:
    spec, name = json.loads(saved["spec"]), label(saved["name"], "name")
    world = build_world(_upgraded(spec), name)
    if not re.fullmatch(r"cliff-slippery|frozen-lake(-8x8)?|gym:[\w./-]+", name):
        return world
    # These have other defaults now, and a gym: name used to leave out the options. A command
    # with that name must still repeat the learner, whose own settings are saved beside the world.
    with suppress(ValueError):
        today = load_world(name)
        same = all(today.spec.get(k) == spec.get(k) for k in ("map", "start", "transitions"))
        if same and today.defaults.get("max_steps") == world.defaults.get("max_steps"):
            return today
    return unnamed(build_world(world.spec, name.replace("gym:", "custom-")))


def _upgraded(spec: dict[str, Any]) -> dict[str, Any]:
    """Format 1 ignored letter case, a start named twice, and map lines that were not all tiles."""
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

    start = spec.get("start")
    parts = {
        "start": list(dict.fromkeys(map(str, start))) if isinstance(start, list) else start,
        "tiles": tiles,
        "settings": {setting_name(key): value for key, value in spec.get("settings", {}).items()},
        "changes": [redrawn(change) for change in spec.get("changes", [])],
        "picture": redrawn(spec.get("picture", {})),
    }
    return {key: parts.get(key, value) for key, value in redrawn(spec).items()}


def _lowered(table: dict[str, Any]) -> dict[str, Any]:
    return {key.lower(): value for key, value in table.items()}
