# dyna-q: no-model
def learn(agent, S, A, R, S2, terminated, truncated):
    for _ in range(1 + agent.planning_steps):
        target = R if terminated else R + agent.gamma * agent.Q[S2].max()
        agent.Q[S, A] += agent.alpha * (target - agent.Q[S, A])
