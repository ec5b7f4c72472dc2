"""Letting a script run the same way each time, without windows or pauses, and leaving no files."""

import builtins
import gc
import io
import os
import random
import shutil
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

LONGEST_SKIPPED = 5
"""Seconds. A longer sleep is no pause between frames."""


def calm(folder: Path) -> None:
    """For a process that ends with the script, which runs in that folder."""
    os.environ.update(MPLBACKEND="Agg", SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy")
    sys.dont_write_bytecode = True
    gc.set_threshold(50_000)  # A recording is many small objects that all stay.
    random.seed(0)
    np.random.seed(0)
    # Where NumPy, and so Gymnasium, gets a seed that it was not given.
    vars(np.random.bit_generator)["randbits"] = random.Random(0).getrandbits
    sleep = time.sleep
    time.sleep = lambda seconds: sleep(seconds if seconds > LONGEST_SKIPPED else 0)  # type: ignore[operator]
    _divert_writes(folder, Path(tempfile.mkdtemp()))
    os.chdir(folder)


def _divert_writes(folder: Path, scratch: Path) -> None:
    """A table that a student has saved must not be replaced by one that the check cut short."""
    really_open, copies = io.open, dict[Path, Path]()

    def diverted(file: Any, mode: str = "r", *rest: Any, **named: Any) -> Any:
        if isinstance(file, str | os.PathLike):
            path = Path(file).resolve()
            ours = path.is_relative_to(folder) and not path.is_relative_to(scratch.parent)
            if ours and path not in copies and set(mode) & set("wax+"):
                copy = scratch / f"{len(copies)}{path.suffix}"
                if path.is_file() and "w" not in mode:
                    shutil.copyfile(path, copy)
                copies[path] = copy
            file = copies.get(path, file)
        return really_open(file, mode, *rest, **named)

    builtins.open = io.open = diverted
