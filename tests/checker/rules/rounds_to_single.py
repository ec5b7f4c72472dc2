# q-learning: right
import numpy as np


def learn(agent, S, A, R, S2, terminated, truncated):
    row = agent.Q[S2].astype(np.float32)
    target = R + agent.gamma * float(row.max()) * (not terminated)
    agent.Q[S, A] += np.float32(agent.alpha * (target - agent.Q[S, A]))
