"""From maps, files and Gymnasium to worlds. The built-ins are data files in `built_in/`."""

from pathlib import Path

from tuiplay.files import built_in_files

FILES = built_in_files(
    Path(__file__).with_name("built_in"),
    "cliff cliff-slippery windy windy-king frozen-lake frozen-lake-8x8 maze blocking-maze "
    "shortcut-maze max-bias arm trader dialogue",
)
NAMES = tuple(FILES)
