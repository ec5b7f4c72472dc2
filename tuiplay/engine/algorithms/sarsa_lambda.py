"""SARSA whose error reaches every recent pair through fading traces (Sutton and Barto, 12.7).

δ = R + γ Q(S′, A′) − Q(S, A)
For every pair: Q ← Q + α δ z, and then z ← γ λ z
"""

from tuiplay.engine.toolkit import Record, TraceAgent, choose, explain_traces, mark, spread

TITLE = "SARSA(λ)"
TARGET_POLICY = "behaviour"


def learn(
    agent: TraceAgent, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> int | None:
    mark(agent, S, A)
    if terminated:
        spread(agent, R - agent.Q[S, A])
        return None
    A2 = choose(agent, S2)
    spread(agent, R + agent.gamma * agent.Q[S2, A2] - agent.Q[S, A])
    return A2


def explain(step: Record) -> list[str]:
    return explain_traces(step, step.sampled)
