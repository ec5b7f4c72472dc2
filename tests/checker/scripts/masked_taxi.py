import gymnasium as gym
import numpy as np

env, Q = gym.make("Taxi-v4"), np.zeros((500, 6))
for episode in range(3000):
    (s, info), over = env.reset(), False
    testing = episode % 10 == 9
    while not over:
        legal = np.flatnonzero(info["action_mask"])
        exploring = not testing and np.random.rand() < 0.1
        a = np.random.choice(legal) if exploring else legal[Q[s, legal].argmax()]
        s2, r, terminated, truncated, info = env.step(a)
        if not testing:
            onward = 0 if terminated else Q[s2, info["action_mask"] == 1].max()
            Q[s, a] += 0.2 * (r + 0.95 * onward - Q[s, a])
        s, over = s2, terminated or truncated
