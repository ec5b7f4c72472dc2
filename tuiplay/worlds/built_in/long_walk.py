"""Example 9.1, under a name of its own and in groups from the start."""

from typing import Any

from tuiplay.worlds.built_in import random_walk
from tuiplay.worlds.columns import read_columns
from tuiplay.worlds.fields import Fields
from tuiplay.worlds.tables import Table

OPTIONS = ()


def spec() -> dict[str, Any]:
    return {
        "title": "Long walk",
        "about": "1,000 states, and jumps of up to 100. Ten weights must do for them all, so the "
        "values are a staircase. Example 9.1.",
        "computed": "long-walk",
        "chapter": 9,
        "algo": "td",
        "drawn": "walk",
        "settings": {"alpha": 0.01, "features": "groups"},
    }


def table() -> Table:
    walk = random_walk.spec(states=1000, left=-1.0, jump=100)
    return read_columns(Fields(walk, list(walk)))
