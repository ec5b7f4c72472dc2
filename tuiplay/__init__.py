"""A terminal playground and a fast, exact baseline for reinforcement learning.

    run, sweep                  learn over many seeds; the result has plot, estimate, to_dataframe
    solve                       exact values
    from_arrays, from_table     a world of your own
    check, mark, watch          what a script of your own does
    reproduce                   a figure of Sutton and Barto's

`help(tuiplay.sweep)` shows a rule of your own in a world of your own.
"""

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from tuiplay.checker.marking import check as check
    from tuiplay.checker.marking import mark as mark
    from tuiplay.experiments.api import run as run
    from tuiplay.experiments.api import sweep as sweep
    from tuiplay.experiments.figures import reproduce as reproduce
    from tuiplay.experiments.results import Result as Result
    from tuiplay.experiments.results import Sweep as Sweep
    from tuiplay.simulation.exact import solve as solve
    from tuiplay.simulation.simulation import Simulation as Simulation
    from tuiplay.simulation.step import Step as Step
    from tuiplay.watching.loop import watch as watch
    from tuiplay.worlds.loading import load_world as load_world
    from tuiplay.worlds.loading import to_gymnasium as to_gymnasium
    from tuiplay.worlds.models.from_arrays import from_arrays as from_arrays
    from tuiplay.worlds.models.from_table import from_table as from_table

# Imported on first use, so that `tuiplay --help` does not wait for NumPy.
_HOMES = {
    "Result": "experiments.results",
    "Simulation": "simulation.simulation",
    "Step": "simulation.step",
    "Sweep": "experiments.results",
    "check": "checker.marking",
    "from_arrays": "worlds.models.from_arrays",
    "from_table": "worlds.models.from_table",
    "load_world": "worlds.loading",
    "mark": "checker.marking",
    "reproduce": "experiments.figures",
    "run": "experiments.api",
    "solve": "simulation.exact",
    "sweep": "experiments.api",
    "to_gymnasium": "worlds.loading",
    "watch": "watching.loop",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'tuiplay' has no attribute {name!r}")
    return getattr(importlib.import_module(f"tuiplay.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*_HOMES, "__version__"]
