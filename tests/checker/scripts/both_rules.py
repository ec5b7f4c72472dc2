import gymnasium as gym
import numpy as np


def train(method, episodes=500, alpha=0.5, gamma=1.0, epsilon=0.1):
    env, Q, totals = gym.make("CliffWalking-v1"), np.zeros((48, 4)), np.zeros(episodes)

    def pick(s):
        best = np.flatnonzero(Q[s] == Q[s].max())
        return np.random.choice(4 if np.random.rand() < epsilon else best)

    for k in range(episodes):
        s, done = env.reset()[0], False
        a = pick(s)
        while not done:
            s2, r, done, _, _ = env.step(a)
            a2 = pick(s2)
            if method == "on":
                target = r + gamma * Q[s2, a2]
            else:
                target = r + gamma * Q[s2].max()
            Q[s, a] += alpha * (target - Q[s, a])
            s, a, totals[k] = s2, a2, totals[k] + r
    return totals


curves = np.zeros((2, 5, 500))
for row, method in enumerate(["on", "off"]):
    for run in range(5):
        curves[row, run] = train(method)
print(curves.mean(1)[:, -100:].mean(1))
