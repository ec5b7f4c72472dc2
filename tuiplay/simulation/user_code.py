"""Loading an algorithm from a file that the user has named, and explaining its errors."""

import inspect
import os
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from io import IOBase
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from tuiplay.engine.algorithm import Algorithm, built_in
from tuiplay.engine.algorithms import NAMES
from tuiplay.engine.kernels import Notice
from tuiplay.engine.settings import canonical
from tuiplay.files import read_text

MODULE = __name__  # Dataclasses and Numba need a name that they can import.
SIGNATURE = "learn(agent, S, A, R, S2, terminated, truncated)"


class AlgorithmError(ValueError):
    """A user's algorithm failed. The message names its file and line."""


def is_file_name(name: object) -> bool:
    return isinstance(name, str | os.PathLike) and Path(name).suffix.lower() == ".py"


def load_algorithm(name: Any) -> Algorithm:
    """A built-in, or the `.py` file as it stands on disk now."""
    if isinstance(name, Algorithm):
        return name
    if is_file_name(name):
        return from_source(os.fspath(name), read_text(name, megabytes=1))
    if isinstance(name, str) and canonical(name) not in NAMES and os.path.isfile(f"{name}.py"):  # noqa: PTH113
        raise ValueError(f"unknown algorithm {name!r}: to run your file, name it as {name}.py")
    return built_in(name)


def fresh_copy(algorithm: Algorithm) -> Algorithm:
    """The algorithm with module variables of its own, so that no learner sees another's."""
    if algorithm.source is None:
        return algorithm
    # Not imported: Python's own bytecode cache can miss an edit made within the same second.
    copy = Algorithm(algorithm.name, ModuleType(MODULE), algorithm.source)
    with blaming(copy):
        exec(compile(algorithm.source, copy.name, "exec", dont_inherit=True), vars(copy.module))
    return copy


def variables(algorithm: Algorithm) -> dict[str, Any]:
    """The data that a user's module holds, which a rewind has to restore too."""
    if algorithm.source is None:
        return {}
    return {
        name: value
        for name, value in vars(algorithm.module).items()
        if not (name.startswith("__") or callable(value) or isinstance(value, ModuleType | IOBase))
    }


@lru_cache(maxsize=32)
def from_source(name: str, source: str) -> Algorithm:
    algorithm = fresh_copy(Algorithm(name, ModuleType(MODULE), source))
    learn = getattr(algorithm.module, "learn", None)
    if not isinstance(learn, FunctionType) or len(inspect.signature(learn).parameters) != 7:
        raise AlgorithmError(f"{name} must define {SIGNATURE}")
    if "random" in algorithm.reads:
        advice = "the seed does not govern it; draw with uniform(agent.chance) or below(…)"
        warnings.warn(f"{name} uses a random module: {advice}", Notice, 1)
    return algorithm


@contextmanager
def blaming(algorithm: Algorithm) -> Iterator[None]:
    """Turn whatever a user's code raises into one line that points into their file."""
    try:
        yield
    except (Exception, SystemExit) as error:
        if algorithm.source is None or isinstance(error, AlgorithmError):
            raise
        frames = traceback.walk_tb(error.__traceback__)
        numbers = [line for frame, line in frames if frame.f_code.co_filename == algorithm.name]
        message = " ".join(str(error).split())
        if isinstance(error, SyntaxError) and error.filename == algorithm.name:
            numbers, message = [error.lineno or 1], error.msg
        lines = algorithm.source.split("\n")
        where = f", line {numbers[-1]}" if numbers else ""
        code = "".join(lines[numbers[-1] - 1 : numbers[-1]]).strip() if numbers else ""
        raise AlgorithmError(
            f"{algorithm.name}{where}: {type(error).__name__}: {message}"
            + f" in `{code}`" * bool(code)
        ) from error
