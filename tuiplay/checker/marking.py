"""`tuiplay.check`, and the same for many files at once."""

import math
import os
import re
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from numbers import Real
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tuiplay.checker.processes import MEMORY, Child
from tuiplay.checker.verdict import Verdict, is_lesson
from tuiplay.engine.algorithms import NAMES
from tuiplay.engine.core.settings import canonical, unknown
from tuiplay.experiments import machine
from tuiplay.files import PathLike, write_text
from tuiplay.rules.cells import write_out
from tuiplay.rules.loading import is_live_rule
from tuiplay.rules.sources import read_imports

NOT_WORK = "__pycache__", "__MACOSX", "site-packages", "node_modules"
UNREAD = {
    ".ipynb": "It is a notebook: export it with `jupyter nbconvert --to script`.",
    ".zip": "It is an archive: unpack it.",
}
"""Work that is handed in so gets a row that says what to do, or its student would go unmarked."""


def check(file: Any, against: str | None = None, timeout: float = 60) -> Verdict:
    """Which rule a training script, a rule file or a function follows, and what is wrong."""
    if is_live_rule(file):
        return _check_function(file, against, timeout)
    if Path(file).expanduser().is_dir():
        raise ValueError(f"{file} is a folder: give it to tuiplay.mark")
    return mark([file], against, timeout)[0]


def _check_function(rule: Any, against: str | None, timeout: float) -> Verdict:
    """As the file that it is written out to, whose name and line numbers would mean nothing."""
    name, source, imports, _ = write_out(rule)
    with TemporaryDirectory() as folder:
        for file, text in {**imports, "rule.py": source}.items():
            write_text(path := Path(folder, file), text)
        verdict = check(path, against, timeout)
    explanation = re.sub(rf"{re.escape(str(path))}(, line \d+)?", name, verdict.explanation)
    code = [re.sub(r"^\s*line \d+: ", "", line) for line in verdict.code]
    return replace(verdict, file=name, explanation=explanation, line=None, code=code)


def mark(
    paths: PathLike | Iterable[PathLike],
    against: str | None = None,
    timeout: float = 60,
    progress: Callable[[float], None] | None = None,
) -> list[Verdict]:
    """A verdict for each of these files, and for each in these folders."""
    if against is not None and canonical(str(against)) not in NAMES:
        raise unknown("algorithm", against, NAMES)
    if not (isinstance(timeout, Real) and 0 < timeout < math.inf):
        raise ValueError(f"timeout must be a number of seconds above 0, not {timeout!r}")
    named = [os.fspath(p) for p in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    files = list(dict.fromkeys(file for path in named for file in _files(path)))
    if against and files and all(map(is_lesson, files)):
        raise ValueError("against is for code: a lesson is checked by itself")
    against = against and canonical(against)
    unread = {file: why for file in files if (why := UNREAD.get(Path(file).suffix.lower()))}
    scripts = [file for file in files if file not in unread]
    checked = iter(_check_all(scripts, against, float(timeout), progress))
    verdicts = [
        Verdict(file, against, explanation=unread[file]) if file in unread else next(checked)
        for file in files
    ]
    # A module that trains nothing by itself is judged with the file that imports it.
    idle = {each.file for each in verdicts if not (each.steps or each.algorithm)} - {*named}
    modules = {module for file in scripts for module in _imports(file)} if idle else set()
    return [v for v in verdicts if not (v.file in idle and str(Path(v.file)) in modules)]


def _files(path: str) -> list[str]:
    place = Path(path).expanduser()
    path = str(place) if path.startswith("~") else path
    if os.path.isdir(path):  # noqa: PTH112
        if not (found := sorted(_within(place))):
            raise ValueError(f"{path} holds no .py files")
        seen = {each.relative_to(place).parts[0] for each in found} | {*NOT_WORK}
        folders = (each for each in place.iterdir() if each.is_dir() and each.name[0] != ".")
        if bare := sorted(each.name for each in folders if each.name not in seen):
            warnings.warn(f"nothing to check in {', '.join(bare)}", stacklevel=2)
        return [str(each) for each in found]
    if not os.path.isfile(path):  # noqa: PTH113
        why = "it is not a file" if os.path.lexists(path) else "No such file or directory"
        raise ValueError(f"cannot read {path}: {why}")
    if place.suffix.lower() not in (".py", ".toml"):
        how = ": export the notebook as a script" * (place.suffix == ".ipynb")
        raise ValueError(
            f"the file to check must end in .py, or .toml for a lesson, not {path!r}{how}"
        )
    return [path]


def _within(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        if "pyvenv.cfg" in names:
            folders.clear()
        folders[:] = [name for name in folders if name[0] != "." and name not in NOT_WORK]
        for name in names:
            path = Path(parent, name)
            opened = path.stem in folders or f"{path.stem}.py" in names
            kinds = [".py"] if opened else [".py", *UNREAD]
            if path.suffix.lower() in kinds and name[0] != "." and name != "__init__.py":
                yield path


def _imports(file: str) -> Iterable[str]:
    with suppress(OSError, ValueError, RecursionError, MemoryError):
        if Path(file).is_file() and Path(file).stat().st_size <= 2**20:
            return read_imports(file, Path(file).read_text("utf-8-sig", "replace"))
    return []


def _check_all(
    files: list[str], against: str | None, seconds: float, progress: Callable[[float], None] | None
) -> list[Verdict]:
    workers = min(len(files), machine.cores())
    memory = min(MEMORY, machine.memory() // (workers + 1))
    waiting, running, done = files[::-1], list[Child](), dict[str, Verdict]()
    with ExitStack() as children:
        while waiting or running:
            while waiting and len(running) < workers:
                running.append(
                    children.enter_context(Child(waiting.pop(), against, seconds, memory))
                )
                running[-1].start(heard=len(files) == 1)
            time.sleep(0.01)
            for child in running[:]:
                if verdict := child.poll():
                    done[child.file] = verdict
                    running.remove(child)
                    child.close()
                    if progress:
                        progress(len(done) / len(files))
    return [done[file] for file in files]
