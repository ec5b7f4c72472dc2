# tree-backup: right
import numpy as np

path = []


def value(agent, k, terminated):
    _, _, r, s2 = path[k]
    if k == len(path) - 1:
        return r + (0 if terminated else agent.gamma * agent.Q[s2].max())
    row, a2 = agent.Q[s2].copy(), path[k + 1][1]
    pi = np.eye(len(row))[row.argmax()]
    row[a2] = value(agent, k + 1, terminated)
    return r + agent.gamma * pi @ row


def learn(agent, S, A, R, S2, terminated, truncated):
    path.append((S, A, R, S2))
    while path and (len(path) >= agent.n or terminated or truncated):
        s, a = path[0][:2]
        agent.Q[s, a] += agent.alpha * (value(agent, 0, terminated) - agent.Q[s, a])
        del path[0]
