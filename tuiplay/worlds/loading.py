"""Finding a world by name, path or Gymnasium id, and saving one as a file."""

import os
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from tuiplay.engine.core.settings import SEVERAL, canonical, unknown
from tuiplay.engine.world import World
from tuiplay.files import PathLike, read_text, write_text
from tuiplay.worlds import FILES, NAMES, module_at
from tuiplay.worlds.building import KINDS, build_world, is_unnamed, unnamed
from tuiplay.worlds.fields import brief, parse_toml, place, plain, read_options
from tuiplay.worlds.maps import drawing, map_text, parse_map
from tuiplay.worlds.options import made_with, split_options, varied

MAX_MEGABYTES = 32
MAX_COMMAS = 20
OTHERS = "a .txt, .csv or .toml file", "gym:ID (as in gym:Taxi-v4)"
NAMED = re.compile(r"^gym:|\.(txt|csv|toml)\b", re.IGNORECASE)
ROW = re.compile(r"[sgfchSGFCH\W\d]+|[^a-z]*[SG][^a-z]*")
PASTED = re.compile(
    r".*\n.*\S|\s*(\w+\s*=\s*)?[\[(].*[\])]\s*$|(?=.*S)(?=.*G)[SGFCH.#, ]+$", re.DOTALL
)


def load_world(source: Any, *, low: Any = None, high: Any = None) -> World:
    """A world from a name or a file, either with options; a map, a file's data, a table `P`, or
    an environment. `low` and `high` are the ranges of its observations, if those are continuous."""
    if low is not None or high is not None:
        from tuiplay.worlds.environments.boxes import within

        return within(load_world(source), low, high)
    if isinstance(source, World):
        return source
    if hasattr(source, "unwrapped") or (isinstance(source, str) and source[:4].lower() == "gym:"):
        from tuiplay.worlds.gym.importing import import_world

        return import_world(source)
    if hasattr(source, "step") and hasattr(source, "reset"):
        from tuiplay.worlds.environments.stepping import stepped_world

        return unnamed(stepped_world(source))
    if _is_table(source):
        from tuiplay.worlds.models.from_table import from_table

        return from_table(source)
    if isinstance(source, Mapping):
        return unnamed(build_world(plain(source), "world"))
    if _is_map(source):
        return unnamed(build_world(_plain_map(map_text(source)), "world"))
    if not isinstance(source, str | os.PathLike):
        advice = "for transition arrays, use tuiplay.from_arrays(P, R)"
        raise ValueError(f"{brief(source)} is not a world" + f": {advice}" * _is_numbers(source))
    name, options = split_name(os.fspath(source))
    if isinstance(source, str) and canonical(name) in NAMES:
        return _built_in(canonical(name), options)
    if not (Path(name).suffix or _is_file(name)):
        raise unknown("world", name, [*NAMES, *OTHERS])
    return _world(name, Path(name), options)


def is_one_world(source: Any) -> bool:
    """Whether a list is a single world, as the rows of a map are, and not a list of worlds."""
    return hasattr(source, "step") or _is_numbers(source) or _is_table(source) or _is_map(source)


def split_name(text: str) -> tuple[str, tuple[str, ...]]:
    """A name, and the options after it. A comma in the name of a file that exists is its own."""
    parts = text.split(",")
    for count in range(min(len(parts), MAX_COMMAS), 0, -1):
        name = ",".join(parts[:count])
        if _is_file(name) or (count == 1 and canonical(name) in NAMES):
            if all(canonical(each) in NAMES or _is_file(each) for each in parts[count:] or [""]):
                raise ValueError(f"unknown world {text!r}{SEVERAL}")
            return name, split_options(text[len(name) :])
    return re.split(r",\s*[\w-]+\s*=", text)[0], ()


