"""TD whose error reaches every recent state through fading traces (Sutton and Barto, 12.2).

δ = R + γ V(S′) − V(S)
For every state: V ← V + α δ z, and then z ← γ λ z
"""

from tuiplay.engine.toolkit import Record, StateTraceAgent, explain_traces, mark, setting, spread_v

TITLE = "TD(λ)"


class TDLambdaAgent(StateTraceAgent):
    trace: int = setting(
        "accumulating",
        "traces",
        "A visit sets its trace to 1, or adds 1. With no actions to clear, clearing is replacing.",
        choices=("replacing", "accumulating", "clearing"),
    )


def learn(
    agent: TDLambdaAgent, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> None:
    mark(agent, S, 0)  # V has one trace where Q has one for each action.
    target = R if terminated else R + agent.gamma * agent.V[S2]
    spread_v(agent, target - agent.V[S])


def explain(step: Record) -> list[str]:
    return explain_traces(step, step.next_v)
