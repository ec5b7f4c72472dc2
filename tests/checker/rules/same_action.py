# q-learning: same-action
import numpy as np


def learn(agent, S, A, R, S2, terminated, truncated):
    Q = agent.Q
    best = 0 if terminated else np.max(Q[S2, A])
    Q[S, A] += agent.alpha * (R + agent.gamma * best - Q[S, A])  # here
