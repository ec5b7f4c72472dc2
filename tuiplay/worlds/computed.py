"""A table that a built-in works out, so that its spec is a name and options, not megabytes."""

import importlib

from tuiplay.engine.core.settings import unknown
from tuiplay.worlds import FILES
from tuiplay.worlds.fields import Fields
from tuiplay.worlds.tables import Table

KEYS = ("computed", "options")


def read_computed(spec: Fields) -> Table:
    """What `table(**options)` gives, in the module of the built-in that is named."""
    name = spec.get("computed", "")
    modules = {key: path.stem for key, path in FILES.items() if path.suffix == ".py"}
    module = name in modules and importlib.import_module(f"{__package__}.built_in.{modules[name]}")
    if not (module and hasattr(module, "table")):
        raise unknown("computed world", name, modules.keys() - {name})
    given = Fields(spec.get("options", {}), [each.name for each in module.OPTIONS]).table
    table: Table = module.table(
        **{each.name: each.parse(given.get(each.name, each.default)) for each in module.OPTIONS}
    )
    return table
