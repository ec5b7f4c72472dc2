"""Many runs: plans, statistics, the book's figures, and export."""

from pathlib import Path

from tuiplay.files import built_in_files

FIGURES = built_in_files(Path(__file__).with_name("book"))
KEEP = ("runs", "curves", "summary")
