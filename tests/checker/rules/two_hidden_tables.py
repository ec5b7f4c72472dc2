# double-q: cannot tell, alone cannot tell
import random
from collections import defaultdict

tables = [defaultdict(float), defaultdict(float)]


def learn(agent, S, A, R, S2, terminated, truncated):
    one, other = random.sample(tables, 2)
    best = max(range(agent.Q.shape[1]), key=lambda a: one[S2, a])
    one[S, A] += agent.alpha * (R + (not terminated) * agent.gamma * other[S2, best] - one[S, A])
    agent.Q[S, A] = one[S, A] + other[S, A]
