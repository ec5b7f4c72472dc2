import gymnasium as gym
import numpy as np

env, rng = gym.make("FrozenLake-v1"), np.random.default_rng()
Q = rng.uniform(0, 0.01, (2, 16, 4))
for _ in range(5000):
    s, over = env.reset()[0], False
    while not over:
        a = rng.integers(4) if rng.random() < 0.3 else Q[:, s].sum(0).argmax()
        s2, r, terminated, truncated, _ = env.step(a)
        k = rng.integers(2)
        target = r if terminated else r + 0.99 * Q[1 - k, s2, Q[k, s2].argmax()]
        Q[k, s, a] += 0.1 * (target - Q[k, s, a])
        s, over = s2, terminated or truncated