def to_gymnasium(world: Any = "cliff", render_mode: str | None = None) -> Any:
    from tuiplay.worlds.gym.exporting import PhysicsEnv, WorldEnv

    if (world := load_world(world)).box and not world.external:
        return PhysicsEnv(world, render_mode)
    if not world.bandit:
        world.mdp.require_table("to_gymnasium")
    return WorldEnv(world, render_mode)


def _is_file(name: str) -> bool:
    return os.path.isfile(os.path.expanduser(name))  # noqa: PTH111, PTH113


def _is_table(source: Any) -> bool:
    """A dict is a table, if a faulty one, unless it looks like a file's data."""
    if not isinstance(source, Mapping):
        return _holds_outcomes(source) and not _is_numbers(source)
    if not all(isinstance(key, str) for key in source):
        return True
    kind = any(key.lower() in KINDS and not _holds_outcomes(v, 3) for key, v in source.items())
    return not kind and bool(source) and all(isinstance(v, Mapping | list) for v in source.values())


def _holds_outcomes(value: Any, depth: int = 4) -> bool:
    """Whether P[s][a][k][0] is a number, which tells a table from a list of worlds."""
    lists = list, tuple, np.ndarray
    if not depth or not isinstance(value, (Mapping, *lists) if depth > 2 else lists):
        return not depth and isinstance(value, Real)
    inner = value.values() if isinstance(value, Mapping) else value
    first = next((each for each in inner if not hasattr(each, "__len__") or len(each)), None)
    return _holds_outcomes(first, depth - 1)


def _is_numbers(source: Any) -> bool:
    """An array, or a list such as (P, R) that starts with one."""
    first = source[0] if isinstance(source, list | tuple) and source else source
    return hasattr(first, "tocoo") or (isinstance(first, np.ndarray) and first.dtype.kind in "biuf")


def _is_map(source: Any) -> bool:
    """Rows in a list, or a map's own text in place of a name."""
    if isinstance(source, str):
        return not _is_file(source) and bool(PASTED.match(source))
    rows = source.tolist() if isinstance(source, np.ndarray) else source
    if not isinstance(rows, list | tuple) or not rows:
        return False
    if all(isinstance(row, list | tuple) for row in rows):
        return all(isinstance(cell, str | bytes) and len(cell) == 1 for row in rows for cell in row)
    if not all(isinstance(row, str) for row in rows):
        return False
    named = any(canonical(row.split(",")[0]) in NAMES or NAMED.search(row) for row in rows)
    return not named and not any(map(_is_file, rows)) and any(map(ROW.fullmatch, rows))


def _plain_map(text: str, *, in_file: bool = False) -> dict[str, str]:
    return {"map": drawing(parse_map(text, in_file=in_file))}


@lru_cache(maxsize=256)
def spec_of(name: str) -> Mapping[str, Any]:
    """What a built-in says of itself, which is much quicker than building it."""
    if (path := FILES[name]).suffix == ".toml":
        return parse_toml(read_text(path, MAX_MEGABYTES))
    module = module_at(path)
    return dict(module.spec(**read_options({}, module.OPTIONS)))


@lru_cache(maxsize=256)
def _built_in(name: str, options: tuple[str, ...]) -> World:
    return _world(name, FILES[name], options)


def _world(name: str, path: Path, options: tuple[str, ...]) -> World:
    if path.suffix.lower() == ".tuiplay":
        raise ValueError(f"{name} is a saved learner: open it with tuiplay --open")
    if path.suffix == ".py" and path in FILES.values():
        module = module_at(path)
        return made_with(options, name, module.OPTIONS, module.spec)
    text = read_text(path, MAX_MEGABYTES)
    with place(name):
        spec = (
            parse_toml(text) if path.suffix.lower() == ".toml" else _plain_map(text, in_file=True)
        )
        world = build_world(spec, name)
    return varied(world, options) if options else world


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
        if is_unnamed(world) and not world.external:
            save_world(world.spec, folder / f"{Path(world.name).name}.toml")
