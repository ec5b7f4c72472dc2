"""Eligibility traces. Only live ones are kept, so a step costs the same in a world of any size."""

from typing import Any

from tuiplay.engine.core.agent import NO_ACTION
from tuiplay.engine.core.declarations import Context, part, per_episode, setting, vector
from tuiplay.engine.core.journal import Update, note
from tuiplay.engine.core.record import Record, counted
from tuiplay.engine.core.settings import NEAR_ONE
from tuiplay.engine.core.sums import Term, given, number
from tuiplay.engine.parts.base import BaseAgent
from tuiplay.engine.parts.prediction import PredictingAgent
from tuiplay.engine.parts.values import nudge, nudge_v
from tuiplay.engine.storage import INDEX, Vector, array
from tuiplay.records import mutable

FADED = 1e-9
ACCUMULATING, CLEARING = 1, 2


def _room(context: Context, _: object) -> int:
    return context.world.mdp.pairs


@mutable
class Traces:
    """The pairs whose eligibility z has not yet faded. With features it is `FeatureTraces`."""

    S: Vector[int] = vector(_room, 0, dtype=INDEX, upto="length")
    A: Vector[int] = vector(_room, 0, dtype=INDEX, upto="length")
    z: Vector[float] = vector(_room, upto="length")
    length: int = per_episode(0)

    def is_sound(self, context: Context) -> bool:
        S, A = array(self.S)[: self.length], array(self.A)[: self.length]
        return context.world.mdp.offers(S, A) and len({*zip(S, A, strict=True)}) == self.length


class FadingAgent(BaseAgent):
    lam: float = setting(
        0.9, "λ decay", "Decay of eligibility traces.", high=1, stops=NEAR_ONE, sweep="0:1:0.1"
    )
    traces: Traces = part(Traces)


class TraceAgent(FadingAgent):
    trace: int = setting(
        "replacing",
        "traces",
        "A visit sets its trace to 1, or adds 1. clearing: sets it, and ends the other actions'.",
        choices=("replacing", "accumulating", "clearing"),
    )


class LambdaAgent(PredictingAgent):
    lam: float = TraceAgent.lam


class StateTraceAgent(LambdaAgent):
    """V has one trace for each state, which is marked with action 0."""

    traces: Traces = part(Traces)


def _place_of(traces: Traces, S: int, A: int) -> int:
    """Where z(S, A) is. A new one starts at 0."""
    for k in range(traces.length):
        if traces.S[k] == S and traces.A[k] == A:
            return k
    k = traces.length
    traces.S[k], traces.A[k], traces.z[k] = S, A, 0.0
    traces.length += 1
    return k


def trace_of(agent: StateTraceAgent, S: int) -> int:
    """Where z(S) is in `agent.traces.z`. A new one starts at 0."""
    if agent.approximating:
        raise ValueError("with features no state has a trace of its own: use mark or mark_dutch")
    return _place_of(agent.traces, S, 0)


def _clear(traces: Traces, S: int) -> None:
    kept = 0
    for k in range(traces.length):
        traces.S[kept], traces.A[kept], traces.z[kept] = traces.S[k], traces.A[k], traces.z[k]
        kept += traces.S[k] != S
    traces.length = kept


def mark(agent: Any, S: int, A: int) -> None:
    """z(S, A) ← 1, or z(S, A) + 1 if traces accumulate. With features, x takes the place of 1."""
    if agent.approximating:
        agent.traces.mark(agent, S, A, agent.trace, 1.0)
    else:
        if agent.trace == CLEARING:
            _clear(agent.traces, S)
        z, k = agent.traces.z, _place_of(agent.traces, S, A)
        z[k] = z[k] + 1.0 if agent.trace == ACCUMULATING else 1.0


