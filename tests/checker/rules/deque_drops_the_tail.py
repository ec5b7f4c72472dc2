# n-step-sarsa: lost-tail
from collections import deque

from tuiplay.engine.toolkit import choose

recent = deque()


def learn(agent, S, A, R, S2, terminated, truncated):
    recent.append((S, A, R))
    A2 = choose(agent, S2)
    if len(recent) == agent.n:
        G = 0 if terminated else agent.Q[S2, A2]
        for _, _, r in reversed(recent):
            G = r + agent.gamma * G
        s, a, _ = recent.popleft()
        agent.Q[s, a] += agent.alpha * (G - agent.Q[s, a])
    if terminated or truncated:
        recent.clear()
    return A2
