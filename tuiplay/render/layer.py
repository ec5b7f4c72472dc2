"""What is drawn on a world: a layer of tints, arrows and numbers, and an agent that moves."""

from collections.abc import Callable, Mapping
from dataclasses import field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

import numpy as np

from tuiplay.engine.routes import Route
from tuiplay.engine.storage import Array
from tuiplay.engine.world import Phase
from tuiplay.records import readonly
from tuiplay.render import words

if TYPE_CHECKING:
    from tuiplay.engine.solver.approximation import Fit

LEVELS = 12


class Scene(Protocol):
    """Where an agent is and has been: that of a `Frame`, or a user's own."""

    @property
    def phase(self) -> Phase: ...
    @property
    def path(self) -> tuple[int, ...]: ...
    @property
    def fall(self) -> tuple[int, int] | None: ...
    @property
    def credit(self) -> Mapping[int, float]: ...


@readonly
class Layer:
    heat: Array
    """For each state, or in a table each action; NaN where there is nothing to show."""
    caption: str
    q: Array
    tried: Array | None = None
    numbers: Array | None = None
    """One for each state, shown in place of Q-values."""
    route: Route | None = None
    route_name: str = "greedy"
    tolerance: float = 0.0
    whole: bool = False
    listed: bool = False
    """Whether every Q-value has to be shown, even if the world must then scroll."""
    by_action: Callable[[], Array] | None = None
    """Gives what a table lists for each action, if not `q`. That can be slow to work out."""
    headings: tuple[str, str] = ("V", "Q")
    """What a table calls `numbers`, and what it lists for each action."""
    by_size: bool = False
    """Whether the tint leaves out the sign."""
    fits: Mapping[str, "Fit"] = field(default_factory=dict)
    """What some features can make of these exact values."""
    by_state: bool = False
    """Whether a table too is tinted by `heat`, since its actions' numbers are not values."""
    note: str = ""
    arrows_first: bool = False
    """Whether numbers are left out of cells that cannot hold an arrow too."""
    given: bool = False
    """Whether `q` holds a given policy's chances, so that arrows are its likeliest actions."""
    swept: bool = False
    """Whether it is a planner's, so that @ marks the latest backup."""
    scaled: Array | None = None
    """What the tints must span, if not `heat`, so that layers side by side share one scale."""

    @property
    def listing(self) -> Array:
        return self.by_action() if self.by_action else self.q

    def for_table(self, reachable: Array, available: Array) -> "Layer":
        """A table tints each action by its own number."""
        values = self.listing
        known = available & reachable[:, None] & (self.tried is None or self.tried > 0)
        heat = np.where(known, self.heat[:, None] if self.by_state else values, np.nan)
        heat = np.log(heat) if self.whole else np.abs(heat) if self.by_size else heat
        layer = replace(self, heat=heat, by_action=lambda: values)
        if self.by_state:
            return replace(layer, numbers=self.heat if self.numbers is None else self.numbers)
        return replace(layer, caption=self.headings[1])

    @property
    def tinting(self) -> str:
        """What a legend adds to the caption, where the tint does not simply follow the number."""
        return ", tint by size" if self.by_size else ", log scale" if self.whole else ""

    @property
    def drawn_route(self) -> tuple[int, ...]:
        """The states to join with a line."""
        return self.route.states if self.route and self.route.actions else ()

    @property
    def on_route(self) -> set[int]:
        return {*self.drawn_route, *(self.route.region if self.route else ())}

    @cached_property
    def scale(self) -> tuple[float, float, float]:
        """The least heat, that at which the tints begin, and the greatest.

        A few dreadful states must not flatten all the others, so they share the first tint.
        """
        values = self.heat if self.scaled is None else self.scaled
        values = values[np.isfinite(values)]
        if not len(values):
            return np.nan, np.nan, np.nan
        least, high = float(values.min()), float(values.max())
        low = float(np.partition(values, len(values) // 20)[len(values) // 20])
        return least, low if 0 < high - low < low - least else least, high

    def levels(self, values: Array) -> Array:
        """The tint of each value; −1 for none."""
        _, low, high = self.scale
        with np.errstate(all="ignore"):
            share = np.clip((values - low) / (high - low), 0, 1) if high > low else values * 0
        return np.where(np.isfinite(share), np.rint(share * (LEVELS - 1)), -1).astype(int)

    def text(self, amount: float, width: int) -> str:
        if self.whole:
            return words.tally(0 if np.isnan(amount) else amount, width)
        return words.value(amount, width)
