"""A table that a built-in works out, so that its spec is a name and options, not megabytes."""

from dataclasses import replace
from typing import Any

import numpy as np

from tuiplay.engine.core.settings import unknown
from tuiplay.engine.world import World
from tuiplay.worlds import FILES, module_at
from tuiplay.worlds.fields import Fields, read_options
from tuiplay.worlds.tables import Table, world_of

KEYS = ("computed", "options", "start")


def module_with(attribute: str, name: str) -> Any:
    """That of the built-in of this name."""
    modules = {key: path for key, path in FILES.items() if path.suffix == ".py"}
    module = name in modules and module_at(modules[name])
    if not hasattr(module, attribute):
        raise unknown("computed world", name, modules.keys() - {name})
    return module


def read_world(spec: Fields, name: str) -> World:
    """What `table(**options)` gives, in the module of the built-in that is named."""
    module = module_with("table", spec.get("computed", ""))
    table: Table = module.table(**read_options(spec.get("options", {}), module.OPTIONS))
    if "start" in spec:
        table = _starting_at(str(spec.table["start"]), table)
    return world_of(table, name)


def _starting_at(state: str, table: Table) -> Table:
    """By its name or its number."""
    mdp, names, actions = table
    known = {k: names[k] for k in np.flatnonzero(mdp.reachable).tolist()}
    chosen = next((k for k, name in known.items() if state in (name, str(k))), None)
    if chosen is None:
        span = f"from {min(known)} to {max(known)}"
        raise ValueError(f"the start {state!r} is not a state to decide in: give a number {span}")
    return replace(mdp, start=1.0 * (np.arange(mdp.states) == chosen)), names, actions
