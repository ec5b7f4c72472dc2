"""The recent steps that n-step methods look back over."""

from tuiplay.engine.agent import Agent, Window
from tuiplay.engine.updates import update


def remember(window: Window, S: int, A: int, R: float) -> None:
    k = window.length
    window.S[k], window.A[k], window.R[k] = S, A, R
    window.length += 1


def forget(window: Window, count: int) -> None:
    """Drop the oldest steps."""
    window.length -= count
    for k in range(window.length):
        later = k + count
        window.S[k], window.A[k], window.R[k] = window.S[later], window.A[later], window.R[later]


def back_up(agent: Agent, count: int, tail: float) -> None:
    """Update the oldest `count` steps, each toward its return, and forget them.

    G = R₁ + γ R₂ + … + γᵏ⁻¹ Rₖ + γᵏ tail, over the k rewards from that step to the newest.
    """
    window, G = agent.window, tail
    for k in range(window.length - 1, -1, -1):
        G = window.R[k] + agent.gamma * G
        window.G[k] = G
    for k in range(count):
        update(agent, window.S[k], window.A[k], window.G[k])
    forget(window, count)
