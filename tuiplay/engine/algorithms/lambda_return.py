"""After each episode, moves V toward a blend of all n-step returns (Sutton and Barto, 12.1).

Gλ = R + γ [(1 − λ) V(S′) + λ Gλ′], where Gλ′ is that of the next step
V(S) ← V(S) + α [Gλ − V(S)], for each step in turn
"""

from tuiplay.engine.toolkit import (
    LambdaAgent,
    Record,
    WaitingAgent,
    explain_later,
    explain_wait,
    given,
    note,
    number,
    remember,
    update_v,
)

TITLE = "Offline λ-return"
NEGLIGIBLE = 1e-16


class OfflineAgent(WaitingAgent, LambdaAgent):
    """A window as long as the episode, and λ."""


def learn(
    agent: OfflineAgent, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> None:
    remember(agent.window, S, A, R)
    if terminated or truncated:
        update_all(agent, 0.0 if terminated else agent.V[S2])


def update_all(agent: OfflineAgent, tail: float) -> None:
    window, G = agent.window, agent.gamma * tail
    for t in range(window.length - 1, -1, -1):
        window.G[t] = window.R[t] + G  # The part of Gλ that no update will change.
        G = agent.gamma * agent.lam * window.G[t]
    if window.length > 1:
        note(agent, "parts", (window.R[0], agent.V[window.S[1]], lambda_return(agent, 1)))
    else:
        note(agent, "parts", (window.R[0], tail, tail))
    for t in range(window.length):
        update_v(agent, window.S[t], lambda_return(agent, t))
    window.length = 0


def lambda_return(agent: OfflineAgent, t: int) -> float:
    """From V as it is now, with the updates of the steps before t made."""
    window = agent.window
    G, weight = window.G[t], agent.gamma * (1 - agent.lam)
    for k in range(t + 1, window.length):
        if weight < NEGLIGIBLE:
            break
        G += weight * agent.V[window.S[k]]
        weight *= agent.gamma * agent.lam
    return G


def flush(agent: OfflineAgent, S: int, A: int) -> None:
    """The episode is cut short at S: V(S) stands in for the rest of each return."""
    update_all(agent, agent.V[S])


def explain(step: Record) -> list[str]:
    if not step.updates:
        return explain_wait()
    first, lam = step.updates[0], step.settings.lam
    R, onward, later = step.notes["parts"]
    blend = given(1 - lam) * number(onward) + given(lam) * number(later)
    return [
        step.moved(first),
        f"Gλ = {(given(R) + step.gamma * blend).giving(first.target).worked}",
        *explain_later(step),
    ]
