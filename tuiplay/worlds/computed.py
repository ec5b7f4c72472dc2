"""A table that a built-in works out, so that its spec is a name and options, not megabytes."""

import importlib
from dataclasses import replace
from typing import Any

import numpy as np

from tuiplay.engine.core.settings import unknown
from tuiplay.worlds import FILES
from tuiplay.worlds.fields import Fields
from tuiplay.worlds.tables import Table

KEYS = ("computed", "options", "start")


def module_with(attribute: str, name: str) -> Any:
    """That of the built-in of this name."""
    modules = {key: path.stem for key, path in FILES.items() if path.suffix == ".py"}
    module = name in modules and importlib.import_module(f"{__package__}.built_in.{modules[name]}")
    if not hasattr(module, attribute):
        raise unknown("computed world", name, modules.keys() - {name})
    return module


def read_computed(spec: Fields) -> Table:
    """What `table(**options)` gives, in the module of the built-in that is named."""
    module = module_with("table", spec.get("computed", ""))
    given = Fields(spec.get("options", {}), [each.name for each in module.OPTIONS]).table
    options = {each.name: each.parse(given.get(each.name, each.default)) for each in module.OPTIONS}
    table: Table = module.table(**options)
    return _starting_at(str(spec.table["start"]), table) if "start" in spec else table


def _starting_at(state: str, table: Table) -> Table:
    """By its name or its number."""
    mdp, names, actions = table
    known = {k: names[k] for k in np.flatnonzero(mdp.reachable).tolist()}
    chosen = next((k for k, name in known.items() if state in (name, str(k))), None)
    if chosen is None:
        span = f"from {min(known)} to {max(known)}"
        raise ValueError(f"the start {state!r} is not a state to decide in: give a number {span}")
    return replace(mdp, start=1.0 * (np.arange(mdp.states) == chosen)), names, actions
