"""A setting whose value is a policy: a name, or a table."""

import json
import zlib
from collections.abc import Iterable, Mapping
from typing import Any

from tuiplay.engine.core.settings import FOLLOW, Setting, canonical

RANDOM, OPTIMAL = "random", "optimal"


class Tabled(str):
    """A table as JSON, so that it is compared, saved and passed like any word."""

    __slots__ = ()

    def __str__(self) -> str:
        return f"table-{zlib.crc32(self.encode()):08x}"

    @property
    def text(self) -> str:
        return str.__str__(self)


class PolicySetting(Setting):
    """Whether a value fits a world is for `engine/given.py` to say."""

    @property
    def valid(self) -> str:
        names = ", ".join(map(str, self.choices))
        return f"{names}, a name that the world offers, or a table"

    def parse(self, value: object) -> Any:
        if isinstance(value, Tabled):
            return value
        if value is None and self.default == FOLLOW:
            return FOLLOW
        if isinstance(value, str) and not value.lstrip().startswith(("[", "{")):
            return canonical(value)
        return self.table(value)

    def table(self, value: object) -> Tabled:
        try:
            table = _numbers(json.loads(value) if isinstance(value, str) else value)
        except json.JSONDecodeError as error:
            raise ValueError(f"the table of {self.name} is not valid JSON: {error}") from None
        except (ValueError, TypeError, OverflowError, RecursionError):
            table = None
        if table is None or table.ndim not in (1, 2):
            raise ValueError(
                f"{self.name} must be {self.valid}, which holds numbers only: for each state, an "
                "action or a row of probabilities"
            )
        whole = (abs(table) < 2**31).all() and (table == table.round()).all()
        return Tabled(json.dumps(table.astype(int if whole else float).tolist()).replace(" ", ""))

    def is_one(self, value: object) -> bool:
        """A table is one value. Rows of whole numbers that are no chances are several tables."""
        if not isinstance(value, Iterable) or isinstance(value, str | Mapping):
            return True
        try:
            table = _numbers(value)
        except (ValueError, TypeError, OverflowError):
            return False
        several = table.ndim == 2 and (table == table.round()).all() and (table.sum(1) != 1).all()
        return bool(table.size and table.ndim < 3 and not several)


def _numbers(value: Any) -> Any:
    import numpy as np

    if isinstance(value, Mapping):
        value = [value.get(state, value.get(str(state))) for state in range(len(value))]
    return np.asarray(value).astype(float, casting="same_kind")
