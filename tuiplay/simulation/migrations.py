"""Bringing the document of a saved file from any released format to the present one."""

import json
import re
from contextlib import suppress
from typing import Any

from tuiplay.engine.world import World
from tuiplay.worlds.building import build_world, setting_name, unnamed
from tuiplay.worlds.fields import label
from tuiplay.worlds.loading import load_world
from tuiplay.worlds.maps import drawing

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


def _from_format_2(document: Document) -> None:
    for world in document["worlds"]:
        spec = json.loads(world["spec"])
        world["spec"] = json.dumps(_redrawn(spec, _tiles_of_format_2(spec)))


def up_to_date(document: Document) -> Document:
    """Format 4 only added features, so format 3 needs no step."""
    for migrate in [_from_format_1, _from_format_2][document["format"] - 1 :]:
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
        then = spec | {"map": world.spec.get("map")}
        same = all(today.spec.get(k) == then.get(k) for k in ("map", "start", "transitions"))
        if same and today.defaults.get("max_steps") == world.defaults.get("max_steps"):
            return today
    return unnamed(build_world(world.spec, name.replace("gym:", "custom-")))


def _upgraded(spec: dict[str, Any]) -> dict[str, Any]:
    """Format 1 ignored letter case, and a start named twice."""
    tiles: dict[str, dict[str, Any]] = {}
    for letter, tile in spec.get("tiles", {}).items():
        tiles.setdefault(letter.upper(), {}).update(_lowered(tile))
    start = spec.get("start")
    parts = {
        "start": list(dict.fromkeys(map(str, start))) if isinstance(start, list) else start,
        "tiles": tiles,
        "settings": {setting_name(key): value for key, value in spec.get("settings", {}).items()},
    }
    return _redrawn({key: parts.get(key, value) for key, value in spec.items()}, tiles)


def _tiles_of_format_2(spec: dict[str, Any]) -> dict[str, Any]:
    """By the letters that they had in the grid: only some small ones were tiles of their own."""
    tiles = spec.get("tiles", {})
    known = {*'SG.#CHF,;\t| "\xa0', *map(str.upper, tiles)}
    maps = (_lowered(each).get("map", "") for each in (spec, *spec.get("changes", [])))
    drawn = "".join(x for text in maps for x in text.splitlines() if known >= set(x.upper()))
    ends = any(tile.get("ends") and not tile.get("fall") for k, tile in tiles.items() if k != "g")
    taken = {*tiles, *"CHF", *{"S", "G"} & set(drawn)}
    taken |= {"G"} if ends or spec.get("continuing") else set()
    return {k if k.upper() in taken else k.upper(): tile for k, tile in tiles.items()}


def _redrawn(table: dict[str, Any], tiles: dict[str, Any]) -> dict[str, Any]:
    """Formats 1 and 2 kept maps as typed. Their rows were the lines of tiles and separators."""
    table = _lowered(table)
    exact = {"F": "."} | {letter: letter for letter in (*"SG.#CH", *tiles)}
    meant = {letter.swapcase(): tile for letter, tile in exact.items()} | exact
    if "map" in table:
        lines = [line for line in table["map"].splitlines() if not line.startswith(("sep=", "```"))]
        rows = filter(None, (re.sub(r'[\s,;|"]', "", line) for line in lines))
        table["map"] = drawing("".join(map(meant.__getitem__, r)) for r in rows if {*r} <= {*meant})
    if "tiles" in table:
        table["tiles"] = {letter.upper(): {} for letter in tiles if letter in "sgch"} | tiles
    if "changes" in table:
        table["changes"] = [_redrawn(change, tiles) for change in table["changes"]]
    if "picture" in table:
        table["picture"] = _redrawn(table["picture"], {})
    return table


def _lowered(table: dict[str, Any]) -> dict[str, Any]:
    return {key.lower(): value for key, value in table.items()}
