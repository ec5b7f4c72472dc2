"""Letting a script run the same way each time, without windows or pauses, and harming no files."""

import builtins
import io
import os
import random
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial, update_wrapper
from pathlib import Path
from typing import Any

import numpy as np

LONGEST_SKIPPED = 5
"""Seconds. A longer sleep is no pause between frames."""


def calm(folder: Path) -> None:
    """For a process that ends with the script, which runs in that folder."""
    os.environ.update(MPLBACKEND="Agg", SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy")
    sys.dont_write_bytecode = True
    random.seed(0)
    np.random.seed(0)
    # Where NumPy, and so Gymnasium, gets a seed that it was not given.
    vars(np.random.bit_generator)["randbits"] = random.Random(0).getrandbits
    sleep = time.sleep
    time.sleep = lambda seconds: sleep(seconds if seconds > LONGEST_SKIPPED else 0)  # type: ignore[operator]
    Diversion(folder, Path(tempfile.mkdtemp())).start()
    os.chdir(folder)


class Diversion:
    """A table that a student has saved must not be lost to one that the check cut short.

    So in the script's folder, writes go to copies, and nothing is removed.
    """

    def __init__(self, folder: Path, scratch: Path) -> None:
        self.folder, self.scratch = folder, scratch
        self._copies, self._removed = dict[Path, Path](), set[Path]()

    def start(self) -> None:
        builtins.open = io.open = _around(self._open, io.open)
        for name in ("remove", "unlink", "rmdir"):
            setattr(os, name, _around(self._remove, getattr(os, name)))
        shutil.rmtree = _around(self._remove, shutil.rmtree)
        os.rename, os.replace = (_around(self._move, each) for each in (os.rename, os.replace))
        os.mkdir = _around(self._make_folder, os.mkdir)

    def _own(self, file: Any) -> Path | None:
        if not isinstance(file, str | os.PathLike):
            return None
        path = Path(file).resolve()
        inside = path.is_relative_to(self.folder) and not path.is_relative_to(self.scratch.parent)
        return path if inside else None

    def _open(self, really: Any, file: Any, mode: str = "r", *rest: Any, **named: Any) -> Any:
        if path := self._own(file):
            if path not in self._copies and set(mode) & set("wax+"):
                copy = self.scratch / f"{len(self._copies)}{path.suffix}"
                if path.is_file() and "w" not in mode and path not in self._removed:
                    shutil.copyfile(path, copy)
                self._copies[path] = copy
            file = self._copies.get(path, file)
        return really(file, mode, *rest, **named)

    def _remove(self, really: Any, path: Any, *rest: Any, **named: Any) -> None:
        if named.get("dir_fd") is None and (own := self._own(path)):
            self._removed.add(own)
        else:
            really(path, *rest, **named)

    def _move(self, really: Any, src: Any, dst: Any, **named: Any) -> None:
        if named or not (self._own(src) or self._own(dst)):
            really(src, dst, **named)
        elif Path(src).is_dir():
            self._removed.add(Path(src).resolve())
        else:
            Path(dst).write_bytes(Path(src).read_bytes())

    def _make_folder(self, really: Any, path: Any, *rest: Any, **named: Any) -> None:
        """One that the script takes to be gone may be made again."""
        own = self._own(path)
        if not (own and own.is_dir() and any(map(own.is_relative_to, self._removed))):
            really(path, *rest, **named)


def _around(ours: Callable[..., Any], really: Callable[..., Any]) -> Any:
    return update_wrapper(partial(ours, really), really)
