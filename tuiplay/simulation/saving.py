"""The saved file: a zip of one JSON document and plain NumPy arrays. Nothing in it is ever run."""

import json
import re
import warnings
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from tuiplay import __version__
from tuiplay.engine.compile.kernels import Notice
from tuiplay.engine.core.algorithm import Algorithm, AlgorithmError, built_in, built_in_settings
from tuiplay.engine.core.runs import new_run
from tuiplay.engine.envs.stepped_world import SteppedWorld
from tuiplay.engine.storage import Array
from tuiplay.engine.world import World
from tuiplay.files import PathLike, replacing
from tuiplay.rules.loading import absent
from tuiplay.rules.setup import Setup
from tuiplay.simulation import snapshots
from tuiplay.simulation.curve import BINS, COLUMNS, Curve
from tuiplay.simulation.learner import Learner
from tuiplay.simulation.migrations import stored_world, up_to_date
from tuiplay.simulation.timeline import Change, Checkpoint, Drive, Timeline
from tuiplay.worlds.building import build_world, setting_name
from tuiplay.worlds.fields import label
from tuiplay.worlds.gym.states import moment_from, plain_state
from tuiplay.worlds.loading import load_world

FORMAT = 4
DOCUMENT = "tuiplay.json"
SAVED_CHECKPOINTS = 12
MOST_REPLAYED = 10**6
MAX_BYTES = 8 * 2**30


class _Refusal(ValueError):
    """The file is sound, but cannot be opened like this."""


def write(learner: Learner, path: PathLike) -> None:
    if isinstance(world := learner.setup.world, SteppedWorld) and not world.is_named:
        raise ValueError(
            f"cannot save a learner in {world.title}: a saved file holds no code, so not "
            f"your environment. Keep its {'w' if world.box else 'q and observations'}"
        )
    now, timeline = learner.checkpoint(), learner.timeline.copy()
    timeline.checkpoints = [each for each in timeline.checkpoints if each.step < now.step]
    timeline.checkpoints.append(now)
    timeline.cut(now.step, now.changes)
    timeline.thin(SAVED_CHECKPOINTS, now.step)
    arrays: list[Array] = []

    def stored(values: Array) -> dict[str, int]:
        arrays.append(values)
        return {"array": len(arrays) - 1}

    text = json.dumps(_document(timeline), default=stored, indent=1)
    with (
        replacing(path) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, True, 1) as bundle,
    ):
        bundle.writestr(DOCUMENT, text)
        for number, values in enumerate(arrays):
            with bundle.open(f"{number}.npy", "w", force_zip64=True) as member:
                np.save(member, values, allow_pickle=False)


def _document(timeline: Timeline) -> dict[str, Any]:
    setups = [timeline.origin, *(change.setup for change in timeline.changes)]
    worlds = list(dict.fromkeys(setup.world for setup in setups))
    algorithms = list(dict.fromkeys(setup.algorithm for setup in setups))
    return {
        "format": FORMAT,
        "written_by": __version__,
        "worlds": [stored_world(world) for world in worlds],
        "algorithms": [
            {"name": each.name, "source": each.source, "imports": dict(each.imports)}
            for each in algorithms
        ],
        "setups": [
            {
                "world": worlds.index(setup.world),
                "algorithm": algorithms.index(setup.algorithm),
                # All of them, so that a later change of defaults cannot alter this learner.
                "settings": {**setup.given, **vars(setup.settings)},
                "given": list(setup.given),
            }
            for setup in setups
        ],
        "changes": [[change.step, change.episode] for change in timeline.changes],
        "drives": [[step, drive.action, drive.then] for step, drive in timeline.drives.items()],
        "checkpoints": [_stored(each, timeline.origin.world) for each in timeline.checkpoints],
        "tables": list(timeline.tables.items()),
        "table_stride": timeline.table_stride,
    }


def _stored(checkpoint: Checkpoint, world: World) -> dict[str, Any]:
    stored = {**vars(checkpoint), "curve": vars(checkpoint.curve)}
    stored["variables"], moment = checkpoint.variables and True, stored.pop("outside")
    return stored | (
        {"outside": plain_state(world, moment)} if isinstance(world, SteppedWorld) else {}
    )


def _checkpoint(stored: dict[str, Any], world: World) -> Checkpoint:
    moment = moment_from(world, stored["outside"]) if isinstance(world, SteppedWorld) else None
    return Checkpoint(**{**stored, "curve": Curve(**stored["curve"]), "outside": moment})


def _stepped_world(name: str) -> World:
    _require(re.match(r"gym:(Blackjack|Taxi|MountainCar|CartPole|Acrobot)-", name))
    try:
        return load_world(name)
    except (ImportError, ValueError) as error:
        raise _Refusal(str(error)) from None


def read(path: PathLike, own: Sequence[Algorithm]) -> Learner:
    try:
        file = Path(path).expanduser().open("rb")
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from None
    try:
        with file, zipfile.ZipFile(file) as bundle:
            timeline = _timeline(_unpack(bundle), own)
        return _learner(timeline)
    except _Refusal as error:
        raise ValueError(f"cannot open {path}: {error}") from None
    except Exception as error:  # A damaged zip, array or document can fail in any way at all.
        raise ValueError(f"cannot open {path}: it is damaged or not a tuiplay file") from error


