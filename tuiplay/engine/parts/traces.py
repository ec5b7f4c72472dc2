"""Eligibility traces. Only live ones are kept, so a step costs the same in a world of any size."""

from dataclasses import dataclass

from tuiplay.engine.core.declarations import Context, part, per_episode, setting, vector
from tuiplay.engine.core.journal import note
from tuiplay.engine.core.record import Record, counted
from tuiplay.engine.core.settings import NEAR_ONE
from tuiplay.engine.core.sums import given, number
from tuiplay.engine.parts.base import BaseAgent
from tuiplay.engine.parts.values import nudge
from tuiplay.engine.storage import INDEX, Vector, array

FADED = 1e-9


def _room(context: Context, _: object) -> int:
    return context.world.mdp.pairs


@dataclass(slots=True)
class Traces:
    """The pairs whose eligibility z has not yet faded."""

    S: Vector[int] = vector(_room, 0, dtype=INDEX, upto="length")
    A: Vector[int] = vector(_room, 0, dtype=INDEX, upto="length")
    z: Vector[float] = vector(_room, upto="length")
    length: int = per_episode(0)

    def is_sound(self, context: Context) -> bool:
        S, A = array(self.S)[: self.length], array(self.A)[: self.length]
        return context.world.mdp.offers(S, A) and len({*zip(S, A, strict=True)}) == self.length


class TraceAgent(BaseAgent):
    lam: float = setting(
        0.9, "λ decay", "Decay of eligibility traces.", high=1, stops=NEAR_ONE, sweep="0:1:0.1"
    )
    trace: int = setting(
        "replacing",
        "traces",
        "What a visit does to its trace: set it to 1, or add 1.",
        choices=("replacing", "accumulating"),
    )
    traces: Traces = part(Traces)


def mark(agent: TraceAgent, S: int, A: int) -> None:
    """z(S, A) ← 1, or z(S, A) + 1 if traces accumulate."""
    traces = agent.traces
    for k in range(traces.length):
        if traces.S[k] == S and traces.A[k] == A:
            traces.z[k] = traces.z[k] + 1.0 if agent.trace else 1.0
            return
    k = traces.length
    traces.S[k], traces.A[k], traces.z[k] = S, A, 1.0
    traces.length += 1


def spread(agent: TraceAgent, delta: float) -> None:
    """For every pair: Q ← Q + α δ z, and then z ← γ λ z."""
    traces, decay, kept = agent.traces, agent.gamma * agent.lam, 0
    for k in range(traces.length):
        S, A, z = traces.S[k], traces.A[k], traces.z[k]
        nudge(agent, agent.Q, S, A, delta, z)
        if z * decay >= FADED:
            traces.S[kept], traces.A[kept], traces.z[kept] = S, A, z * decay
            kept += 1
    traces.length = kept


def cut(agent: TraceAgent) -> None:
    """z ← 0 for every pair."""
    agent.traces.length = 0
    note(agent, "cut", True)


def explain_traces(step: Record, onward: float) -> list[str]:
    """What `spread` did with the error R + γ × onward − Q(S, A)."""
    own = next(each for each in step.updates if each[:2] == (step.transition.S, step.transition.A))
    delta = (step.target(onward) - number(own.before)).giving(own.error)
    change = given(own.step_size / own.weight) * number(own.error) * given(own.weight)
    moved = f"{counted(len(step.updates), 'pair')} moved by α δ z"
    return [
        f"δ = {delta.worked}   {'traces cut, ' * ('cut' in step.notes)}{moved}",
        f"Q ← {(number(own.before) + change).giving(own.after).worked}",
        f"Each trace z then fades by γλ = {given(step.settings.gamma * step.settings.lam)}.",
    ]
