"""From maps, files and Gymnasium to worlds. The built-ins are data files in `built_in/`."""

import importlib
from pathlib import Path
from typing import Any

from tuiplay.files import built_in_files

FILES = built_in_files(
    Path(__file__).with_name("built_in"),
    "cliff cliff-slippery windy windy-king frozen-lake frozen-lake-8x8 maze blocking-maze "
    "shortcut-maze max-bias arm trader dialogue",
)
NAMES = tuple(FILES)


def module_at(path: Path) -> Any:
    """That of a built-in which is written in Python."""
    return importlib.import_module(f"{__name__}.built_in.{path.stem}")
