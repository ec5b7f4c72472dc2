"""Learns a given policy's values, each guess from the next: TD(0) (Sutton and Barto, 6.1 and 9.3).

V(S) ← V(S) + α ρ [R + γ V(S′) − V(S)], where ρ = π / b is 1 on-policy
"""

from tuiplay.engine.toolkit import OffPolicyAgent, Record, explain_rho, ratio, update_v

TITLE = "TD(0)"
SEMI_GRADIENT = True


def learn(
    agent: OffPolicyAgent, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> None:
    target = R if terminated else R + agent.gamma * agent.V[S2]
    update_v(agent, S, target, ratio(agent, S, A))


def explain(step: Record) -> list[str]:
    return [*step.one_step(step.next_v), *explain_rho(step)]
