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

VIEW_HELP = {
    "arrows": "Each state's greedy action, tinted by its highest Q-value",
    "Q-values": "The number that it has learned for every action in every state",
    "state values": "What the learner believes each state is worth, under its target policy",
    "visits": "How many actions it has taken in each state",
    "best at this ε": "From the solver: the best policy for one who must explore this often",
    "true values": "From the solver: the values that this learner is heading for",
    "error": "Learned value less true value; the tint is the size of the error",
}
VIEWS = tuple(VIEW_HELP)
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
    by_state: bool = False
    """Whether a table too is tinted by `heat`, since its actions' numbers are not values."""
    note: str = ""

    def for_table(self, reachable: Array, available: Array) -> "Layer":
        """A table tints each action by its own number."""
        values = self.q if self.by_action is None else self.by_action
        known = available & reachable[:, None] & (self.tried is None or self.tried > 0)
        heat = np.where(known, self.heat[:, None] if self.by_state else values, np.nan)
        heat = np.log(heat) if self.whole else np.abs(heat) if self.by_size else heat
        layer = replace(self, heat=heat, by_action=values)
        if self.by_state:
            return replace(layer, numbers=self.heat if self.numbers is None else self.numbers)
        return replace(layer, caption=self.headings[1])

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


def view_name(view: str, frame: Frame) -> str:
    if view == "best at this ε" and frame.own_policy:
        return "best policy"
    return view.replace("Q", frame.setup.algorithm.table)


def view_help(view: str, frame: Frame) -> tuple[str, str]:
    about = VIEW_HELP[view]
    if frame.setup.algorithm.table != "Q":
        about = about.replace("its highest Q-value", "V")
    if frame.own_policy:
        about = about.replace(" for one who must explore this often", "")
    return view_name(view, frame), about


def layer_of(view: str, frame: Frame, truth: Truth | None) -> Layer | str:
    """The layer, or why there is none."""
    if frame.overflowed:
        return f"The values have overflowed: {frame.setup.overflow_advice}. Then reset."
    q, visits, route, table = frame.q, frame.visits, frame.route, frame.setup.algorithm.table
    totals = over_actions(np.add, visits)
    counts = np.where(totals, totals, np.nan)
    # Preferences move for actions that were not taken, too.
    tried = visits if table == "Q" else np.broadcast_to(totals[:, None], q.shape)
    if view in VIEWS[:3]:
        v = over_actions(np.maximum, q) + 0 * counts
        listed = view == "Q-values"
        layer = Layer(v, "max Q", q, tried, route=route, listed=listed, headings=("V", table))
        if view != "state values" and table == "Q":
            return layer
        v[totals > 0] = frame.values(totals > 0)
        if view != "state values":
            return replace(layer, caption="V", by_state=True)
        if not frame.tells_target and np.isnan(frame.prediction):
            return "Its rule picks actions by chances that it does not tell, so V is unknown."
        return replace(layer, caption="V under the target policy", numbers=v, by_state=table != "Q")
    if view == "visits":
        layer = Layer(np.log(counts), "visits", q, visits, counts, route, whole=True)
        return replace(layer, by_action=visits, headings=("in all", "visits"))
    if truth is None:
        return "Solving…"
    answer = truth.best if view == "best at this ε" else truth.fixed_point
    if answer is None:
        return words.capital(truth.note) or "This policy has no exact answer to set beside it."
    if view == "best at this ε":
        caption = "optimal V" if frame.own_policy else f"V at ε {words.plain(truth.epsilon)}"
        return exact_layer(answer, truth.mdp.reachable, caption, "best")
    if view == "true values":
        moving = frame.target_epsilon is None and (
            frame.own_target or frame.uniform_epsilon is None
        )
        caption = "V of its policy now" if moving else "V it is heading for"
        return exact_layer(answer, truth.mdp.reachable, caption, "true")
    errors = truth.errors(frame)
    assert errors is not None
    with np.errstate(all="ignore"):
        rms = np.sqrt(np.mean(errors[truth.mdp.reachable] ** 2))
        return Layer(
            np.abs(errors),
            "V − true V",
            q,
            tried,
            errors,
            route,
            by_action=q - answer.q if table == "Q" else q,
            headings=("V − true V", "Q − true Q" if table == "Q" else table),
            by_state=table != "Q",
            by_size=True,
            note=f"V rms {words.value(rms)}",
        )
