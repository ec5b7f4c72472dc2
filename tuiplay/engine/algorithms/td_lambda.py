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
        "What a visit does to its trace: set it to 1, or add 1.",
        choices=("replacing", "accumulating"),
    )


def learn(
    agent: TDLambdaAgent, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> None:
    mark(agent, S, 0)  # V has one trace where Q has one for each action.
    target = R if terminated else R + agent.gamma * agent.V[S2]
    spread_v(agent, target - agent.V[S])


def explain(step: Record) -> list[str]:
    return explain_traces(step, step.next_v)