def _learner(timeline: Timeline) -> Learner:
    """The variables of a user's file are not saved, so they are made again by a replay."""
    kept, now = timeline.checkpoints, timeline.checkpoints[-1]
    rules = [timeline.setup_after(k).algorithm for k in range(now.changes + 1)]
    lost = any(each.variables for each in kept)
    if lost and now.step <= MOST_REPLAYED and not any(rule.absent for rule in rules):
        learner = Learner(Timeline(timeline.origin, timeline.changes, timeline.drives))
        with suppress(AlgorithmError):
            learner.seek(now.step)
            if snapshots.same(snapshots.take(learner.run), now.snapshot):
                return learner
    if now.variables and not rules[-1].absent:
        message = f"the variables in {rules[-1].name} start afresh, so it may now learn otherwise"
        warnings.warn(f"{message}: declare them in the agent's class to have them saved", Notice, 1)
    # If its variables are lost, going on from an earlier one would not lead here.
    earlier = [each for each in kept[:-1] if not (each.variables or now.variables)]
    timeline.checkpoints = [*earlier, replace(now, variables=None)]
    learner = Learner(timeline)
    learner.restore(timeline.checkpoints[-1])
    return learner


def _unpack(bundle: zipfile.ZipFile) -> dict[str, Any]:
    if sum(member.file_size for member in bundle.infolist()) > MAX_BYTES:
        raise _Refusal(f"it unpacks to more than the limit of {MAX_BYTES >> 30} GB")
    text = bundle.read(DOCUMENT)
    version = json.loads(text)["format"]
    if version > FORMAT:
        raise _Refusal(f"a newer tuiplay wrote it (format {version:d}); upgrade to open it")

    def loaded(table: dict[str, Any]) -> Any:
        if set(table) != {"array"}:
            return table
        with bundle.open(f"{table['array']:d}.npy") as member:
            values = np.lib.format.read_array(member, allow_pickle=False)
            _require(not member.read(1))  # Reading to the end is what checks the checksum.
            return values

    return up_to_date(json.loads(text, object_hook=loaded))


def _require(condition: object) -> None:
    if not condition:
        raise ValueError("inconsistent content")


def _algorithm(saved: dict[str, Any], own: Sequence[Algorithm]) -> Algorithm:
    if saved["source"] is None:
        return built_in(saved["name"])
    texts = [saved["source"], *saved["imports"].values()]
    for algorithm in own:
        if [algorithm.source, *algorithm.imports.values()] == texts:
            return algorithm
    return absent(label(saved["name"], "name"), str(saved["source"]), dict(saved["imports"]))


def _timeline(document: dict[str, Any], own: Sequence[Algorithm]) -> Timeline:
    algorithms = [_algorithm(each, own) for each in document["algorithms"]]
    worlds = []
    for each in document["worlds"]:
        spec = json.loads(each["spec"])
        if "stepped" in spec:
            worlds.append(_stepped_world(spec["stepped"]))
            continue
        if "settings" in spec and any(rule.absent for rule in algorithms):  # Some may be its own.
            given = spec["settings"].items()
            spec["settings"] = {k: v for k, v in given if setting_name(k) in built_in_settings()}
        worlds.append(build_world(spec, label(each["name"], "name")))
    setups = []
    for each in document["setups"]:
        bare = Setup(worlds[each["world"]], algorithms[each["algorithm"]], {})
        known, usual = built_in_settings() | bare.algorithm.settings, vars(bare.settings)
        given = {
            name: value
            for name, value in each["settings"].items()
            if name in known and (name in each["given"] or value != usual.get(name, value))
        }
        setups.append(bare.but(**given))
        _require(not setups[0].misfit(setups[-1]))
    moves = zip(document["changes"], pairwise(setups), strict=True)
    timeline = Timeline(
        setups[0],
        [Change(int(step), int(k), new, new.differences(old)) for (step, k), (old, new) in moves],
        {int(step): Drive(action, then) for step, action, then in sorted(document["drives"])},
        [_checkpoint(each, setups[0].world) for each in document["checkpoints"]],
        {int(step): table for step, table in document["tables"]},
        int(document["table_stride"]),
    )
    _check(timeline)
    # What an absent algorithm did cannot be replayed, so rewinding stops short of it.
    lost = max((k for k, setup in enumerate(setups) if setup.algorithm.absent), default=-1)
    *earlier, now = timeline.checkpoints
    timeline.checkpoints = [*(each for each in earlier if each.changes > lost), now]
    return timeline


def _check(timeline: Timeline) -> None:
    actions = (None, *range(timeline.origin.world.mdp.actions))
    _require(all(d.action in actions and d.then in actions for d in timeline.drives.values()))
    _require(timeline.table_stride > 0 and all(t.ndim == 2 for t in timeline.tables.values()))
    _require(timeline.checkpoints[-1].changes == len(timeline.changes))
    for each in timeline.checkpoints:
        setup, curve = timeline.setup_after(each.changes), each.curve
        with setup.algorithm.borrowed() as rule:
            context = setup.context(rule, live=True)
            sound = snapshots.is_sound(each.snapshot, new_run(context, 0), context)
        _require(sound)
        _require(
            (each.step, curve.episodes) == (each.snapshot["agent.steps"], each.snapshot["episodes"])
        )
        _require(curve.sums.shape == (len(COLUMNS), BINS) and len(curve.recent) == len(COLUMNS))
        _require(0 <= curve.episodes <= curve.stride * BINS and curve.recent.ndim == 2)
