"""What each view puts on the world: a tint, arrows, numbers and a route."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from tuiplay.engine.core.policy_setting import RANDOM
from tuiplay.engine.given import TIE
from tuiplay.engine.routes import over_actions
from tuiplay.engine.storage import Array
from tuiplay.engine.world import World
from tuiplay.render import words
from tuiplay.render.layer import Layer
from tuiplay.rules.divergence import DIVERGES
from tuiplay.simulation.answers import Answer
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.truth import Truth

if TYPE_CHECKING:
    from tuiplay.simulation.exact import Solution

VIEWS = ("arrows", "Q-values", "state values", "visits", "best at this ε", "true values", "error")
FEW_ROWS = 5
"""A map no taller than this has room for a number beside each arrow."""


def views_in(world: World, views: Sequence[str]) -> Sequence[str]:
    """A continuous world has no counts, and no exact answers."""
    return VIEWS[:2] if world.box else views


def exact_layer(
    answer: "Answer | Solution", reachable: Array, caption: str, route_name: str
) -> Layer:
    v = np.where(reachable, answer.v, np.nan)
    headings = f"{route_name} V", f"{route_name} Q"
    return Layer(v, caption, answer.q, None, v, answer.route, route_name, TIE, headings=headings)


def given_layer(v: Array, policy: Array, caption: str = "V") -> Layer:
    return Layer(v, caption, policy, None, v, headings=(caption, "π"), by_state=True, given=True)


def exact_beside(view: str, frame: Frame, truth: Truth | None) -> Layer | None:
    """What a picture sets beside a learner's own policy and values. A note gives any terms."""
    if not (truth and view in VIEWS[:3]):
        return None
    follows = truth.setup.algorithm.follows
    moving = not follows and _has_no_limit(frame)
    # Its present policy's values are no yardstick for that policy itself.
    if not (answer := truth.best if moving and view == "arrows" else truth.fixed_point):
        return None
    layer = exact_layer(answer, truth.mdp.reachable, _limit_words(frame), "true")
    if follows:
        return replace(given_layer(layer.heat, truth.setup.given_policy, "true V"), fits=truth.fits)
    if truth.setup.algorithm.plans:
        return replace(layer, note="for π" * truth.setup.algorithm.predicts)
    if moving and view != "arrows":
        return replace(layer, note="for its policy now")
    epsilon = truth.epsilon if answer is truth.best else frame.target_epsilon
    return replace(layer, note=f"at ε {words.plain(epsilon)}" if epsilon else "")


def _limit_words(frame: Frame) -> str:
    if frame.features:
        return "V a table would reach"
    if frame.setup.algorithm.source is None:
        return "V it is heading for"
    return "V of its target policy"  # A user's rule may head anywhere.


def _has_no_limit(frame: Frame) -> bool:
    """Whether no one ε-greedy policy is what it is heading for."""
    if frame.setup.algorithm.plans:
        return False
    return frame.target_epsilon is None and (frame.own_target or frame.uniform_epsilon is None)


def view_name(view: str, frame: Frame) -> str:
    if frame.setup.world.box:
        return "values" if view == "arrows" else "policy"
    if frame.setup.algorithm.follows and view == "Q-values":
        return "policy"
    if view == "arrows" and not frame.phase.grid:
        return "arms" if frame.setup.world.bandit else "overview"
    if view == "best at this ε" and frame.uniform_epsilon is None:
        return "best policy"
    return view.replace("Q", frame.setup.algorithm.table)


def _following(view: str, frame: Frame, truth: Truth | None) -> Layer | str:
    """For a rule that learns V alone. Arrows are those of the policy that it was given."""
    totals = over_actions(np.add, frame.tried)
    seen = np.broadcast_to(totals[:, None], frame.q.shape)
    v = np.full(len(totals), np.nan)
    v[totals > 0] = frame.values(totals > 0)
    layer = replace(given_layer(v, frame.setup.given_policy), tried=seen)
    if view in VIEWS[:3]:
        if view == "Q-values":
            return replace(layer, numbers=None, listed=True)
        return replace(layer, arrows_first=view == "arrows" and frame.settings.policy != RANDOM)
    if view == "visits":
        return replace(_visits(frame), q=layer.q, given=True)
    if truth is None:
        return "Solving…"
    if (answer := truth.best if view == "best at this ε" else truth.fixed_point) is None:
        return words.capital(truth.note) or "This world has no optimal values at this γ."
    if view == "best at this ε":
        return exact_layer(answer, truth.mdp.reachable, "optimal V", "best")
    if view == "true values":
        return given_layer(np.where(truth.mdp.reachable, answer.v, np.nan), layer.q, "true V")
    errors, note = _errors(frame, truth)
    layer = replace(layer, heat=np.abs(errors), numbers=errors, tried=None, by_size=True, note=note)
    return replace(layer, caption="V − true V", headings=("V − true V", "π"))


