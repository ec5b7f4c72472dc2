"""From a lesson file, built in or a lecturer's, to a checked lesson. Nothing in it is ever run."""

import re
from dataclasses import MISSING, fields, replace
from functools import cache
from pathlib import Path
from typing import Any

from tuiplay.engine.core.algorithm import built_in, setting_named
from tuiplay.engine.core.settings import canonical, count, unknown
from tuiplay.engine.world import World
from tuiplay.lessons import FILES, NAMES, is_lesson_file
from tuiplay.lessons.explaining import facts_of
from tuiplay.lessons.facts import LearnerFacts
from tuiplay.lessons.lesson import Lesson, Stage
from tuiplay.lessons.source import Source, require_type
from tuiplay.lessons.sweep_facts import SweepFacts
from tuiplay.lessons.templates import (
    quoted,
    require_declared,
    require_meaning,
    require_no_facts,
    value_of,
)
from tuiplay.render.views import VIEWS, views_in
from tuiplay.rules.loading import is_file_name
from tuiplay.rules.rivals import require_used
from tuiplay.rules.setup import Setup
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.simulation import Simulation
from tuiplay.worlds import NAMES as WORLDS
from tuiplay.worlds.building import KINDS
from tuiplay.worlds.fields import Fields, number, place
from tuiplay.worlds.loading import PASTED, load_world

TOP = {"title": str, "about": str, "chapter": int, "world": Any, "stages": list[dict[str, Any]]}
KEYS = {each.name: each.type for each in fields(Stage)}
NEEDED = [each.name for each in fields(Stage) if each.default is each.default_factory is MISSING]
SWEEP = ("setting", "values", "runs")
LENGTHS = {
    "title": (1, 200),
    "stages": (1, 50),
    "choices": (2, 9),
    "learners": (1, 4),
    "task": (1, 250),
    "ask": (1, 2000),
}
ESCAPED_PATH = re.compile(r"[\b\t\n\f\r].*\w\.(txt|toml|[ct]sv|map|md)(,.*)?$", re.IGNORECASE)
"""What TOML makes of maps\\new.txt in double quotes."""
MAX_EPISODES, MAX_RUNS, MAX_VALUES = 100_000, 10_000, 100


def load_lesson(name: str) -> Lesson:
    """By its name, its number, or its file."""
    if is_lesson_file(name):
        return read_lesson(name, str(Path(name).expanduser().resolve()))
    found = {str(k): each for k, each in enumerate(NAMES, 1)}.get(name, canonical(name))
    if found not in NAMES:
        raise unknown("lesson", name, [*NAMES, "a .toml file"])
    return _built_in(found)


@cache
def _built_in(name: str) -> Lesson:
    # Building every world would hold up the list of lessons. The tests try these.
    return read_lesson(str(FILES[name]), name, trying=False)


def read_lesson(path: str, name: str, trying: bool = True) -> Lesson:
    """With `trying`, each experiment is set up too, but not run."""
    source = Source(path)
    top = source.table
    if "stages" not in top and any(key.lower() in KINDS for key in top):
        raise ValueError(f"{path} is a world, not a lesson: open it with tuiplay --world")
    source.require_keys(0, top, TOP, ["title", "stages"])
    _require_texts(source, 0, top)
    with source.at(0, "world"):
        shared = {"world": _world(top["world"], path)} if "world" in top else {}
    stages = [_stage(source, k, table, shared) for k, table in enumerate(top["stages"], 1)]
    for k, stage in enumerate(stages, 1) if trying else ():
        _try(source, k, stage)
    return Lesson(name, " ".join(top["title"].split()), top.get("about", ""), tuple(stages))


def _require_texts(source: Source, k: int, table: dict[str, Any]) -> None:
    for key, (low, high) in LENGTHS.items():
        with source.at(k, key):
            if key in table and not low <= len(table[key]) <= high:
                unit = "characters" if isinstance(table[key], str) else key
                raise ValueError(f"give from {low} to {high} {unit}, not {len(table[key])}")
    for key in "title", "about", "ask", "choices", "task":
        with source.at(k, key):
            require_no_facts(str(table.get(key, "")))


