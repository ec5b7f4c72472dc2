# monte-carlo: unknown, alone cannot tell
from tuiplay.engine.toolkit import BaseAgent, behaviour_probability, table

TARGET_POLICY = "greedy"
trail = []


class Weighted(BaseAgent):
    C = table(0.0)


def learn(agent: Weighted, S, A, R, S2, terminated, truncated):
    trail.append((S, A, R, behaviour_probability(agent, S, A)))
    if terminated or truncated:
        G, W = 0.0, 1.0
        for s, a, r, b in reversed(trail):
            G = agent.gamma * G + r
            agent.C[s, a] += W
            agent.Q[s, a] += W / agent.C[s, a] * (G - agent.Q[s, a])
            if a != agent.Q[s].argmax():
                break
            W /= b
        trail.clear()