def _planned(view: str, frame: Frame) -> Layer:
    """Arrows are those of its own policy if it keeps one, and else greedy."""
    tried = np.broadcast_to(over_actions(np.add, frame.visits)[:, None], frame.visits.shape)
    v: Array = np.where(frame.setup.world.deciding, frame.values(), np.nan)
    grid, own = frame.phase.grid, view != "Q-values" and frame.setup.algorithm.improves
    numbered = view == "state values" or (view == "arrows" and grid and grid.height <= FEW_ROWS)
    arrows = frame.policy if own else frame.q
    layer = Layer(v, "V", arrows, tried, v if numbered else None, by_state=True)
    layer = replace(layer, by_action=lambda: frame.q) if own else layer
    return _with_route(replace(layer, listed=view == "Q-values"), frame)


def _with_route(layer: Layer, frame: Frame) -> Layer:
    """Policy iteration's route and arrows are π's, but where they stand among the Q-values."""
    rule = frame.setup.algorithm
    if rule.improves:
        layer = replace(layer, q=layer.q if layer.listed else frame.policy, route_name="π")
    # With nowhere to arrive, a planner's one route says little.
    return replace(
        layer, route=None if rule.plans and not frame.phase.mdp.has_endings else frame.route
    )


def _errors(frame: Frame, truth: Truth) -> tuple[Array, str]:
    """And their size in words. What rounding leaves is no error, and must not be tinted as one."""
    errors = truth.errors(frame)
    assert errors is not None
    errors = np.where(np.abs(errors) < TIE, 0, errors)
    return errors, f"V rms {words.value(truth.rms_error(frame))}"


def _visits(frame: Frame) -> Layer:
    plans = frame.setup.algorithm.plans  # One backup looks at every action.
    totals = over_actions(np.maximum if plans else np.add, frame.visits)
    counts = np.where(totals, totals, np.nan)
    layer = Layer(
        np.log(counts), "backups" if plans else "visits", frame.q, frame.visits, counts, whole=True
    )
    return replace(layer, by_action=lambda: frame.visits, headings=("in all", "visits"))


def _continuous(view: str, frame: Frame) -> Layer:
    """It only says what to show: the picture works that out, at points of its own."""
    rule, v = frame.setup.algorithm, np.full(len(frame.q), np.nan)
    by_state, numbers = rule.follows or rule.table != "Q", v if view == "arrows" else None
    caption = "V" if by_state else "max Q"
    return Layer(v, caption, frame.q, None, numbers, by_state=by_state, given=rule.follows)


def layer_of(view: str, frame: Frame, truth: Truth | None) -> Layer | str:
    """The layer, or why there is none."""
    if frame.overflowed and frame.setup.diverges:
        return (
            f"The weights have passed the largest number that a computer holds: {DIVERGES}. "
            "Rewind to watch them grow, or reset and try TDC."
        )
    if frame.overflowed:
        return f"The values have overflowed: {frame.setup.overflow_advice}. Then reset."
    if frame.setup.world.box:
        return _continuous(view, frame)
    if frame.setup.algorithm.follows:
        return _following(view, frame, truth)
    if frame.setup.algorithm.plans and view in VIEWS[:3]:
        return _planned(view, frame)
    q, table = frame.q, frame.setup.algorithm.table
    totals = over_actions(np.add, frame.tried)
    # Preferences move for actions that were not taken, too.
    tried = frame.tried if table == "Q" else np.broadcast_to(totals[:, None], q.shape)
    if view in VIEWS[:3]:
        v = over_actions(np.maximum, q) + np.where(totals, 0, np.nan)
        listed = view == "Q-values"
        layer = Layer(v, "max Q", q, tried, route=frame.route, listed=listed, headings=("V", table))
        if view != "state values" and table == "Q":
            return layer
        v[totals > 0] = frame.values(totals > 0)
        if view != "state values":
            return replace(layer, caption="V", by_state=True)
        if not frame.tells_target and np.isnan(frame.prediction):
            return "Its rule picks actions by chances that it does not tell, so V is unknown."
        return replace(layer, caption="V under the target policy", numbers=v, by_state=table != "Q")
    if view == "visits":
        return _with_route(_visits(frame), frame)
    if truth is None:
        return "Solving…"
    answer = truth.best if view == "best at this ε" else truth.fixed_point
    if answer is None:
        return words.capital(truth.note) or "This policy has no exact answer to set beside it."
    terms = ", shifted to its mean" * frame.setup.algorithm.differential
    if view == "best at this ε":
        caption = (
            "optimal V" if frame.uniform_epsilon is None else f"V at ε {words.plain(truth.epsilon)}"
        )
        caption += terms + " with a table" * frame.setup.blind
        return exact_layer(answer, truth.mdp.reachable, caption, "best")
    if view == "true values":
        caption = "V of its policy now" if _has_no_limit(frame) else _limit_words(frame)
        return exact_layer(answer, truth.mdp.reachable, caption + terms, "true")
    errors, note = _errors(frame, truth)
    with np.errstate(all="ignore"):
        listed_errors = q - answer.q if table == "Q" else q
    layer = Layer(
        np.abs(errors),
        "V − true V",
        q,
        tried,
        errors,
        by_action=lambda: listed_errors,
        headings=("V − true V", "Q − true Q" if table == "Q" else table),
        by_state=table != "Q",
        by_size=True,
        note="" if frame.setup.world.bandit else note,  # It would pass for that of the arms.
    )
    return _with_route(layer, frame)
