"""Eligibility traces on states. Only live ones are kept, as for pairs."""

from tuiplay.engine.core.declarations import part
from tuiplay.engine.parts.prediction import PredictingAgent
from tuiplay.engine.parts.state_values import nudge_v
from tuiplay.engine.parts.traces import FADED, TraceAgent, Traces, place_of


class LambdaAgent(PredictingAgent):
    lam: float = TraceAgent.lam


class StateTraceAgent(LambdaAgent):
    traces: Traces = part(Traces)


def trace_of(agent: StateTraceAgent, S: int) -> int:
    """Where z(S) is in `agent.traces.z`. A new one starts at 0."""
    if agent.approximating:
        raise ValueError("with features no state has a trace of its own: use mark or mark_dutch")
    return place_of(agent.traces, S, 0)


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
