"""After each episode, moves V toward a blend of all n-step returns (Sutton and Barto, 12.1).

Gλ = R + γ [(1 − λ) V(S′) + λ Gλ′], worked back from the end with V held still
V(S) ← V(S) + α [Gλ − V(S)], for each step in turn
"""

from tuiplay.engine.toolkit import (
    LambdaAgent,
    Record,
    WaitingAgent,
    counted,
    given,
    note,
    number,
    remember,
    update_v,
)

TITLE = "Offline λ-return"
NEEDS = ("endings",)


class OfflineAgent(WaitingAgent, LambdaAgent):
    """A window as long as the episode, and λ."""


def learn(
    agent: OfflineAgent, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> None:
    remember(agent.window, S, A, R)
    if terminated or truncated:
        update_all(agent, 0.0 if terminated else agent.V[S2])


def update_all(agent: OfflineAgent, tail: float) -> None:
    window, lam = agent.window, agent.lam
    G = onward = tail
    for t in range(window.length - 1, -1, -1):
        note(agent, "parts", (window.R[t], onward, G))
        G = window.G[t] = window.R[t] + agent.gamma * ((1 - lam) * onward + lam * G)
        onward = agent.V[window.S[t]]
    for t in range(window.length):
        update_v(agent, window.S[t], window.G[t])
    window.length = 0


def flush(agent: OfflineAgent, S: int, A: int) -> None:
    """The episode is cut short at S: V(S) stands in for the rest of each return."""
    update_all(agent, agent.V[S])


def explain(step: Record) -> list[str]:
    if not step.updates:
        return ["No update yet: the step waits in the window for the end of the episode."]
    first, more, lam = step.updates[0], len(step.updates) - 1, step.settings.lam
    R, onward, later = step.notes["parts"]
    blend = given(1 - lam) * number(onward) + given(lam) * number(later)
    return [
        step.moved(first),
        f"Gλ = {(given(R) + step.gamma * blend).giving(first.target).worked}",
        *[f"{counted(more, 'later step')} updated too."] * bool(more),
    ]
