"""Eligibility traces on states. Only live ones are kept, as for pairs."""

from tuiplay.engine.core.declarations import part
from tuiplay.engine.core.journal import Update
from tuiplay.engine.core.record import Record
from tuiplay.engine.core.sums import Term, given, number
from tuiplay.engine.parts.prediction import PredictingAgent
from tuiplay.engine.parts.state_values import nudge_v
from tuiplay.engine.parts.traces import FADED, TraceAgent, Traces


class LambdaAgent(PredictingAgent):
    lam: float = TraceAgent.lam


class StateTraceAgent(LambdaAgent):
    traces: Traces = part(Traces)


def trace_of(agent: StateTraceAgent, S: int) -> int:
    """Where z(S) is in `agent.traces.z`. A new one starts at 0."""
    traces = agent.traces
    for k in range(traces.length):
        if traces.S[k] == S:
            return k
    k = traces.length
    traces.S[k], traces.A[k], traces.z[k] = S, 0, 0.0
    traces.length += 1
    return k


def spread_v(agent: StateTraceAgent, error: float) -> None:
    """For every state: V ← V + α × error × z, and then z ← γ λ z."""
    traces, decay, kept = agent.traces, agent.gamma * agent.lam, 0
    for k in range(traces.length):
        S, z = traces.S[k], traces.z[k]
        nudge_v(agent, S, error, z)
        if z * decay >= FADED:
            traces.S[kept], traces.z[kept] = S, z * decay
            kept += 1
    traces.length = kept


def own_share(step: Record) -> tuple[Update, Term]:
    """What `spread_v` did to the state that was left, and that as V + α × error × z."""
    own = next(each for each in step.updates if each.state == step.transition.S)
    alpha = given(own.step_size / (own.weight or 1))
    return own, number(own.before) + alpha * number(own.error) * given(own.weight)
