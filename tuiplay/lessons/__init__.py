"""Lessons as data (`texts/`), and the figures of real runs that fill them in."""

from pathlib import Path

from tuiplay.files import built_in_files

FILES = built_in_files(
    Path(__file__).with_name("texts"),
    "one-update two-policies exploring-costs expected-sarsa greedy-q-learning decay n-steps "
    "max-bias replay which-one bandit sweeps importance-sampling mc-or-td prioritized-sweeping "
    "tiles baird baseline",
)
NAMES = tuple(FILES)


def is_lesson_file(name: str) -> bool:
    return name.lower().endswith(".toml")