def mark_dutch(agent: Any, S: int, A: int) -> None:
    """z ← z + (1 − α z · x) x, which in a table is z(S, A) ← z(S, A) + 1 − α z(S, A)."""
    traces, alpha = agent.traces, agent.step_size(S, A)
    if agent.approximating:
        traces.mark(agent, S, A, ACCUMULATING, 1.0 - alpha * traces.share(agent.Q, S, A))
    else:
        k = _place_of(traces, S, A)
        traces.z[k] += 1.0 - alpha * traces.z[k]


def spread(agent: Any, delta: float) -> None:
    """For every pair, or every weight: Q ← Q + α δ z, and then z ← γ λ z."""
    traces, decay, kept = agent.traces, agent.gamma * agent.lam, 0
    if agent.approximating:
        traces.spread(agent, agent.Q, delta)
        return
    for k in range(traces.length):
        S, A, z = traces.S[k], traces.A[k], traces.z[k]
        nudge(agent, agent.Q, S, A, delta, z)
        if z * decay >= FADED:
            traces.S[kept], traces.A[kept], traces.z[kept] = S, A, z * decay
            kept += 1
    traces.length = kept


def spread_v(agent: StateTraceAgent, error: float) -> None:
    """For every state, or every weight: V ← V + α × error × z, and then z ← γ λ z."""
    traces, decay, kept = agent.traces, agent.gamma * agent.lam, 0
    if agent.approximating:
        traces.spread(agent, agent.V, error)  # type: ignore[attr-defined]
        return
    for k in range(traces.length):
        S, z = traces.S[k], traces.z[k]
        nudge_v(agent, S, error, z)
        if z * decay >= FADED:
            traces.S[kept], traces.z[kept] = S, z * decay
            kept += 1
    traces.length = kept


def cut(agent: FadingAgent) -> None:
    """z ← 0 for every pair."""
    agent.traces.length = 0
    note(agent, "cut", True)


def own_share(step: Record) -> tuple[Update, Term]:
    """What spreading did to the value that was just left, and that as before + α × error × z."""
    S, A = step.transition.S, step.transition.A
    own = next(each for each in step.updates if each[:2] in ((S, A), (S, NO_ACTION)))
    alpha = given(own.step_size / (own.weight or 1))
    return own, number(own.before) + alpha * number(own.error) * given(own.weight)


def explain_traces(step: Record, onward: float) -> list[str]:
    """What spreading did with the error R + γ × onward − the value just left."""
    own, after = own_share(step)
    delta = (step.target(onward) - number(own.before)).giving(own.error)
    moved = f"{'traces cut, ' * ('cut' in step.notes)}{_moved(step, own, len(step.updates))}"
    return [
        f"δ = {delta.worked}   {moved} by α δ z",
        f"{own.table} ← {after.giving(own.after).worked}",
        f"Each trace z then fades by γλ = {given(step.settings.gamma * step.settings.lam)}.",
        *_explain_share(step, own),
    ]


def explain_dutch(step: Record, onward: float) -> list[str]:
    """The same for a true online rule, whose last update takes back α Δ."""
    (own, after), back = own_share(step), step.updates[-1]
    gained = number(-back.error)
    error = (step.target(onward) - number(own.before) + gained).giving(own.error)
    return [
        f"δ + Δ = {error.worked}",
        f"{own.table} ← {(after - given(back.step_size) * gained).giving(back.after).worked}",
        f"{_moved(step, own, len(step.updates) - 1)} by α (δ + Δ) z, with Δ = {gained}.",
        *_explain_share(step, own),
    ]


def _moved(step: Record, own: Update, count: int) -> str:
    noun = "weight" if "weights" in step.notes else "state" if own.table == "V" else "pair"
    return f"{counted(step.notes.get('weights', count), noun)} moved"


def _explain_share(step: Record, own: Update) -> list[str]:
    if "weights" not in step.notes:
        return []
    tiled = step.settings.features == "tiles"
    what = "the mean z of the active tiles" if tiled else "z · x, summed over the features"
    return [f"The factor {given(own.weight)} is {what}."]
