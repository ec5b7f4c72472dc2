"""Results as JSON, tidy CSV or NPZ, with all that is needed to repeat them."""

import csv
import io
import json
import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import repeat
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from tuiplay import __version__
from tuiplay.engine.core.policy_setting import Tabled
from tuiplay.engine.core.settings import unknown
from tuiplay.engine.storage import Array
from tuiplay.experiments import KEEP
from tuiplay.experiments.runs import Runs
from tuiplay.experiments.statistics import Moments
from tuiplay.extras import require
from tuiplay.files import PathLike, replacing, require_writable, write_text
from tuiplay.worlds import NAMES
from tuiplay.worlds.loading import save_unnamed

SUFFIXES = (".csv", ".json", ".npz")
CSV_BATCH = 2**16

Block = tuple[dict[str, Any], dict[str, Array]]


def require_exportable(path: PathLike) -> None:
    if Path(path).suffix.lower() not in SUFFIXES:
        raise ValueError(f"cannot write {path}: the name must end in {', '.join(SUFFIXES)}")
    require_writable(path)


def export(results: Sequence[Runs], path: PathLike) -> None:
    require_exportable(path)
    suffix = Path(path).suffix.lower()
    with replacing(path) as file:
        if suffix == ".json":
            file.write(strict_json(document(results)).encode())
        elif suffix == ".npz":
            _write_npz(results, file)
        else:
            _write_csv(results, file)
            save_unnamed({each.setup.world for each in results}, Path(path).parent)
            for value in {value for each in results for value in each.settings.values()}:
                if isinstance(value, Tabled):
                    write_text(Path(path).with_name(inert(value)), value.text)


def strict_json(data: Any) -> str:
    return json.dumps(_plain(data), allow_nan=False) + "\n"


