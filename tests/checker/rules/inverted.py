# sarsa: inverted-epsilon
import numpy as np


def pick(agent, s):
    if np.random.rand() > agent.epsilon:  # here
        return np.random.randint(agent.Q.shape[1])
    return np.argmax(agent.Q[s])


def learn(agent, S, A, R, S2, terminated, truncated):
    A2 = pick(agent, S2)
    target = R if terminated else R + agent.gamma * agent.Q[S2, A2]
    agent.Q[S, A] += agent.alpha * (target - agent.Q[S, A])
    return A2
