# sarsa: never-explores
def learn(agent, S, A, R, S2, terminated, truncated):
    A2 = int(agent.Q[S2].argmax())  # here
    target = R if terminated else R + agent.gamma * agent.Q[S2, A2]
    agent.Q[S, A] += agent.alpha * (target - agent.Q[S, A])
    return A2
