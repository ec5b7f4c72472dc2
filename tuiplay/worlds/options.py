"""The options after a world's name, as in `cliff,slip=0.1`.

Those of a world file are its keys. A built-in that is computed is a module in `built_in/`: its
`OPTIONS` are `Setting`s, and its `spec(**options)` gives what a file would hold.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

from tuiplay.engine.core.algorithm import COMMON
from tuiplay.engine.core.settings import Setting, unknown
from tuiplay.engine.world import World
from tuiplay.worlds.building import build_world, setting_name
from tuiplay.worlds.fields import label, number, place

SETTINGS = ("gamma", "max_steps")
"""They define the task, so every world takes them."""
TILES = {"G": "goal", "C": "cliff", "H": "hole"}

Path = tuple[str, ...]


def split_options(text: str) -> tuple[str, ...]:
    """`,Step-Reward = 0,wind=[0,1]` gives `step_reward=0` and `wind=[0,1]`."""
    options: dict[str, str] = {}
    for part in filter(str.strip, re.findall(r"(?:\[[^\[\]]*\]|[^,])+", text)):
        key, equals, value = map(str.strip, label(part, "an option").partition("="))
        if not (key and equals and value):
            hint = ": write decimals with a point, and a list in [ ]" * part.strip().isdigit()
            raise ValueError(f"an option of a world is name=value, not {part!r}{hint}")
        if (key := setting_name(key)) in options:
            raise ValueError(f"the option {key} is given twice")
        options[key] = value
    return tuple(f"{key}={value}" for key, value in options.items())


def varied(world: World, options: Sequence[str]) -> World:
    """A file's world, with other values for some of its keys."""
    with place(world.name):
        paths, spec = _paths(world), dict(world.spec)
        for key, text in _given(options, paths).items():
            spec = _with(spec, paths[key], _value(key, text))
        return _named(spec, world.name, options)


def made_with(
    options: Sequence[str], name: str, declared: Sequence[Setting], make: Callable[..., Any]
) -> World:
    with place(name):
        given = _given(options, [*(each.name for each in declared), "start", *SETTINGS])
        spec = make(**{s.name: s.parse(_value("", given.pop(s.name, s.default))) for s in declared})
        for key, text in given.items():
            spec = _with(spec, (key,) if key == "start" else ("settings", key), _value(key, text))
        return _named(spec, name, options)


def _paths(world: World) -> dict[str, Path]:
    """Each option that would change this world, and where its file has it."""
    paths: dict[str, Path] = {}
    if "map" in world.spec:
        keys = "slip", "wind", "gusts", "moves", "step_reward", "bump_reward"
        paths |= {key: (key,) for key in keys}
        drawn = set("".join(row for phase in world.phases if phase.grid for row in phase.grid.rows))
        for letter in sorted(drawn - set("S.#")):
            twin = letter.islower() and letter.upper() in drawn - TILES.keys()
            if letter.isalnum() and not twin:
                paths[f"{TILES.get(letter, letter.lower())}_reward"] = "tiles", letter, "reward"
    elif "start" in world.spec:
        paths["start"] = ("start",)
    return paths | {key: ("settings", key) for key in (*SETTINGS, *world.defaults)}


def _given(options: Sequence[str], known: Iterable[str]) -> dict[str, Any]:
    given = dict(each.split("=", 1) for each in options)
    for key in (key for key in given if key not in known):
        if key in COMMON:
            raise ValueError(f"{key} is a setting, not an option of this world: give it by itself")
        raise unknown("option", key, known)
    return given


def _value(key: str, text: Any) -> Any:
    """As a file would have it. Building the world is what checks it."""
    if not isinstance(text, str) or key == "start":
        return text
    words = text.strip("[]").replace(",", " ").split()
    if key == "wind" or (key == "moves" and (len(words) > 1 or text[0] == "[")):
        return [_value("", word) for word in words]
    with suppress(ValueError):
        value = number(text.replace("−", "-"), key)
        return int(value) if value.is_integer() else value
    return text


def _with(table: Any, path: Path, value: Any) -> Any:
    """A copy with that value at that place, under the spelling that the file has for it."""
    if not path:
        return value
    alike = (key for key in table if len(key) > 1 and setting_name(key) == path[0])
    key = next(alike, path[0])
    return {**table, key: _with(table.get(key, {}), path[1:], value)}


def _named(spec: dict[str, Any], name: str, options: Sequence[str]) -> World:
    """Its title tells it from the usual world on every screen and plot."""
    if options:
        title, said = spec.get("title") or name, ", ".join(options)
        about = f"{spec['about']} Here with {said}." if spec.get("about") else ""
        spec = spec | {"title": f"{title}, {said}", "about": about}
    world = build_world(spec, ",".join([name, *options]))
    windless = not any(phase.grid and phase.grid.wind for phase in world.phases)
    if windless and any(each.startswith("gusts=") for each in options):
        raise ValueError("gusts need a wind")
    return world