def _plain(data: Any) -> Any:
    """Lists for arrays, and None for NaN and the infinities."""
    if isinstance(data, np.ndarray) and data.dtype.kind == "U":
        return data.tolist()
    if isinstance(data, np.ndarray):
        return np.where(np.isfinite(data), data.astype(object), None).tolist()  # type: ignore[call-overload]
    if isinstance(data, Mapping):
        return {key: _plain(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [_plain(value) for value in data]
    return None if isinstance(data, float) and not math.isfinite(data) else data


def document(results: Sequence[Runs], *, arrays: bool = True) -> dict[str, Any]:
    """A user's worlds and algorithms go in whole, since their files may change."""
    setups = [each.setup for each in results]
    return {
        "version": __version__,
        "results": [
            {"settings": each.settings, **each.summary(), **(_arrays(each) if arrays else {})}
            for each in results
        ],
        "worlds": {
            each.world.name: each.world.spec
            for each in setups
            if each.world.name not in NAMES
            and not (each.world.name.startswith("gym:") or each.world.external)
        },
        "algorithms": {
            name: text
            for rule in (each.algorithm for each in setups if each.algorithm.source)
            for name, text in {rule.name: rule.source, **rule.imports}.items()
        },
    }


def _arrays(result: Runs) -> dict[str, Array]:
    plan, names, arrays = result.plan, list[str](), {}
    if plan.keep != "summary":
        names += "mean_returns", "mean_lengths"
        arrays["returns_margins"] = result.curve("return").margin
        arrays |= {"x": plan.x} if plan.unit == "step" or plan.keep == "log" else {}
    for name in plan.measures * (plan.keep != "summary"):
        _, arrays[f"{name}_means"], arrays[f"{name}_margins"], values = result.measure(name)
        arrays |= {} if values is None else {name: values}
    if plan.evaluate_every:
        names += "evaluated_episodes", "mean_greedy_returns", "mean_greedy_successes"
        arrays["greedy_returns_margins"] = Moments.of(result.greedy_returns).margin
        arrays["greedy_successes_margins"] = Moments.of(result.greedy_successes).margin
    if plan.keeps_runs:
        names += "returns", "lengths", "q", "v"
        names += ("greedy_returns", "greedy_successes") * bool(plan.evaluate_every)
        names += ("w",) * result.setup.approximating
        names += ("R_bar",) * result.setup.algorithm.differential
        names += ("true_values",) * result.setup.world.bandit
    if plan.keeps_runs and result.setup.world.stepped:
        arrays["observations"] = result.observations.as_array()
    return {name: getattr(result, name) for name in names} | arrays


def _write_npz(results: Sequence[Runs], file: BinaryIO) -> None:
    arrays: dict[str, Any] = {
        f"{name}_{index}": values
        for index, result in enumerate(results)
        for name, values in _arrays(result).items()
    }
    np.savez(file, about=strict_json(document(results, arrays=False)), **arrays)


def _columns(result: Runs, keep: str) -> dict[str, Array]:
    """One row for each run and episode, each episode, or the whole result."""
    if keep == "summary":
        return {name: np.array([value]) for name, value in result.summary().items()}
    plan, x, every = result.plan, result.plan.x, result.plan.evaluate_every

    def spaced(values: Array, rows: int = 1) -> Array:
        full = np.full((rows, len(x)), np.nan)
        full[: len(np.atleast_2d(values)), np.searchsorted(x, result.evaluated_episodes)] = values
        return full.ravel()

    if keep in ("runs", "log"):
        columns = {
            "run": np.repeat(np.arange(result.runs), len(x)),
            plan.unit: np.tile(x, result.runs),
        }
        for name in ("return", "length", *plan.measures):
            columns["episode_return" if name == "return" else name] = np.ravel(
                result.measure(name).values
            )
        if every:
            columns["greedy_return"] = spaced(result.greedy_returns, result.runs)
            columns["greedy_success"] = spaced(result.greedy_successes, result.runs)
    else:
        columns = {plan.unit: x}
        for name in ("return", "length", *plan.measures):
            _, columns[f"mean_{name}"], columns[f"{name}_margin"], _ = result.measure(name)
        if every:
            columns["mean_greedy_return"] = spaced(result.mean_greedy_returns)
            columns["mean_greedy_success"] = spaced(result.mean_greedy_successes)
            columns["greedy_return_margin"] = spaced(Moments.of(result.greedy_returns).margin)
            columns["greedy_success_margin"] = spaced(Moments.of(result.greedy_successes).margin)
    if every:
        columns["greedy_sampled"] = np.full(len(columns[plan.unit]), result.greedy_sampled)
    return columns


def _blocks(results: Sequence[Runs], keep: str | None = None) -> Iterator[Block]:
    """For each result, what all its rows have in common, and its columns."""
    kinds = {each.plan.keep for each in results}
    keep = keep or (min(kinds) if len(kinds) == 1 else "summary")
    if keep not in KEEP:
        raise unknown("keep", keep, KEEP)
    if KEEP.index(keep) < max(map(KEEP.index, kinds)) or (keep == "log" and kinds != {keep}):
        what = "episodes for a log axis" if keep == "log" else keep
        raise ValueError(f"the {what} were not kept: run it with keep={keep!r}")
    # The sweeps of a figure may differ in their budgets and measures, and share one header.
    one_each = {id(each.plan): each for each in results}.values()
    shared = dict.fromkeys(name for each in results for name in each.settings)
    shared |= dict.fromkeys([*(name for each in one_each for name in each.budget), "runs"])
    own = {name: 0 for each in one_each for name in _columns(each, keep) if name not in shared}
    for result in results:
        columns = _columns(result, keep)
        blank = np.broadcast_to(np.nan, len(next(iter(columns.values()))))
        fixed = shared | result.settings | result.budget | {"runs": result.runs}
        yield fixed, {name: columns.get(name, blank) for name in own}


def dataframe(results: Sequence[Runs], keep: str | None = None) -> Any:
    pandas, blocks = require("pandas", "pandas"), list(_blocks(results, keep))
    sizes = [len(next(iter(columns.values()))) for _, columns in blocks]
    fixed = pandas.DataFrame([each for each, _ in blocks])
    own = {name: np.concatenate([each[name] for _, each in blocks]) for name in blocks[0][1]}
    return fixed.loc[fixed.index.repeat(sizes)].reset_index(drop=True).assign(**own)


def _write_csv(results: Sequence[Runs], file: BinaryIO) -> None:
    text = io.TextIOWrapper(file, "utf-8", "backslashreplace", newline="")
    writer = csv.writer(text, lineterminator="\n")
    for count, (settings, columns) in enumerate(_blocks(results)):
        fixed = {name: inert(value) for name, value in settings.items()} | {"version": __version__}
        if not count:
            writer.writerow([*fixed, *columns])
        for start in range(0, len(next(iter(columns.values()))), CSV_BATCH):
            cells = [_plain(column[start : start + CSV_BATCH]) for column in columns.values()]
            writer.writerows(zip(*map(repeat, fixed.values()), *cells, strict=False))
    text.detach()


def inert(value: Any) -> Any:
    """Only a file's name can start like a formula, and ./ keeps it both text and the same file."""
    if isinstance(value, Tabled):  # It is too long for every row, so it gets a file.
        return f"{value}.json"
    formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"./{value}" if formula else value
