"""Many runs: plans, statistics, the book's figures, and export."""

from pathlib import Path

from tuiplay.files import built_in_names

FIGURES = built_in_names(Path(__file__).with_name("book"))
KEEP = ("runs", "curves", "summary")
