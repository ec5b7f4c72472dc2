"""Off-policy n-step learning with no importance sampling (Sutton and Barto, 7.5).

G = R + γ [Σ π(a | S′) Q(S′, a) over a ≠ A′, + π(A′ | S′) G′], for n levels, with π greedy
"""

from tuiplay.engine.toolkit import Agent, forget, greedy_probability, max_q, remember, update

TITLE = "Tree Backup"
TARGET_POLICY = "greedy"


def learn(
    agent: Agent, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> None:
    window = agent.window
    remember(window, S, A, R)
    while window.length >= (1 if terminated or truncated else agent.n):
        update_oldest(agent, 0.0 if terminated else max_q(agent, S2))


def update_oldest(agent: Agent, tail: float) -> None:
    window = agent.window
    G = window.R[window.length - 1] + agent.gamma * tail
    for k in range(window.length - 1, 0, -1):
        S, A = window.S[k], window.A[k]
        taken = greedy_probability(agent, S, A)
        G = window.R[k - 1] + agent.gamma * ((1.0 - taken) * max_q(agent, S) + taken * G)
    update(agent, window.S[0], window.A[0], G)
    forget(window, 1)


def flush(agent: Agent, S: int, A: int) -> None:
    """The episode is cut short at S: update every step that still waits."""
    while agent.window.length > 0:
        update_oldest(agent, max_q(agent, S))
