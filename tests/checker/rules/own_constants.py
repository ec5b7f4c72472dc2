# q-learning: own-constants
LEARNING_RATE = 0.1
DISCOUNT = 0.99


def learn(agent, S, A, R, S2, terminated, truncated):
    onward = 0 if terminated else agent.Q[S2].max()
    agent.Q[S, A] += LEARNING_RATE * (R + DISCOUNT * onward - agent.Q[S, A])  # here
