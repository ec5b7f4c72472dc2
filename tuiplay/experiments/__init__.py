"""Many runs: plans, statistics, the book's figures, and export."""

from pathlib import Path

_FILES = {tuple(p.stem.split("_")): p for p in Path(__file__).parent.glob("book/[!_]*.py")}
FIGURES = {
    "{}-{}.{}".format(*name): _FILES[name]
    for name in sorted(_FILES, key=lambda name: (int(name[1]), name[0], int(name[2])))
}
"""By chapter. Listing them imports none."""
KEEP = ("runs", "log", "curves", "summary")
