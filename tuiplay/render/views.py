"""What each view puts on the world: a tint, arrows, numbers and a route."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tuiplay.engine.routes import Route, over_actions
from tuiplay.engine.storage import Array
from tuiplay.render import words
from tuiplay.simulation.exact import TIE, Solution
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.truth import Answer, Truth

VIEWS = ("arrows", "Q-values", "state values", "visits", "best at this ε", "true values", "error")
LEVELS = 12


@dataclass(frozen=True, eq=False)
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
    by_action: Array | None = None
    """What a table lists for each action, if not `q`."""
    headings: tuple[str, str] = ("V", "Q")
    """What a table calls `numbers`, and what it lists for each action."""
    by_size: bool = False
    """Whether the tint leaves out the sign."""
    note: str = ""

    def for_table(self, reachable: Array, available: Array) -> "Layer":
        """A table tints each action by its own number."""
        values = self.q if self.by_action is None else self.by_action
        known = available & reachable[:, None] & (self.tried is None or self.tried > 0)
        heat = np.where(known, values, np.nan)
        heat = np.log(heat) if self.whole else np.abs(heat) if self.by_size else heat
        return replace(self, heat=heat, caption=self.headings[1], by_action=values)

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
        values = self.heat[np.isfinite(self.heat)]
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


def exact_layer(
    answer: Answer | Solution, reachable: Array, caption: str, route_name: str
) -> Layer:
    v = np.where(reachable, answer.v, np.nan)
    headings = f"{route_name} V", f"{route_name} Q"
    return Layer(v, caption, answer.q, None, v, answer.route, route_name, TIE, headings=headings)


def layer_of(view: str, frame: Frame, truth: Truth | None) -> Layer | str:
    """The layer, or why there is none."""
    if frame.overflowed:
        return "The Q-values have overflowed. Lower α, or use replacing traces, and reset."
    q, visits, route = frame.q, frame.visits, frame.route
    totals = over_actions(np.add, visits)
    counts = np.where(totals, totals, np.nan)
    if view in ("arrows", "Q-values"):
        return Layer(
            over_actions(np.maximum, q) + 0 * counts,
            "max Q",
            q,
            visits,
            route=route,
            listed=view != "arrows",
        )
    if view == "state values":
        v = counts.copy()
        v[totals > 0] = frame.agent.values(totals > 0)
        return Layer(v, "V under the target policy", q, visits, v, route)
    if view == "visits":
        return Layer(
            np.log(counts),
            "visits",
            q,
            visits,
            counts,
            route,
            whole=True,
            by_action=visits,
            headings=("in all", "visits"),
        )
    if truth is None:
        return "Solving…"
    answer = truth.best if view == "best at this ε" else truth.fixed_point
    if answer is None:
        return truth.note.capitalize() or "This policy has no exact answer to set beside it."
    if view == "best at this ε":
        return exact_layer(
            answer, truth.mdp.reachable, f"V at ε {words.plain(truth.epsilon)}", "best"
        )
    if view == "true values":
        return exact_layer(answer, truth.mdp.reachable, "V it is heading for", "true")
    errors = truth.errors(frame)
    assert errors is not None
    with np.errstate(all="ignore"):
        rms = np.sqrt(np.mean(errors[truth.mdp.reachable] ** 2))
        return Layer(
            np.abs(errors),
            "V − true V",
            q,
            visits,
            errors,
            route,
            by_action=q - answer.q,
            headings=("V − true V", "Q − true Q"),
            by_size=True,
            note=f"V rms {words.value(rms)}",
        )
