"""An algorithm from a file that the user has named, or from a function."""

import os
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any

from tuiplay.engine.algorithms import NAMES
from tuiplay.engine.compile.kernels import Notice
from tuiplay.engine.core.algorithm import Algorithm, built_in
from tuiplay.engine.core.settings import canonical
from tuiplay.files import read_text


def absent(name: str, source: str, imports: Mapping[str, str]) -> Algorithm:
    """One that is known only from a saved file, and so cannot run."""
    from tuiplay.engine.parts.everything import Agent

    algorithm = Algorithm(name, ModuleType("absent"), Agent, source)
    algorithm.absent, algorithm.declares_nothing, algorithm.imports = True, True, imports
    return algorithm


def is_live_rule(value: object) -> bool:
    return callable(value) or hasattr(value, "learn")


def is_file_name(name: object) -> bool:
    return isinstance(name, str | os.PathLike) and Path(name).suffix.lower() == ".py"


def load_algorithm(name: Any) -> Algorithm:
    """A built-in; a `.py` file, as it stands on disk now; or a function, with all that it uses."""
    if isinstance(name, Algorithm):
        return name
    if isinstance(name, ModuleType):
        name = getattr(name, "__file__", name.__name__)
    if is_live_rule(name):
        from tuiplay.rules.cells import write_out

        name, source, imports, copied = write_out(name)
        if copied:
            message = f"{name} works on a copy of {', '.join(dict.fromkeys(copied))} in each run"
            warnings.warn(f"{message}, so yours will not change", Notice, 2)
        return from_source(name, source, *imports.items())
    if is_file_name(name):
        from tuiplay.rules.sources import read_imports

        name, source = os.fspath(name), read_text(name, megabytes=1)
        return from_source(name, source, *read_imports(name, source).items())
    if isinstance(name, str) and canonical(name) not in NAMES and os.path.isfile(f"{name}.py"):  # noqa: PTH113
        raise ValueError(f"unknown algorithm {name!r}: to run your file, name it as {name}.py")
    return built_in(name)


def named_apart(algorithms: Iterable[Algorithm]) -> list[Algorithm]:
    """Each once. Different functions of one name become `learn`, `learn-2` and so on."""
    seen, apart = Counter[str](), []
    for each in dict.fromkeys(algorithms):
        seen[each.name] += 1
        if seen[each.name] > 1 and each.source and not is_file_name(each.name):
            each = from_source(f"{each.name}-{seen[each.name]}", each.source, *each.imports.items())
        apart.append(each)
    return apart


@lru_cache(maxsize=32)
def from_source(name: str, source: str, *imports: tuple[str, str]) -> Algorithm:
    from tuiplay.rules.own import OwnAlgorithm
    from tuiplay.rules.program import Program

    algorithm = OwnAlgorithm(Program(name, source, dict(imports)))
    if algorithm.draws_at_random:
        advice = "draw with uniform(agent.chance) or below(…), which also compile"
        message = "has random numbers of its own, which the seed does not govern in every case"
        warnings.warn(f"{name} {message}: {advice}", Notice, 1)
    return algorithm
