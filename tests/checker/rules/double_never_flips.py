# double-q: one-table
def learn(agent, S, A, R, S2, terminated, truncated):
    onward = 0 if terminated else agent.Q2[S2, agent.Q1[S2].argmax()]
    agent.Q1[S, A] += agent.alpha * (R + agent.gamma * onward - agent.Q1[S, A])
    agent.Q[S, A] = agent.Q1[S, A] + agent.Q2[S, A]
