# q-learning: four-actions
def learn(agent, S, A, R, S2, terminated, truncated):
    best = 0 if terminated else max(agent.Q[S2, a] for a in range(4))
    agent.Q[S, A] += agent.alpha * (R + agent.gamma * best - agent.Q[S, A])  # here
