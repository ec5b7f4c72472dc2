"""TD whose error reaches every recent state through fading traces (Sutton and Barto, 12.2).

δ = R + γ V(S′) − V(S)
For every state: V ← V + α δ z, and then z ← γ λ z
"""

from tuiplay.engine.toolkit import (
    Record,
    StateTraceAgent,
    counted,
    given,
    number,
    own_share,
    setting,
    spread_v,
    trace_of,
)

TITLE = "TD(λ)"
NEEDS = ("lookup",)
REPLACING = 0


class TDLambdaAgent(StateTraceAgent):
    trace: int = setting(
        "accumulating",
        "traces",
        "What a visit does to its trace: set it to 1, or add 1.",
        choices=("replacing", "accumulating"),
    )


def learn(
    agent: TDLambdaAgent, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> None:
    z, k = agent.traces.z, trace_of(agent, S)
    z[k] = 1.0 if agent.trace == REPLACING else z[k] + 1.0
    target = R if terminated else R + agent.gamma * agent.V[S2]
    spread_v(agent, target - agent.V[S])


def explain(step: Record) -> list[str]:
    own, after = own_share(step)
    delta = (step.target(step.next_v) - number(own.before)).giving(own.error)
    return [
        f"δ = {delta.worked}   {counted(len(step.updates), 'state')} moved by α δ z",
        f"V ← {after.giving(own.after).worked}",
        f"Each trace z then fades by γλ = {given(step.settings.gamma * step.settings.lam)}.",
    ]
