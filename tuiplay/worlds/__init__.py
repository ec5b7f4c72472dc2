"""From maps, files and Gymnasium to worlds. The built-ins are data files in `built_in/`."""

NAMES = (
    "cliff",
    "cliff-slippery",
    "windy",
    "windy-king",
    "frozen-lake",
    "frozen-lake-8x8",
    "maze",
    "blocking-maze",
    "shortcut-maze",
    "max-bias",
    "arm",
    "trader",
    "dialogue",
)
