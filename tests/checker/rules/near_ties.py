# expected-sarsa: right
import numpy as np


def learn(agent, S, A, R, S2, terminated, truncated):
    row = agent.Q[S2]
    best = np.isclose(row, row.max())
    p = agent.epsilon / row.size + (1 - agent.epsilon) * best / best.sum()
    agent.Q[S, A] += agent.alpha * (R + (not terminated) * agent.gamma * p @ row - agent.Q[S, A])
