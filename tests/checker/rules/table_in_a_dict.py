# q-learning: right
from collections import defaultdict

values = defaultdict(float)


def learn(agent, S, A, R, S2, terminated, truncated):
    actions = range(agent.Q.shape[1])
    best = 0 if terminated else max(values[S2, a] for a in actions)
    values[S, A] += agent.alpha * (R + agent.gamma * best - values[S, A])
    agent.Q[S, A] = values[S, A]
