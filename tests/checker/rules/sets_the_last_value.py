# q-learning: missing-alpha
def learn(agent, S, A, R, S2, terminated, truncated):
    if terminated:
        agent.Q[S, A] = R  # here
        return
    agent.Q[S, A] += agent.alpha * (R + agent.gamma * agent.Q[S2].max() - agent.Q[S, A])
