# monte-carlo: wrong-return
steps = []


def learn(agent, S, A, R, S2, terminated, truncated):
    steps.append((S, A, R))
    if terminated or truncated:
        G = 0.0
        for s, a, r in steps:
            G = r + agent.gamma * G
            agent.Q[s, a] += agent.alpha * (G - agent.Q[s, a])  # here
        steps.clear()
