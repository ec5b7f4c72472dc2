# monte-carlo: right
from collections import Counter

trail, total, count = [], Counter(), Counter()


def learn(agent, S, A, R, S2, terminated, truncated):
    trail.append((S, A, R))
    G = 0.0
    while trail and (terminated or truncated):
        s, a, r = trail.pop()
        G = r + agent.gamma * G
        total[s, a] += G
        count[s, a] += 1
        agent.Q[s, a] = total[s, a] / count[s, a]
