# q-learning: argmax-for-max
LR, GAMMA = 0.2, 0.95


def learn(agent, S, A, R, S2, terminated, truncated):
    best = 0 if terminated else agent.Q[S2].argmax()
    agent.Q[S, A] += LR * (R + GAMMA * best - agent.Q[S, A])  # here
