"""Finding a world by name, path or Gymnasium id, and saving one as a file."""

import json
import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from tuiplay.engine.core.settings import canonical, unknown
from tuiplay.engine.world import World
from tuiplay.files import PathLike, read_text, write_text
from tuiplay.worlds import FILES, NAMES
from tuiplay.worlds.building import build_world, fingerprint, unnamed
from tuiplay.worlds.fields import place
from tuiplay.worlds.maps import parse_map

MAX_MEGABYTES = 32


def load_world(source: Any) -> World:
    """A world from a built-in's name, a file, `gym:ID`, an environment or a file's data."""
    if isinstance(source, World):
        return source
    if isinstance(source, Mapping):
        try:
            spec = json.loads(json.dumps(dict(source)))  # A copy, and one that can be saved.
        except TypeError as error:
            raise ValueError(f"a world's data must be as plain as JSON: {error}") from None
        return unnamed(build_world(spec, "world"))
    if isinstance(source, str) and canonical(source) in NAMES:
        return _built_in(canonical(source))
    if hasattr(source, "unwrapped") or (isinstance(source, str) and source[:4].lower() == "gym:"):
        from tuiplay.worlds.gym_import import import_world

        return import_world(source)
    if isinstance(source, str | os.PathLike) and (Path(source).suffix or Path(source).is_file()):
        return _from_file(os.fspath(source), Path(source))
    raise unknown(
        "world", source, [*NAMES, "a .txt, .csv or .toml file", "gym:ID (as in gym:Taxi-v4)"]
    )


def to_gymnasium(world: Any = "cliff", render_mode: str | None = None) -> Any:
    from tuiplay.worlds.gym_export import WorldEnv

    return WorldEnv(load_world(world), render_mode)


@cache
def _built_in(name: str) -> World:
    return _from_file(name, FILES[name])


def _from_file(name: str, path: Path) -> World:
    if path.suffix.lower() == ".tuiplay":
        raise ValueError(f"{name} is a saved learner: open it with tuiplay --open")
    text = read_text(path, MAX_MEGABYTES)
    with place(name):
        if path.suffix.lower() != ".toml":
            return build_world({"map": "\n".join(parse_map(text)) + "\n"}, name)
        try:
            return build_world(tomllib.loads(text), name)
        except tomllib.TOMLDecodeError as error:
            fraction = re.search(r"=\s*\d+\s*/\s*\d", text)
            raise ValueError(
                f"{error}" + '; a fraction goes in quotes: "2/3"' * bool(fraction)
            ) from None
        except RecursionError:
            raise ValueError("the file is nested too deeply") from None


def save_world(spec: Mapping[str, Any], path: PathLike) -> None:
    import tomli_w

    suffix = Path(path).suffix.lower()
    if suffix == ".toml":
        write_text(path, tomli_w.dumps(spec, multiline_strings=True))
    elif suffix == ".txt" and set(spec) <= {"map", "title", "about"}:
        write_text(path, spec["map"])
    else:
        raise ValueError("name the file .toml; a .txt file can hold only a plain map")


def save_unnamed(worlds: Iterable[World], folder: Path) -> None:
    """Write NAME.toml for each world that its name alone cannot bring back."""
    for world in worlds:
        if world.name.endswith(fingerprint(world)):
            save_world(world.spec, folder / f"{Path(world.name).name}.toml")
