# expected-sarsa: ties-not-shared
def learn(agent, S, A, R, S2, terminated, truncated):
    row, total = agent.Q[S2], 0.0
    for value in row:
        p = agent.epsilon / len(row)
        if value == row.max():
            p += 1 - agent.epsilon
        total += p * value
    target = R + agent.gamma * total * (not terminated)
    agent.Q[S, A] += agent.alpha * (target - agent.Q[S, A])  # here