def _stage(source: Source, k: int, table: dict[str, Any], shared: dict[str, Any]) -> Stage:
    source.require_keys(k, table, KEYS, NEEDED)
    _require_texts(source, k, table)
    stage = Stage(**shared | table)
    if "world" in table:
        with source.at(k, "world"):
            stage = replace(stage, world=_world(table["world"], source.path))
    with source.at(k, "answer"):
        if not 0 <= stage.answer < len(stage.choices):
            last = len(stage.choices) - 1
            raise ValueError(f"the choices count from 0 to {last}, so it cannot be {stage.answer}")
    for key, low in ("episodes", 1), ("more_episodes", 0):
        with source.at(k, key):
            count("it", getattr(stage, key), low, MAX_EPISODES)
    with source.at(k, "speed"):
        number(stage.speed, "it", 0.1, 10**6)
    for key in "learners", "then":
        for letter, learner in zip("ABCD", getattr(stage, key), strict=False):
            with source.at(k, key), place(letter):
                _require_built_in(learner)
    if stage.then or stage.more_episodes:
        with source.at(k, "then" if stage.then else "more_episodes"):
            if stage.view != "compare":
                raise ValueError("it is for a stage of two to four learners, with no sweep")
            if len(stage.then) != len(stage.learners) or not stage.more_episodes:
                raise ValueError("give more_episodes, and in then one table for each learner")
    names = [*"abcd"[: len(stage.learners)], *["tables"] * (stage.view == "compare")]
    for key in "explain", "yours":
        for field in quoted(getattr(stage, key)):
            with source.at(k, key, field):
                require_declared(field, names, SweepFacts if stage.sweep else LearnerFacts)
                if key == "explain" and re.search(r"\.(update|targets)\b", field):
                    raise ValueError(f"{field} is of a step that the student took: put it in yours")
    return stage


def _require_built_in(learner: dict[str, Any]) -> None:
    if is_file_name(algo := learner.get("algo", "sarsa")):
        raise ValueError(f"a lesson runs no code, so algo must be a built-in, not {algo!r}")
    rule = built_in(str(algo))
    for name in learner.keys() - {"algo"}:
        setting_named(name, rule, besides=["algo"])


def _world(given: object, lesson: str) -> World | str:
    """A name is left as it is, to be built when it is needed."""
    if isinstance(given, dict):
        return load_world({"title": "The lesson's world", **given})
    if not isinstance(given, str):
        raise ValueError("expected a name, a file's name, a map or a table")
    if canonical(given.partition(",")[0]) in WORLDS:
        return given
    if given[:4].lower() == "gym:":
        if ":" in given[4:]:
            raise ValueError("a lesson runs no code, so it cannot import a module")
        return given
    if ESCAPED_PATH.search(given):
        raise ValueError(f"in {given[:80]!r}, a backslash began an escape: write the path with /")
    if PASTED.match(given.strip()):
        return _world({"map": given}, lesson)
    given = given.replace("\\", "/")  # A lesson written on Windows is read anywhere.
    if not (file := Path(given.partition(",")[0])).suffix:
        raise unknown("world", given[:40], [*WORLDS, "a file beside the lesson"])
    folder = Path(lesson).expanduser().parent
    if file.anchor or not (folder / file).is_file():
        raise ValueError(f"there is no file {str(file)!r} beside the lesson")
    world = load_world(folder / given)
    return replace(world, title=file.name) if world.title == world.name else world


def _try(source: Source, k: int, stage: Stage) -> None:
    with source.at(k, "world"):
        world = Setup.of(stage.world).world
    setups = []
    for letter, learner in zip("ABCD", stage.learners, strict=False):
        with source.at(k, "learners"), place(letter):
            setups.append(Setup.of(world, **learner))
            require_used(learner, setups[-1:])
            setups[-1].require_sound()
    lanes = [] if stage.sweep else [*map(Simulation.of, setups)]
    for letter, lane, change in zip("ABCD", lanes, stage.then, strict=False):
        with source.at(k, "then"), place(letter):
            lane.change(**change)
    with source.at(k, "shows"):
        views = views_in(world, VIEWS if stage.view == "play" else VIEWS[:4])
        if stage.shows not in (*views, Stage.shows):
            raise unknown("view", stage.shows, views)
    with source.at(k, "control"):
        used = dict.fromkeys(name for each in setups for name in each.in_effect)
        if stage.control and stage.control not in used:
            raise unknown("setting", stage.control, used)
    if stage.sweep:
        with source.at(k, "sweep"):
            _try_sweep(stage)
        return
    facts = facts_of([*map(Frame.of, lanes)])
    for key in "explain", "yours":
        for field in quoted(getattr(stage, key)):
            with source.at(k, key, field):
                # Any other value may need the run, or the solver.
                (value_of if "[" in field else require_meaning)(field, facts)


def _try_sweep(stage: Stage) -> None:
    sweep = Fields(stage.sweep, SWEEP)
    for key in SWEEP:
        if key not in stage.sweep:
            raise ValueError(f"the key {key!r} is missing")
    setting = setting_named(sweep.get("setting", ""), *(s.algorithm for s in stage.setups()))
    for setup in stage.setups():
        setup.algorithm.require_acting("the return")
    if setting.choices:
        raise ValueError(f"{setting.name} is no number: give each choice a learner instead")
    sweep.get("values", "")
    require_type(stage.sweep["runs"], int)
    count("runs", stage.sweep["runs"], 1, MAX_RUNS)
    rest = [{**each, "algo": ""} for each in stage.learners]
    if rest != rest[:1] * len(rest) or len({s.algorithm for s in stage.setups()}) < len(rest):
        raise ValueError("its learners must differ in algo, and in nothing else")
    if len(stage.plan().setups) > MAX_VALUES * len(rest):
        raise ValueError(f"the limit is {MAX_VALUES} values")
