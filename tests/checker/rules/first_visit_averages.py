# monte-carlo: right
from collections import defaultdict
from statistics import mean

history, returns = [], defaultdict(list)


def learn(agent, S, A, R, S2, terminated, truncated):
    history.append((S, A, R))
    if not (terminated or truncated):
        return
    G = 0
    for t in reversed(range(len(history))):
        s, a, r = history[t]
        G = agent.gamma * G + r
        if (s, a) not in [(x, y) for x, y, _ in history[:t]]:
            returns[s, a].append(G)
            agent.Q[s, a] = mean(returns[s, a])
    history.clear()
