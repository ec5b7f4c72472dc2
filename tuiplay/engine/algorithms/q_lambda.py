"""Q-learning with traces, which a non-greedy action cuts (Sutton and Barto, 12.10).

δ = R + γ maxₐ Q(S′, a) − Q(S, A)
For every pair: Q ← Q + α δ z, and then z ← γ λ z
"""

from tuiplay.engine.toolkit import Record, TraceAgent, cut, explain_traces, mark, max_q, spread

TITLE = "Watkins's Q(λ)"
TARGET_POLICY = "greedy"


def learn(
    agent: TraceAgent, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> None:
    if agent.Q[S, A] < max_q(agent, S):
        cut(agent)  # What follows says nothing about how earlier pairs fare under greedy play.
    mark(agent, S, A)
    target = R if terminated else R + agent.gamma * max_q(agent, S2)
    spread(agent, target - agent.Q[S, A])


def explain(step: Record) -> list[str]:
    return explain_traces(step, max(step.next_values))
