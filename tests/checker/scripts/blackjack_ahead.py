from collections import defaultdict

import gymnasium as gym
import numpy as np

env = gym.make("Blackjack-v1")
gamma, epsilon = 0.9, 0.2
Q = defaultdict(lambda: np.zeros(2))
N = defaultdict(lambda: np.zeros(2))

for _ in range(50000):
    episode = []
    state, _ = env.reset()
    while True:
        action = np.random.choice(2) if np.random.rand() < epsilon else np.argmax(Q[state])
        next_state, reward, terminated, truncated, _ = env.step(action)
        episode.append((next_state, action, reward))
        state = next_state
        if terminated or truncated:
            break
    G = 0
    for s, a, r in reversed(episode):
        G = r + gamma * G
        N[s][a] += 1
        Q[s][a] += (G - Q[s][a]) / N[s][a]
