# q-learning: never-updates, alone wrong
def learn(agent, S, A, R, S2, terminated, truncated):
    value = agent.Q[S, A]
    value += agent.alpha * (R + (not terminated) * agent.gamma * agent.Q[S2].max() - value)
