# monte-carlo: last-visit
steps = []


def learn(agent, S, A, R, S2, terminated, truncated):
    steps.append((S, A, R))
    if terminated or truncated:
        G, seen = 0.0, set()
        for s, a, r in reversed(steps):
            G = r + agent.gamma * G
            if (s, a) not in seen:
                seen.add((s, a))
                agent.Q[s, a] += agent.alpha * (G - agent.Q[s, a])  # here
        steps.clear()
