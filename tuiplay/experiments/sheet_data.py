"""What a figure of several panels shows, however it is drawn."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from tuiplay.engine.storage import Array
from tuiplay.experiments.chart_data import Chart
from tuiplay.records import readonly


@readonly
class Heat:
    """A grid of cells, tinted by their values. The first row is at the top."""

    title: str
    values: Array
    """NaN where a cell is empty."""
    texts: Sequence[Sequence[str]] | None = None
    """What the cells say, if not their values."""
    decimals: int = 1
    rows: Sequence[Any] = ()
    columns: Sequence[Any] = ()
    """Their names, if they have any."""
    x_label: str = ""
    y_label: str = ""
    scale: tuple[float, float] | None = None
    """The values of the first and the last tint, for panels that are to be compared."""

    def __repr__(self) -> str:
        return f"<Heat {self.title!r}: {len(self.values)} by {self.values.shape[1]}>"

    def numbers(self) -> dict[str, Any]:
        names = {"rows": list(self.rows), "columns": list(self.columns)}
        return {"title": self.title, "values": self.values, "texts": self.words, **names}

    @property
    def words(self) -> list[list[str]]:
        def shown(value: float) -> str:
            return f"{value:z.{self.decimals}f}".replace("-", "−") * (not math.isnan(value))

        return [
            list(row) for row in self.texts or (map(shown, row) for row in self.values.tolist())
        ]

    @property
    def ends(self) -> tuple[float, float]:
        known = self.values[np.isfinite(self.values)]
        return self.scale or ((known.min(), known.max()) if len(known) else (0.0, 0.0))

    @property
    def shares(self) -> Array:
        """How far along the scale each cell is."""
        low, high = self.ends
        return np.asarray(np.clip((self.values - low) / (high - low or 1), 0, 1))


Panel = Chart | Heat


@readonly
class Sheet:
    """Panels under one title."""

    title: str
    panels: tuple[Panel, ...]
    columns: int = 0
    """0 leaves that to their number."""
    note: str = ""

    @property
    def across(self) -> int:
        count = max(1, len(self.panels))
        return self.columns or math.ceil(count / (1 + (count > 3)))
