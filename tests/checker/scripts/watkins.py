import random
from collections import defaultdict

import gymnasium as gym

env, Q = gym.make("CliffWalking-v1"), defaultdict(float)
alpha, gamma, lam, epsilon = 0.3, 0.9, 0.7, 0.15


def greedy(s):
    return max(range(4), key=lambda a: Q[s, a])


def behave(s):
    return random.randrange(4) if random.random() < epsilon else greedy(s)


for _ in range(150):
    trace, s, done = {}, env.reset()[0], False
    a = behave(s)
    while not done:
        s2, r, done, _, _ = env.step(a)
        a2, star = behave(s2), greedy(s2)
        star = a2 if Q[s2, a2] == Q[s2, star] else star
        delta = r + gamma * Q[s2, star] * (not done) - Q[s, a]
        trace[s, a] = 1.0
        for pair in trace:
            Q[pair] += alpha * delta * trace[pair]
            trace[pair] *= gamma * lam
        if a2 != star:
            trace.clear()
        s, a = s2, a2
